"""Queries that are built and planned once. For a small query, either takes several times as long as running it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorDebugWrapper, CursorWrapper
from django.db.models import BigIntegerField, Model, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_LONGEST_LIST = 10
_MOST_SHAPES = 128


def prepared(build: "Callable[Arguments, QuerySet[Any, Row]]") -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a query into one that gives its rows, and that compiles the SQL only once.

    Positional arguments are numbers, text, times or lists of keys. The function is given stand-ins for them, so it may
    only pass them to lookups. Keyword arguments are for what changes the SQL itself, such as a limit. The query gives
    objects, or the tuples of `values_list`, and prefetches nothing.
    """
    untyped: Callable[..., QuerySet[Any, Row]] = build

    @lru_cache(_MOST_SHAPES)
    def compiled(sizes: tuple[int, ...], /, **options: Any) -> _Compiled[Row]:
        return _Compiled(untyped(*_stand_ins(sizes), **options))

    @wraps(build)
    def run(*arguments: Any, **options: Any) -> list[Row]:
        lists = [each if isinstance(each, list) else [each] for each in arguments]
        if not all(map(_can_be_bound, lists)):
            return list(untyped(*arguments, **options))
        return compiled(tuple(map(len, lists)), **options).rows(lists)

    return run


def _can_be_bound(values: list[Any]) -> bool:
    """The rest is left to Django, which knows what an empty list or a number too large for any column comes to."""
    if not 0 < len(values) <= _LONGEST_LIST:
        return False
    return all(abs(each) <= BigIntegerField.MAX_BIGINT for each in values if isinstance(each, int))


@dataclass(frozen=True)
class _Place:
    """Where one of a query's parameters comes from."""

    argument: int
    element: int

    def value_in(self, lists: Sequence[list[Any]]) -> Any:
        value = lists[self.argument][self.element]
        return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _stand_ins(sizes: Sequence[int]) -> list[RawSQL]:
    return [
        RawSQL(", ".join(["%s"] * size), [_Place(argument, element) for element in range(size)])
        for argument, size in enumerate(sizes)
    ]


class _Compiled(Generic[Row]):
    """A query's SQL, and all that Django works out on each run about how to read its rows."""

    def __init__(self, queryset: "QuerySet[Any, Row]") -> None:
        self._compiler = compiler = queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = compiler.as_sql()
        if connection.vendor == "postgresql":
            self._sql, self._parameters = _with_constants_written_in(self._sql, self._parameters)
        self._converters = compiler.get_converters([column for column, *_ in compiler.select])
        self._make: Callable[[Any], Any] = tuple if queryset.query.selected else _maker_of_objects(compiler)

    def rows(self, lists: Sequence[list[Any]]) -> list[Row]:
        parameters = [each.value_in(lists) if isinstance(each, _Place) else each for each in self._parameters]
        with _cursor() as cursor:
            cursor.execute(self._sql, parameters)
            found = cursor.fetchall()
        return [self._make(row) for row in self._compiler.apply_converters(found, self._converters)]


def _with_constants_written_in(sql: str, parameters: Sequence[Any]) -> tuple[str, Any]:
    """A plan that serves every argument can use a partial index only if it sees the constants. Arguments become $1…"""
    connection.ensure_connection()
    places: list[_Place] = []
    texts = []
    for each in parameters:
        if isinstance(each, _Place):
            places.append(each)
            texts.append(f"${len(places)}")
        else:
            texts.append(connection.ops.compose_sql("%s", [each]))  # type: ignore[attr-defined]
    return sql % tuple(texts), places


def _cursor() -> CursorWrapper:
    """On PostgreSQL, one that has the server keep each query's plan. With Django's own, each is planned anew."""
    if connection.vendor != "postgresql":
        return connection.cursor()
    from psycopg import RawCursor  # a process on SQLite need not load it

    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    wrapper = _LoggingCursor if database.queries_logged else CursorWrapper
    with database.wrap_database_errors:
        return wrapper(RawCursor(database.connection), database)


class _LoggingCursor(CursorDebugWrapper):
    """Django's own would ask psycopg for the query's text, which it does not keep of a prepared one."""

    def execute(self, sql: Any, params: Any = None) -> Any:
        with self.debug_sql(sql, params):
            return CursorWrapper.execute(self, sql, params)


def _maker_of_objects(compiler: Any) -> Callable[[list[Any]], Model]:
    """It makes a row's object as Django's `ModelIterable` does, with those that are related and its annotations."""
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[place][0].target.attname for place in places]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def make(row: list[Any]) -> Model:
        made: Model = model.from_db(DEFAULT_DB_ALIAS, names, [row[place] for place in places])
        for each in related:
            each.populate(row, made)
        for name, place in compiler.annotation_col_map.items():
            setattr(made, name, row[place])
        return made

    return make
