"""Shares slow fixtures between tests: the rows and files that one wrote are recorded, and written again for the next.

Every test still has its own copy to change. A recording is used only on a database that holds what it was made on, so
a test that edits the sample before it asks for a run gets a real training.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone

UNREAD = {"accounts.ApiToken", "sessions.Session"}
"""These differ from test to test, and no recorded step reads or writes them."""

_recordings = {}


@dataclass(frozen=True)
class Recording:
    tables: dict
    """All the rows of each model that the step changed."""
    files: dict
    model: type
    key: int
    ended: datetime

    def replay(self):
        # Times move up to now, as the product's caches tell two runs with one key apart by them.
        delay = timezone.now() - self.ended
        with transaction.atomic():
            for model, rows in self.tables.items():
                _replace_rows(model, [[_delayed(value, delay) for value in row] for row in rows])
        for name, data in self.files.items():
            path = Path(settings.MEDIA_ROOT, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return self.model.objects.get(pk=self.key)


def recorded(name, make):
    """The model instance that `make` returns. It is called only the first time that `name` meets these rows."""
    before = _tables()
    start = (name, hash(_without_times(before)))
    if start in _recordings:
        return _recordings[start].replay()
    made = make()
    changed = {model: rows for model, rows in _tables().items() if rows != before[model]}
    _recordings[start] = Recording(changed, _files(), type(made), made.pk, timezone.now())
    return made


def _tables():
    found = {}
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            if model._meta.label not in UNREAD and model._meta.app_label not in ("auth", "contenttypes"):
                cursor.execute(f'SELECT * FROM "{model._meta.db_table}" ORDER BY "{model._meta.pk.column}"')
                found[model] = cursor.fetchall()
    return found


def _replace_rows(model, rows):
    with connection.cursor() as cursor:
        cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
        if rows:
            places = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f'INSERT INTO "{model._meta.db_table}" VALUES ({places})', rows)
            # A test that empties the database also rewinds PostgreSQL's sequences, to below these keys.
            for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                cursor.execute(statement)


def _without_times(tables):
    return repr(
        [[[value for value in row if not isinstance(value, datetime)] for row in rows] for rows in tables.values()]
    )


def _delayed(value, delay):
    return value + delay if isinstance(value, datetime) else value


def _files():
    root = Path(settings.MEDIA_ROOT)
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}
