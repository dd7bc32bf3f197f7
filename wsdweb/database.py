"""Brings the database's schema up to date."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def migration_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "migrate.lock", is_singleton=True)


def migrate() -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            prepare_if_new()
            call_command("migrate", verbosity=0, skip_checks=True)


def prepare_if_new() -> None:
    """Left to itself, SQLite keeps the space of deleted runs. Changing that rewrites the file, so it is done first."""
    if connection.vendor == "sqlite" and not connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA auto_vacuum=FULL")
            cursor.execute("VACUUM")
