"""A sense list as CSV or TSV, with the columns `lemma`, `sense` and, optionally, `pos` and `definition`."""

import csv
import io
from itertools import islice

from corpora.formats.contract import Format
from corpora.formats.errors import quote
from corpora.formats.names import part_of_speech
from corpora.formats.records import Contents, SenseRecord
from corpora.formats.source import Source

_TITLE_LINES = 20


def _header(source: Source) -> tuple[int, str, list[str]] | None:
    """The header's line, its separator and its column names; a title may stand above it."""
    for number, line in islice(source.lines(), _TITLE_LINES):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True), [])
            columns = [cell.strip().lower() for cell in cells]
            if {"lemma", "sense"} <= set(columns):
                return number, separator, columns
    return None


def _read(source: Source) -> Contents:
    if (header := _header(source)) is None:
        raise source.error("expected a header with the columns lemma and sense", 1)
    first, separator, columns = header
    for name in ("lemma", "pos", "sense", "definition"):
        if columns.count(name) > 1:
            raise source.error(f"two columns are called {name}", first)
    body = "".join(source.text.split("\n", first)[first:])
    rows = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    senses: dict[tuple[str, str, str], SenseRecord] = {}
    try:
        for cells in rows:
            line = first + rows.line_num
            if not "".join(cells).strip() or [cell.strip().lower() for cell in cells] == columns:
                continue
            if "".join(cells[len(columns) :]).strip():
                raise source.error(f"more cells than the header has; quote any text that holds “{separator}”", line)
            sense = _sense(dict(zip(columns, map(str.strip, cells), strict=False)), source, line)
            if senses.setdefault((sense.lemma, sense.pos, sense.id), sense) != sense:
                raise source.error(f"sense {quote(sense.id)} of {quote(sense.lemma)} is listed twice", line)
    except csv.Error as error:
        raise source.error(f"not valid CSV ({error})", first + rows.line_num) from error
    if not senses:
        raise source.error("no sense is listed under the header", first)
    return Contents(senses=list(senses.values()))


def _sense(row: dict[str, str], source: Source, line: int) -> SenseRecord:
    for name in ("lemma", "sense"):
        if not row.get(name):
            raise source.error(f"the {name} is missing", line)
    pos = part_of_speech(row["pos"]) if row.get("pos") else ""
    if pos is None:
        raise source.error(f"{quote(row['pos'])} is not a part of speech; use n, v, a or r", line)
    return SenseRecord(row["lemma"], pos, row["sense"], row.get("definition", ""))


FORMATS = [Format("Sense list (CSV)", ("inventory",), lambda source: _header(source) is not None, _read)]
