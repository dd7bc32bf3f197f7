"""Judgements as a table: a row for each, with the instance, the annotator and the senses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from corpora.formats.contract import Format
from corpora.formats.instance_table import FIELDS
from corpora.formats.parts import limits, verdicts
from corpora.formats.parts.errors import quote
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.parts.writers import reinstated
from corpora.formats.records import Contents
from corpora.formats.source import Source
from corpora.text.context import Context

COLUMNS = {
    "lexelt": ("lexelt", "word", "lemma"),
    "id": ("id", "instance", "instance_id", "item"),
    "split": ("split",),
    "annotator": ("annotator", "coder", "rater", "judge", "user", "worker"),
    "senses": ("senses", "sense", "senseid", "sense_id", "label", "labels", "answer"),
    "status": ("status",),
    "first": ("first",),
    "suggested": ("suggested",),
    "seconds": ("seconds",),
    "campaign": ("campaign",),
    "chosen_by": ("chosen_by",),
    "created_at": ("created_at",),
}
_NEEDED = ("id", "annotator", "senses")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_NOT_MEASURED = ("", "na", "n/a", "nan")


@dataclass(frozen=True)
class JudgementRecord:
    row: Row
    lexelt: str
    id: str
    split: str
    annotator: str
    senses: tuple[str, ...]
    """A cell of text is left whole, as only the word's own senses tell a separator from a part of an id."""
    status: str = ""
    first: bool | None = None
    suggested: bool = False
    seconds: float | None = None
    campaign: str = ""
    chosen_by: str = ""
    made: datetime | None = None
    context: Context | None = None
    """Where the file has it. The instance is then found by it, as a tool's ids need not be the corpus's."""


def _table(source: Source) -> InputTable | None:
    return InputTable.find(source, COLUMNS, lambda found: set(_NEEDED) <= set(found))


def _is_judgement_table(source: Source) -> bool:
    """One that has the contexts too is a corpus with a column about who labelled it."""
    return _table(source) is not None and not InputTable.find(source, {"context": FIELDS["context"]}, bool)


def read_judgements(source: Source) -> Iterator[JudgementRecord]:
    table, row = _table(source), None
    if table is None:
        raise source.error("expected a header with the columns lexelt, id, annotator and senses", 1)
    table = table.whole()
    fields = verdicts.with_verdict(table, COLUMNS)
    verdicts.require_senses(table, fields)
    for row in filter(verdicts.is_accepted, table.rows(fields)):
        listed = row.cells.get("senses")
        cells = listed if isinstance(listed, list) else [listed]
        senses = tuple(filter(None, (_name(replace(row, cells={"sense": cell}), "sense") for cell in cells)))
        names = {field: _name(row, field) for field in ("lexelt", "id", "campaign")} | {"annotator": annotator_in(row)}
        for field in _NEEDED:
            if not names.get(field, senses):
                raise row.error(f"the {field} cell is empty")
        words = {field: row.name(field).lower() for field in ("split", "status", "chosen_by")}
        marks = {"first": _truth(row, "first"), "suggested": bool(_truth(row, "suggested")), "seconds": seconds_in(row)}
        yield JudgementRecord(row, senses=senses, made=time_in(row), **names, **words, **marks)  # type: ignore[arg-type]
    if row is None:
        raise source.error("no judgement is listed under the header", table.line or 1)


def _name(row: Row, field: str) -> str:
    return reinstated(row.name(field))


def annotator_in(row: Row) -> str:
    if len(name := _name(row, "annotator")) > limits.MAX_ANNOTATOR_LENGTH:
        raise row.error(f"an annotator's name has at most {limits.MAX_ANNOTATOR_LENGTH} characters")
    return name


def _truth(row: Row, field: str) -> bool | None:
    if isinstance(value := row.cells.get(field), bool):
        return value
    if (written := row.text(field).strip().lower()) and written not in _TRUTHS:
        raise row.error(f"{field} must be true or false, not {quote(written)}")
    return _TRUTHS.get(written)


def seconds_in(row: Row) -> float | None:
    if (written := row.text("seconds").strip()).lower() in _NOT_MEASURED:
        return None
    if not re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?([eE][-+]?0?[0-9])?", written):
        raise row.error(f"seconds must be a number, not {quote(written)}")
    return float(written.replace(",", "."))


def time_in(row: Row) -> datetime | None:
    """Only a past time in ISO 8601 with its zone is certain, and so kept."""
    with suppress(ValueError, OverflowError):
        if (made := datetime.fromisoformat(str(row.cells.get("created_at")))).tzinfo:
            return min(made.astimezone(UTC), datetime.now(UTC))
    return None


def _count(source: Source) -> Contents:
    return Contents(judgements=sum(1 for _ in read_judgements(source)))


FORMATS = [Format("table of judgements", ("judgements",), _is_judgement_table, _count, priority=1)]
