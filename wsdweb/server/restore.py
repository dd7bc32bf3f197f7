"""Fills an unused installation from a backup, and brings its schema up to date."""

import json
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from accounts.models import User
from corpora import files
from corpora.bulk import insert_rows
from corpora.models import Corpus
from wsdweb.server import database
from wsdweb.server.backup import FORMAT, MANIFEST, BackupError, Manifest, tables_at


def restore(source: Path) -> Manifest:
    """All of it, or nothing."""
    try:
        with ZipFile(source) as archive, database.migration_lock():
            manifest = _manifest(archive)
            migrations = {(app, name) for app, name in manifest["migrations"]}
            if manifest["format"] != FORMAT or migrations - {*MigrationLoader(None).graph.nodes}:
                raise BackupError(
                    f"wsdweb {manifest['wsdweb']} made this backup. Restore it with that, or a later one."
                )
            _require_unused()
            _migrate_to(migrations)
            try:
                with ExitStack() as undo:
                    with transaction.atomic():
                        _load_tables(archive, manifest, tables_at(migrations))
                        _load_files(archive, undo)
                    undo.pop_all()
            finally:
                database.migrate()
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, DataError, IntegrityError) as error:
        raise BackupError(f"{source} is damaged, or is not a backup of wsdweb: {error}") from error
    return manifest


def _manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise BadZipFile(f"it has no {MANIFEST}")
    return dict(json.loads(archive.read(MANIFEST)))


def _require_unused() -> None:
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model._base_manager.exists() for model in (User, Corpus)):
        raise BackupError(
            "This installation has accounts or corpora, which a restore would replace. "
            "Restore into a new WSDWEB_DATA_DIR or an empty database."
        )


def _migrate_to(migrations: set[tuple[str, str]]) -> None:
    """The rows go into the schema that they came from, so that later migrations convert them."""
    database.prepare_if_new()
    executor = MigrationExecutor(connection)
    if set(executor.recorder.applied_migrations()) - migrations:
        executor.migrate([(app, None) for app in sorted(executor.loader.migrated_apps)])
    MigrationExecutor(connection).migrate(_latest(executor.loader, migrations))


def _latest(loader: MigrationLoader, migrations: set[tuple[str, str]]) -> list[tuple[str, str]]:
    """To name one that has already been applied, as another's dependency, would undo those after it."""
    return sorted(migrations - {parent.key for key in migrations for parent in loader.graph.node_map[key].parents})


def _load_tables(archive: ZipFile, manifest: Manifest, models: dict[str, type[Model]]) -> None:
    """Foreign keys are checked at the commit, so the order is free."""
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(models)))
    for name, table in manifest["tables"].items():
        if _load_table(archive, models[name], table["columns"]) != table["rows"]:
            raise ValueError(f"rows of {name} are missing")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _load_table(archive: ZipFile, model: type[Model], columns: list[str]) -> int:
    by_name = {field.attname: field for field in model._meta.fields}
    wrapper = connections["default"]
    fields = [by_name[column] for column in columns]

    def values(line: bytes) -> list[Any]:
        pairs = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(value), wrapper) for field, value in pairs]

    with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
        insert_rows(model, columns, map(values, lines))
    return model._base_manager.count()


def _load_files(archive: ZipFile, undo: ExitStack) -> None:
    """They may be there already, where only the database is changing."""
    for name in archive.namelist():
        if name.startswith("files/"):
            path, data = name.removeprefix("files/"), archive.read(name)
            if {"", ".", ".."} & {*path.split("/")}:
                raise ValueError(f"{name} is outside the storage")
            try:
                if files.load(path) != data:
                    raise BackupError(f"The file storage has another installation's {path}. Use an empty one.")
            except FileNotFoundError:
                undo.callback(files.delete, path)
                files.save(path, data)
