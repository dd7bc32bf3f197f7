"""Sending files and DataFrames to the server, and seeing their import through."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from wsdweb_client import jobs
from wsdweb_client.connection import Connection, Record
from wsdweb_client.errors import JobFailed, Refused, note

Source = str | os.PathLike[str] | pd.DataFrame
Sources = Source | Sequence[Source]
NamedBytes = tuple[str, bytes]

_NAMES = ("lexelt", "lemma", "id", "sense", "senses", "sense_id", "label", "gold", "prediction")


def json_lines(table: pd.DataFrame) -> bytes:
    """The table as the server reads it. Its index is left out, unless it has a name."""
    table = table.reset_index(drop=not any(table.index.names) or table.index.name in table.columns)
    for name in table.columns.intersection([*_NAMES]):
        if pd.api.types.is_float_dtype(table[name]):
            # Whole numbers become floats when one is missing. Of any other, 1.10 may have become 1.1.
            if (table[name].dropna() % 1).any():
                raise ValueError(f"The column {name!r} holds fractions. Read ids and senses as text: dtype=str.")
            table[name] = table[name].astype("Int64")
    return table.to_json(orient="records", lines=True, double_precision=15, date_format="iso").encode()


def named_files(sources: Mapping[str, Sources]) -> tuple[list[NamedBytes], dict[str, str]]:
    """The files of each role, and each file's role by its name. The empty role is for the server to work out."""
    files, roles = list[NamedBytes](), dict[str, str]()
    for role, given in sources.items():
        for source in [given] if isinstance(given, str | os.PathLike | pd.DataFrame) else given:
            name, data = _read(source, role)
            while any(_is_from(name, other) or _is_from(other, name) for other in roles):
                name = f"{len(files) + 1}-{name}"
            files.append((name, data))
            roles[name] = role
    if not files:
        raise ValueError("Give at least one file, folder or DataFrame.")
    return files, roles


def _read(source: Source, role: str) -> NamedBytes:
    if isinstance(source, pd.DataFrame):
        if source.empty:
            raise ValueError("The DataFrame is empty.")
        # The key of an instance in another corpus is no part of it.
        own = source.drop(columns="instance") if {"instance", "id"} <= set(source.columns) else source
        return f"{role or 'table'}.jsonl", json_lines(own)
    path = Path(source).expanduser()
    if not path.is_dir():
        return path.name, path.read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in _visible_files(path):
            archive.write(file, file.relative_to(path))
    return f"{path.resolve().name}.zip", packed.getvalue()


def _visible_files(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts):
            yield file


def _is_from(stored: str, sent: str) -> bool:
    """Whether the server's name is that of the file that was sent, or of something packed in it."""
    return stored == sent or stored.startswith(f"{sent}/")


def send(
    api: Connection,
    files: Sequence[NamedBytes],
    roles: Mapping[str, str],
    corpus: int | None = None,
    **choices: object,
) -> Record:
    """Upload, confirm and wait. The server's notes become warnings, and a refused upload is not left behind."""
    distinct = set(roles.values())
    form = {"corpus": corpus, "role": next(iter(distinct)) or None if len(distinct) == 1 else None}
    upload = api.send("POST", "uploads/", data=form, files=[("files", file) for file in files]).json()
    path = f"uploads/{upload['id']}/"
    try:
        chosen = _chosen_roles(upload["files"], roles)
        if columns := choices.pop("columns", None):
            choices["columns"] = {file["id"]: columns for file in upload["files"] if _has_columns(file, columns)}
        _require_readable([file for file in upload["files"] if chosen.get(file["id"], file["role"]) == "answers"])
        api.post(f"{path}confirm/", roles=chosen, **choices)
        done = jobs.wait(api, path, "Import")
    except (Refused, JobFailed, ValueError):
        api.delete(path)
        raise
    for file in done["files"]:
        if file["role"] == "skip" and file["name"] in roles:  # an archive may well hold a README
            note(f"{file['name']} was left out: {file['problem'] or file['summary']}")
    for text in done["notes"]:
        note(text)
    return done


def _chosen_roles(stored: Sequence[Record], roles: Mapping[str, str]) -> dict[int, str]:
    chosen: dict[int, str] = {}
    for name, role in roles.items():
        own = [file["id"] for file in stored if _is_from(file["name"], name)]
        if role and not own:
            raise ValueError(f"{name} is hidden or holds no file, so it cannot be the {role}.")
        if role:
            chosen |= dict.fromkeys(own, role)
    return chosen


def _has_columns(file: Record, columns: object) -> bool:
    if not isinstance(columns, Mapping):
        raise ValueError("`columns` gives each field's column, as in {'context': 'Sentence'}.")
    return bool(file["header"])


def _require_readable(answers: Sequence[Record]) -> None:
    for file in answers:
        if file["role"] == "answers" and file["problem"]:
            raise Refused(f"{file['name']}: {file['problem']}", 400)
