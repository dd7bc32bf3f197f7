"""A concordancer's lines: the text to the left, the node, and the text to the right."""

import re
from collections.abc import Collection
from dataclasses import replace

from corpora.formats import instance_table
from corpora.formats.contract import Format
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.records import SPLITS, Contents
from corpora.formats.source import Source

_SIDES = ("left", "right")
_FIELDS = {field: usual for field, usual in instance_table.FIELDS.items() if field not in ("start", "end", "spans")} | {
    "context": (),
    "left": ("left", "left_context", "context_left", "context_before", "before", "pre"),
    "target": ("target", "node", "kwic", "hit", "keyword", "query_item", "match", "form"),
    "right": ("right", "right_context", "context_right", "context_after", "after", "post"),
    "document": (*instance_table.FIELDS["document"], "file", "filename", "docname", "text_id", "reference"),
}
_STRUCTURE = re.compile(r"(?:\s*</?(?:s|p|doc|g)/?>)+\s*")
"""Sketch Engine's marks between sentences and paragraphs."""


def _table(source: Source) -> InputTable | None:
    """One that has the whole context too is an ordinary table."""
    table = InputTable.find(source, _FIELDS, _suffices)
    return None if table is None or table.columns({"context": instance_table.FIELDS["context"]}) else table


def _suffices(found: Collection[str]) -> bool:
    return set(_SIDES) <= set(found)


def _read(source: Source) -> Contents:
    table = _table(source)
    assert table
    if "target" not in table.columns(_FIELDS):
        raise source.error("no column is called node; say which has it (--columns target=NAME)", table.line or 1)
    return instance_table.read_table(table, _FIELDS, _as_text)


def _as_text(row: Row) -> Row:
    return replace(row, cells=row.cells | {side: _STRUCTURE.sub(" ", row.text(side)) for side in _SIDES})


FORMATS = [Format("Concordance", SPLITS, lambda source: _table(source) is not None, _read, 2, fields=_FIELDS)]
