"""Writes rows in plain SQL. Models and queries take several times as long, while others wait for the lock."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from corpora.pacing import Pace

Row = TypeVar("Row", bound=Model)


def insert_rows(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """`names` are attributes, such as `lexelt_id`. The values are as the database takes them, so JSON is text.

    Outside a transaction, SQLite is written to in short ones.
    """
    columns, quote = {field.attname: field.column for field in model._meta.fields}, connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(columns[name])) for name in names)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})"
            Pace().write(rows, partial(cursor.executemany, statement))


def create_rows(model: type[Row], rows: Iterable[Row]) -> None:
    """As `bulk_create`, which gives each its key, but in short transactions unless the caller is in one."""
    Pace().write(rows, partial(model._base_manager.bulk_create, batch_size=1000))


def insert_row(row: Model) -> None:
    """Store a new row, and give it its key."""
    database, columns = connections[DEFAULT_DB_ALIAS], _columns(type(row))
    parameters = [field.get_db_prep_save(field.pre_save(row, True), database) for field, _ in columns.values()]
    names, marks = ", ".join(name for _, name in columns.values()), ", ".join(["%s"] * len(columns))
    statement = f"INSERT INTO {database.ops.quote_name(row._meta.db_table)} ({names}) VALUES ({marks})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            cursor.execute(f"{statement} RETURNING id", parameters)
            (row.pk,) = cursor.fetchone()
        else:
            cursor.execute(statement, parameters)
            row.pk = cursor.lastrowid
    row._state.adding, row._state.db = False, database.alias


def update_row(row: Model, **values: Any) -> None:
    """Set attributes of a stored row, such as `lexelt_id`, and save only those."""
    database, columns = connections[DEFAULT_DB_ALIAS], _columns(type(row))
    assignments = ", ".join(f"{columns[name][1]} = %s" for name in values)
    parameters = [columns[name][0].get_db_prep_save(value, database) for name, value in values.items()]
    statement = f"UPDATE {database.ops.quote_name(row._meta.db_table)} SET {assignments} WHERE id = %s"
    with database.cursor() as cursor:
        cursor.execute(statement, [*parameters, row.pk])
    for name, value in values.items():
        setattr(row, name, value)


@cache
def _columns(model: type[Model]) -> "dict[str, tuple[Field[Any, Any], str]]":
    """By attribute, each field but the key, and its column as SQL names it."""
    fields = [field for field in model._meta.fields if not field.primary_key]
    return {field.attname: (field, connection.ops.quote_name(str(field.column))) for field in fields}


def update_statistics(model: type[Model]) -> None:
    """Have PostgreSQL sample a table that has just grown, as it plans badly for rows that it does not know of."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")
