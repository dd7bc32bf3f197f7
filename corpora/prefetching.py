"""Lets `prefetch_related` follow a foreign key to any number of rows."""

from typing import Any

from django.db.models.fields.related_descriptors import ForwardManyToOneDescriptor

_ROWS_A_QUERY = 500


class PrefetchedInParts(ForwardManyToOneDescriptor):  # type: ignore[type-arg]
    """On SQLite, Django asks for the related rows by one long chain of ORs, which fails past a thousand of them."""

    def get_prefetch_querysets(self, instances: Any, querysets: Any = None) -> Any:
        one_for_each = list({getattr(instance, self.field.attname): instance for instance in instances}.values())
        rows: list[Any] = []
        for start in range(0, len(one_for_each), _ROWS_A_QUERY):
            found, *how_to_attach = super().get_prefetch_querysets(
                one_for_each[start : start + _ROWS_A_QUERY], querysets
            )
            rows += found
        return rows, *how_to_attach
