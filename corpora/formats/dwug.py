"""The `uses.csv` of a word usage graph (DWUG, DURel): tabs in spite of its name, and a target as `95:100`."""

import re
from dataclasses import replace

from corpora.formats import instance_table
from corpora.formats.contract import Format
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.records import SPLITS, Contents
from corpora.formats.source import Source

# Its `pos` is a tagger's guess for each use, in that tagger's tags. The word's own is a part of its lemma.
_FIELDS = {field: instance_table.FIELDS[field] for field in ("context", "lexelt", "senses", "document", "split")} | {
    "id": ("identifier", "id"),
    "spans": ("indexes_target_token",),
}
_ANALYSIS = {
    name: (name,)
    for name in (
        *("context_tokenized", "context_lemmatized", "context_pos", "context_normalized"),
        *("indexes_target_sentence", "indexes_target_sentence_tokenized", "indexes_target_token_tokenized"),
    )
} | {"tag": ("pos",)}
_TAGGED_LEMMA = re.compile(r"(.+)_(nn|vb|jj|rb)")
_PARTS_OF_SPEECH = {"nn": "n", "vb": "v", "jj": "a", "rb": "r"}


def _table(source: Source) -> InputTable | None:
    table = InputTable.find(source, _FIELDS, {"context", "spans"}.issubset)
    return table if table and "indexes_target_token" in map(str.lower, table.header) else None


def _read(source: Source) -> Contents:
    table = _table(source)
    assert table
    try:
        # As published, a quotation mark is only text. A spreadsheet that saves it again quotes its cells.
        return instance_table.read_table(replace(table, may_be_quoted=False), _FIELDS | _ANALYSIS, _with_lexelt)
    except InputError:
        return instance_table.read_table(table, _FIELDS | _ANALYSIS, _with_lexelt)


def _with_lexelt(row: Row) -> Row:
    """`plane_nn` is `plane.n`."""
    if tagged := _TAGGED_LEMMA.fullmatch(row.name("lexelt")):
        return replace(row, cells=row.cells | {"lexelt": f"{tagged[1]}.{_PARTS_OF_SPEECH[tagged[2]]}"})
    return row


FORMATS = [Format("DWUG uses", SPLITS, lambda source: _table(source) is not None, _read, 2, fields=_FIELDS)]
