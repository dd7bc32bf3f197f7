"""Inserts rows without a model for each, which takes several times as long while others wait for the lock."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert_rows(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """`names` are attributes, such as `lexelt_id`. The values are as the database takes them, so JSON is text."""
    columns, quote = {field.attname: field.column for field in model._meta.fields}, connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(columns[name])) for name in names)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})", rows)  # type: ignore[arg-type]
