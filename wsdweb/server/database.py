"""Keeps the program and the database's schema in step."""

import sys
import time

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock


class NewerDatabase(Exception):
    """A later version has migrated the database, which this one would misread or damage."""


def migration_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "migrate.lock", is_singleton=True)


def migrate() -> None:
    """Bring the schema up to date, one process at a time."""
    with migration_lock():
        if _needs_migrating():
            prepare_if_new()
            call_command("migrate", verbosity=0, skip_checks=True)
            _update_derived_data()


def _update_derived_data() -> None:
    """What a migration cannot do, as it takes today's models. 0.1.0 did not score a run by a key that came later."""
    from ensemble.runs.additions import score_by_later_keys  # slow to import, and seldom needed

    score_by_later_keys()


def wait_until_migrated() -> None:
    """Hold back a worker that starts before the server, as it would fail every unit that it took."""
    reported = ""
    while reason := _why_not_ready():
        if reason != reported:
            print(f"The worker is waiting. {reason}", file=sys.stderr, flush=True)
            reported = reason
        time.sleep(1)


def _why_not_ready() -> str:
    try:
        return "The database is not migrated yet: `wsdweb serve` does that." if _needs_migrating() else ""
    except OperationalError as error:
        return f"Cannot use the database: {error}"
    finally:
        connection.close()  # a connection must not cross the pool's fork


def _needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    refuse_if_newer(executor.loader)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def applied_migrations(loader: MigrationLoader) -> set[tuple[str, str]]:
    """The migrations that the database has had, less any that a squashed one stands for."""
    squashed = {key for migration in loader.replacements.values() for key in migration.replaces}
    return set(loader.applied_migrations or ()) - (squashed - {*loader.graph.nodes})


def refuse_if_newer(loader: MigrationLoader) -> None:
    if unknown := applied_migrations(loader) - {*loader.graph.nodes}:
        raise NewerDatabase(f"A newer wsdweb has changed this database ({'.'.join(min(unknown))}). Use that one.")


def prepare_if_new() -> None:
    """Make a new SQLite file give back the space of deleted runs. That rewrites the file, so it is done first."""
    if connection.vendor == "sqlite" and not connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA auto_vacuum=FULL")
            cursor.execute("VACUUM")
