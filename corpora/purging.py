"""Deletes rows with all that depends on them, a batch at a time. Django's `delete` would first read it all into memory.

It follows the models' foreign keys, so a new table needs nothing here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.db import connection
from django.db.models import PROTECT, SET_NULL, ForeignKey, Model, QuerySet

from corpora.pacing import Pace

_KEYS_A_QUERY = 900


class RowsInUse(Exception):
    """Another transaction has locked some of the rows."""


def references_to(model: type[Model]) -> Iterator["ForeignKey[Any]"]:
    """The foreign keys that point at a model, those of many-to-many tables too."""
    for relation in model._meta.get_fields(include_hidden=True):
        if relation.auto_created and not relation.concrete and (relation.one_to_many or relation.one_to_one):
            assert isinstance(relation.remote_field, ForeignKey)
            yield relation.remote_field


class Purge:
    """Dependent rows go first, so it can stop after any batch and begin again.

    A row goes whether its key cascades or restricts: the caller has checked that all of them may go.
    """

    def __init__(self, after_batch: Callable[[], None] = lambda: None, waits: bool = False) -> None:
        """Unless it `waits` for locks, it can never be part of a deadlock."""
        self._after_batch = after_batch
        self._skips = connection.features.has_select_for_update_skip_locked and not waits
        self._paces: dict[type[Model], Pace] = defaultdict(Pace)

    def delete(self, rows: QuerySet[Any]) -> None:
        model = rows.model
        while keys := _some_keys(rows):
            for reference in references_to(model):
                dependents = reference.model._base_manager.filter(**{f"{reference.attname}__in": keys})
                if reference.remote_field.on_delete is SET_NULL:
                    self._detach(dependents, reference)
                elif reference.remote_field.on_delete is not PROTECT:
                    self.delete(dependents)
            self._change(model, f"DELETE FROM {_table(model)}", keys)

    def _detach(self, rows: QuerySet[Any], reference: "ForeignKey[Any]") -> None:
        column = connection.ops.quote_name(str(reference.column))
        while keys := _some_keys(rows):
            self._change(rows.model, f"UPDATE {_table(rows.model)} SET {column} = NULL", keys)

    def _change(self, model: type[Model], statement: str, keys: list[Any]) -> None:
        self._paces[model].write(keys, partial(self._execute, model, statement))
        self._after_batch()

    def _execute(self, model: type[Model], statement: str, keys: list[Any]) -> None:
        column = connection.ops.quote_name(str(model._meta.pk.column))
        chosen = f"{column} IN ({', '.join(['%s'] * len(keys))})"
        if self._skips:
            chosen = f"{column} IN (SELECT {column} FROM {_table(model)} WHERE {chosen} FOR UPDATE SKIP LOCKED)"
        with connection.cursor() as cursor:
            cursor.execute(f"{statement} WHERE {chosen}", keys)
            if self._skips and cursor.rowcount < len(keys):
                raise RowsInUse


def _some_keys(rows: QuerySet[Any]) -> list[Any]:
    return list(rows.order_by().values_list("pk", flat=True)[:_KEYS_A_QUERY])


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)
