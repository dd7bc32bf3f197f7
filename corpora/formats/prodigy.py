"""Prodigy's `db-out`: labelled spans, ticked options or one proposed label, each with the annotator's verdict."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from corpora.formats.parts import verdicts
from corpora.formats.parts.annotations import FIELDS, Annotation, Export, Mark, mark_of, tool_format, with_meta
from corpora.formats.parts.errors import quote
from corpora.formats.parts.json_records import Record, is_json, json_records
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.source import Source

_FIELDS = FIELDS | {
    "senses": ("accept", *(name for name in FIELDS["senses"] if name != "answer")),
    "annotator": ("_annotator_id", "_session_id"),
    "created_at": ("_timestamp",),
    "view": ("_view_id",),
}
_BOOKKEEPING = (
    *("answer", "options", "tokens", "config", "html", "versions", "sessions", "view_id", "flagged", "score"),
    *("_input_hash", "_task_hash", "_is_binary", "_session_id"),
)
_LABELLED_SPAN = re.compile(r'"spans"\s*:\s*\[\s*\{[^{}]*"label"\s*:')


def _recognises(source: Source) -> bool:
    if not is_json(source) or not (table := InputTable.find(source, _FIELDS, lambda found: "context" in found)):
        return False
    keys = set(table.header)
    has_hashes = bool({"_task_hash", "_input_hash"} & keys)
    return has_hashes or {"spans", "accept", "answer"} <= keys or bool(_LABELLED_SPAN.search(source.text))


def _export(source: Source) -> Export:
    table = InputTable.of_records(source, ((line, _record(record)) for line, record in json_records(source)))
    fields = dict(_FIELDS)
    if "accept" in table.header:
        fields["senses"] = ("accept",)  # any other is what the task was given
    # Tasks that nobody has answered have hashes too, and their labels are a model's.
    if {"answer", "_task_hash"} & {*table.header}:
        fields[verdicts.FIELD] = ("answer",)
    return Export(table, fields, lambda rows: _annotations(rows, verdicts.FIELD in fields), _BOOKKEEPING)


def _record(record: Record) -> Record:
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        record["_timestamp"] = datetime.fromtimestamp(float(record["_timestamp"]), UTC).isoformat()
    return with_meta(record)


def _annotations(rows: Iterable[Row], has_verdicts: bool) -> Iterator[Annotation]:
    for number, row in enumerate(rows, start=1):
        if has_verdicts and row.cells.setdefault(verdicts.FIELD, "") and not verdicts.has_verdict(row):
            raise row.error(f"the answer is accept, reject or ignore, not {quote(str(row.cells[verdicts.FIELD]))}")
        yield from _in_record(row, number)


def _in_record(row: Row, occasion: int) -> Iterator[Annotation]:
    spans, senses, is_accepted = row.cells.get("spans"), row.cells.get("senses"), verdicts.is_accepted(row)
    if is_final := row.cells.get("view") == "review":
        row.cells["annotator"] = ""
    objects = spans if isinstance(spans, list) and all(isinstance(span, dict) for span in spans) else []
    if "senses" in row.cells or not objects:
        if isinstance(senses, str) and row.cells.get("annotator"):
            occasion = 0  # each label is a yes-or-no question, and several may be accepted for one target
        yield Annotation(row, senses if is_accepted else None, [_mark(row, s) for s in objects], occasion, is_final)
        return
    for span in objects:
        stands = is_accepted and span.get("answer", "accept") == "accept" and span.get("label") is not None
        yield Annotation(row, [span["label"]] if stands else None, [_mark(row, span)], occasion, is_final)


def _mark(row: Row, span: dict[str, Any]) -> Mark:
    return mark_of(row, span.get("start"), span.get("end"), span.get("text"))


FORMATS = [tool_format("Prodigy export", _recognises, _export)]
