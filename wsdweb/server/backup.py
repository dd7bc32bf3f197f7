"""Writes an installation to one zip file that either kind of database can read back.

    manifest.json       the migrations that had been applied, and each table's columns and number of rows
    tables/NAME.jsonl   a JSON array for each row
    files/PATH          the file storage

The models come from the migrations, so a new model needs nothing here, and a database is backed up as it stands.
"""

import base64
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from corpora import files
from wsdweb.server.database import applied_migrations, refuse_if_newer

MANIFEST = "manifest.json"
FORMAT = 1
ATTEMPTS = 5
_LEFT_OUT = {"django_session", "frontend_note", "jobs_worker", "ensemble_endpointkey"}
"""What soon passes, and the keys of language models' endpoints."""

Manifest = dict[str, Any]


class BackupError(Exception):
    """The message is for the operator."""


def tables_at(migrations: Iterable[tuple[str, str]]) -> dict[str, type[Model]]:
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


def back_up(target: Path) -> Manifest:
    """The file is whole or absent, and only its owner can read it."""
    if target.exists():
        raise BackupError(f"{target} exists. Name a new file.")
    for _ in range(ATTEMPTS):
        with TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.part-") as folder:
            draft = Path(folder, target.name)
            draft.touch(0o600)
            with draft.open("wb") as stream:
                with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    manifest = _write(archive)
                os.fsync(stream.fileno())
            if manifest:
                draft.rename(target)
                return manifest
    raise BackupError(f"Runs or uploads were deleted during each of {ATTEMPTS} attempts. Try again later.")


def _write(archive: ZipFile) -> Manifest | None:
    """None if a file was deleted meanwhile, as the rows may still name it.

    A file is whole before any row names it, and never changes, so it can be copied after the rows' moment.
    """
    before = set(files.walk())
    with _snapshot():
        loader = MigrationLoader(connection)
        refuse_if_newer(loader)
        applied = sorted(applied_migrations(loader))
        if not applied:
            raise BackupError("There is nothing to back up. Check WSDWEB_DATA_DIR and DATABASE_URL.")
        paths = sorted(before | set(files.walk()), reverse=True)  # uploads first: they do not stay long
        for path in paths:
            try:
                archive.writestr(f"files/{path}", files.load(path))
            except FileNotFoundError:
                return None
        models = tables_at(applied)
        named = models["ensemble_run"]._base_manager.exclude(shared_path="").values_list("shared_path", flat=True)
        if missing := set(named) - set(paths):
            cause = "Check WSDWEB_DATA_DIR and WSDWEB_S3_BUCKET, or delete that run."
            raise BackupError(f"The file storage lacks a run's {min(missing)}. {cause}")
        tables = {name: _write_table(archive, model) for name, model in models.items() if name not in _LEFT_OUT}
    made = {"format": FORMAT, "wsdweb": version("wsdweb"), "made_at": timezone.now().isoformat(timespec="seconds")}
    manifest = made | {"migrations": applied, "tables": tables, "files": len(paths)}
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every query sees the same moment, and no writer waits."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        vars(connection)["transaction_mode"] = "DEFERRED"
    try:
        with transaction.atomic(durable=True):
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    finally:
        connection.close()


def _write_table(archive: ZipFile, model: type[Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as lines:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(100):
            lines.write(json.dumps(row, default=_as_text).encode() + b"\n")
            count += 1
    return {"columns": columns, "rows": count}


def _as_text(value: object) -> str:
    """In the form that the value's field reads with `to_python`."""
    return base64.b64encode(value).decode() if isinstance(value, (bytes, memoryview)) else str(value)


def describe(manifest: Manifest) -> str:
    nouns = {
        "accounts_user": "accounts",
        "corpora_corpus": "corpora",
        "corpora_revision": "gold revisions",
        "adjudication_judgement": "judgements",
        "ensemble_run": "runs",
    }
    counts = {noun: manifest["tables"][table]["rows"] for table, noun in nouns.items()} | {"files": manifest["files"]}
    return ", ".join(f"{noun}: {count:,}" for noun, count in counts.items())
