"""The headings and sizes of a list that is grouped by a field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from django.core.paginator import Page
from django.db.models import Count, QuerySet

from corpora.fields import groups, narrowed_to
from corpora.models import Corpus
from ensemble.predictions.blocks import Keys
from ensemble.predictions.fields import group_of

Line = TypeVar("Line")


@dataclass(frozen=True)
class Group:
    label: str
    field: str
    """The filters that list it alone."""
    start: int
    size: int


@dataclass(frozen=True)
class Groups:
    """In the list's order. A list that is not grouped has none."""

    listed: Sequence[Group] = ()

    @classmethod
    def of_query(cls, corpus: Corpus, filters: Mapping[str, Any], found: QuerySet[Any]) -> Self:
        if not filters.get("by"):
            return cls()
        return cls._of_sizes(corpus, filters, dict(found.order_by().values_list("group").annotate(Count("id"))))

    @classmethod
    def of_rows(cls, corpus: Corpus, filters: Mapping[str, Any], rows: Keys) -> Self:
        if not filters.get("by"):
            return cls()
        sizes = np.bincount(group_of(corpus, filters["by"])[rows])
        return cls._of_sizes(corpus, filters, dict(enumerate(sizes.tolist())))

    @classmethod
    def _of_sizes(cls, corpus: Corpus, filters: Mapping[str, Any], sizes: dict[int, int]) -> Self:
        listed, start = [], 0
        for place, (written, label) in enumerate(groups(corpus, filters["by"]).items()):
            if size := sizes.get(place):
                listed.append(Group(label, narrowed_to(corpus, filters.get("field", ""), written), start, size))
                start += size
        return cls(listed)

    def heading(self, page: Page[Any], lines: Sequence[Line]) -> list[tuple[Group | None, Line]]:
        """Each of the page's lines, after its group if that starts there. The first line always has its group."""
        first = page.start_index() - 1
        starting = {max(group.start - first, 0): group for group in self.listed}
        return [(starting.get(place), line) for place, line in enumerate(lines)]
