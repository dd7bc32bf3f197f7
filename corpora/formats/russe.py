"""The tables of the RUSSE word sense tasks, where `positions` lists every place of the word, as `0-5,91-98`."""

from dataclasses import replace
from functools import partial

from corpora.formats import instance_table
from corpora.formats.contract import Format
from corpora.formats.parts.errors import first_few
from corpora.formats.parts.names import loose_spelling
from corpora.formats.parts.ranges import spans_in
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.records import SPLITS, Contents
from corpora.formats.source import Source

_FIELDS = instance_table.FIELDS | {"id": ("context_id",), "senses": ("gold_sense_id",), "spans": ("positions",)}
_STEM = 3


def _table(source: Source) -> InputTable | None:
    table = InputTable.find(source, _FIELDS, {"lexelt", "context"}.issubset)
    return table if table and {"context_id", "positions"} <= set(map(str.lower, table.header)) else None


def _read(source: Source) -> Contents:
    table = _table(source)
    assert table
    mended: list[str] = []
    fields = _FIELDS | {"answer": ("predict_sense_id",)}
    contents = instance_table.read_table(table, fields, partial(_with_own_positions, mended))
    if mended:
        note = f"rows with positions that give other words, which were passed over: {len(mended):,}"
        contents.notes.append(f"{note}. See {first_few(mended, 3)}")
    return contents


def _with_own_positions(mended: list[str], row: Row) -> Row:
    """The published tables list some places that are not the word's. A row that has no other is left to be refused."""
    text, stem, spans = row.text("context"), loose_spelling(row.name("lexelt"))[:_STEM], spans_in(row)
    own = [span for span in spans if loose_spelling(text[slice(*span)]).startswith(stem)]
    if len(own) in (0, len(spans)):
        return row
    mended.append(f"line {row.line}")
    return replace(row, cells=row.cells | {"spans": own})


FORMATS = [Format("RUSSE table", SPLITS, lambda source: _table(source) is not None, _read, 2, fields=_FIELDS)]
