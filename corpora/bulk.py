"""Writes rows in plain SQL. Models and queries take several times as long, while others wait for the lock."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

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


def update_row(row: Model, **values: Any) -> None:
    """Set attributes of a stored row, such as `lexelt_id`, and save only those."""
    fields, quote = {field.attname: field for field in row._meta.fields}, connection.ops.quote_name
    assignments = ", ".join(f"{quote(str(fields[name].column))} = %s" for name in values)
    parameters = [fields[name].get_db_prep_save(value, connection) for name, value in values.items()]
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {quote(row._meta.db_table)} SET {assignments} WHERE id = %s", [*parameters, row.pk])
    for name, value in values.items():
        setattr(row, name, value)


def update_statistics(model: type[Model]) -> None:
    """Have PostgreSQL sample a table that has just grown, as it plans badly for rows that it does not know of."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")
