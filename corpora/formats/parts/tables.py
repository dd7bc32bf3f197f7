"""Rows under a header, from CSV, TSV, JSON or a spreadsheet, as people save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.json_records import Record, is_json, json_records
from corpora.formats.parts.workbook import SHEET_MARK, Converted, Valueless, cell_from_json
from corpora.formats.source import Source

Fields = Mapping[str, tuple[str, ...]]
"""For each field, the column names that mean it, the likeliest first."""
_Grid = Iterator[tuple[int, list[Any]]]

_SEPARATORS = ",\t;|"
_TITLE_ROWS = 20
_HEAD_LENGTH = 1 << 16
csv.field_size_limit(1 << 24)


@dataclass(frozen=True)
class Row:
    source: Source
    line: int
    cells: dict[str, Any]
    """By field. Text, but for JSON's lists and objects."""
    place: str = ""
    """Which record it is, in JSON that is all on one line."""

    def text(self, field: str) -> str:
        """As written, with its white space."""
        value = self.cells.get(field)
        if isinstance(value, Valueless):
            raise self.error(f"the {field} cannot be read: {value}")
        if value is not None and not isinstance(value, str):
            raise self.error(f"the {field} must be text, not {quote(json.dumps(value))}")
        return Source.checked(value or "", self.error)

    def name(self, field: str) -> str:
        """An id or a label, where every character counts."""
        if isinstance(value := self.cells.get(field), Converted):
            raise self.error(
                f"the {field} {quote(value)} is stored as a number or a date, so the spreadsheet may have changed it "
                "(1.10 to 1.1); format the column as text and type it again"
            )
        return Source.normalised(self.text(field)).strip()

    def error(self, cause: str) -> InputError:
        return self.source.error(f"in {self.place}, {cause}" if self.place else cause, self.line)


@dataclass(frozen=True)
class InputTable:
    source: Source
    line: int
    """The header's."""
    header: list[str]
    separator: str
    """Empty for JSON and spreadsheets."""
    records: Sequence[tuple[int, Record]] | None = None
    """The rows by line, where a format's reader has made them itself."""
    may_be_quoted: bool = True

    @classmethod
    def of_records(cls, source: Source, records: Iterable[tuple[int, Record]]) -> "InputTable":
        return cls(source, 0, [], "", list(records)).whole()

    @property
    def is_of_records(self) -> bool:
        return self.records is not None or is_json(self.source)

    def _all_records(self) -> Iterable[tuple[int, Record]]:
        return json_records(self.source) if self.records is None else self.records

    @classmethod
    def find(cls, source: Source, fields: Fields, suffices: Callable[[Collection[str]], bool]) -> "InputTable | None":
        """The first header whose fields suffice. A title may stand above it."""
        return next((table for table in cls._candidates(source) if suffices(table.columns(fields).keys())), None)

    @classmethod
    def likeliest(cls, source: Source) -> "InputTable | None":
        """For a file whose column names mean nothing to us: the first of its widest rows."""
        candidates = [table for table in cls._candidates(source) if all(len(name) < 60 for name in table.header)]
        return max(candidates, key=lambda table: sum(map(bool, table.header)), default=None)

    @classmethod
    def _candidates(cls, source: Source) -> Iterator["InputTable"]:
        head = source.text[:_HEAD_LENGTH]
        if is_json(source):
            keys = (key for _, record in islice(json_records(source), _TITLE_ROWS) for key in record)
            yield cls(source, 0, list(dict.fromkeys(keys)), "")
        elif head.startswith(SHEET_MARK):
            for line, cells in islice(_sheet(source), _TITLE_ROWS):
                yield cls(source, line, [cell.strip() for cell in cells], "")
        else:
            for line, text in enumerate(head.split("\n")[:_TITLE_ROWS], start=1):
                for separator in (each for each in _SEPARATORS if each in text):
                    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                    yield cls(source, line, [cell.strip() for cell in cells], separator)

    def whole(self) -> "InputTable":
        """The table with its full header. JSON is known by its first records, and later ones may add keys."""
        if not self.is_of_records:
            return self
        keys, plain = dict[str, str](), lru_cache(limits.MAX_JSON_KEYS)(_plain)
        for line, record in self._all_records():
            for key in record:
                keys.setdefault(plain(key), key)
            if len(keys) > limits.MAX_JSON_KEYS:
                raise self.source.error(f"the records have over {limits.MAX_JSON_KEYS:,} different keys", line)
        return replace(self, header=list(keys.values()))

    def rivals(self, fields: Fields, field: str) -> list[str]:
        """The columns that could each be the field, if there are several and the user has chosen none."""
        usual = set(fields.get(field, ())) - set(map(_plain, self.source.columns.values()))
        found = [name for name in self.header if _plain(name) in usual]
        return found if len(set(map(_plain, found))) > 1 and field not in self.source.columns else []

    def note_on_unread(self, fields: Fields) -> list[str]:
        unread = ", ".join(self.unread(fields))
        return [f"columns that were not read: {quote(unread, 200)}."] if unread else []

    def unread(self, fields: Fields) -> Fields:
        """The other columns, each as a field of its own."""
        read = set(self.columns(fields).values())
        return {name: (_plain(name),) for name in self.header if name and name not in read}

    def columns(self, fields: Fields) -> dict[str, str]:
        """The header's name for each field that it has. The user's choices come first; an empty one means none."""
        named = {_plain(name): name for name in self.header}
        chosen = self.source.columns
        taken, found = set(map(_plain, chosen.values())), {}
        for field, usual in fields.items():
            wanted = [_plain(chosen[field])] if field in chosen else [name for name in usual if name not in taken]
            if name := next((named[name] for name in wanted if name and name in named), ""):
                found[field] = name
        return found

    def rows(self, fields: Fields) -> Iterator[Row]:
        """The rows under the header, by field. Empty rows and repeats of the header are passed over."""
        columns, plain = self.columns(fields), list(map(_plain, self.header))
        for field, name in self.source.columns.items():
            if name and field in fields and field not in columns:
                raise self.source.error(f"there is no column {quote(name)}; it has {', '.join(self.header)}", self.line)
        for name in columns.values():
            if plain.count(_plain(name)) > 1:
                raise self.source.error(f"two columns are called {quote(name)}", self.line or 1)
        if self.is_of_records:
            yield from self._records(columns)
            return
        places = {field: self.header.index(name) for field, name in columns.items()}
        grid = self._delimited() if self.separator else _sheet(self.source)
        for line, cells in grid:
            if line <= self.line or not "".join(cells).strip():
                continue
            if _plain(cells[0]) == plain[0] and self._repeats(cells):
                continue
            if self.separator and "".join(cells[len(self.header) :]).strip():
                cause = f"more cells than the header has; quote any text that holds “{self.separator}”"
                raise self.source.error(cause, line)
            yield Row(self.source, line, {field: cells[at] for field, at in places.items() if at < len(cells)})

    def _records(self, columns: dict[str, str]) -> Iterator[Row]:
        """Records may spell a key differently, and each spelling is worked out once."""
        plain = lru_cache(limits.MAX_JSON_KEYS)(_plain)
        wanted = set(map(plain, columns.values()))
        is_one_line = self.source.text.count("\n") <= 1 and self.source.text.startswith("[")
        for number, (line, record) in enumerate(self._all_records(), start=1):
            place = _place_of(record, number) if is_one_line else ""
            cells = {}
            for key in (key for key in record if plain(key) in wanted):
                if plain(key) in cells:
                    raise self.source.error(f"two keys are called {quote(key)}", line)
                cells[plain(key)] = record[key]
            yield Row(self.source, line, {field: cells.get(plain(name)) for field, name in columns.items()}, place)

    def _repeats(self, cells: list[str]) -> bool:
        return list(map(_plain, cells)) == list(map(_plain, self.header))

    def _delimited(self) -> _Grid:
        if self.separator == "\t" and not (self.may_be_quoted and self._quoted_as_csv()):
            yield from (
                (line, text.rstrip("\r\n").split("\t")) for line, text in enumerate(self._body(), self.line + 1)
            )
            return
        # People type a space after a comma. After a tab it is text, which offsets count.
        rows = csv.reader(self._body(), delimiter=self.separator, skipinitialspace=self.separator != "\t", strict=True)
        line = self.line + 1
        try:
            for cells in rows:
                yield line, cells
                line = self.line + 1 + rows.line_num
        except csv.Error as error:
            raise self.source.error(f"not valid CSV ({error}); check this row's quotation marks", line) from error

    def _body(self) -> Iterator[str]:
        """As decoded, since offsets in a row count its characters as they were."""
        return islice(io.StringIO(re.sub(r"\r\r+\n", "\r\n", self.source.decoded), newline=""), self.line, None)

    def _quoted_as_csv(self) -> bool:
        """Spreadsheets quote the cells of a TSV file; scripts don't, and a quotation mark is then only text."""
        try:
            rows = csv.reader(self._body(), delimiter="\t", strict=True)
            return not any("\t" in cell and "\n" in cell for cells in rows for cell in cells)
        except csv.Error:
            return False


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold().removesuffix("."))


def _place_of(record: Record, number: int) -> str:
    if isinstance(name := record.get("id"), str) and name.isprintable():
        return f"the record with the id {quote(name)}"
    return f"record {number}"


def _sheet(source: Source) -> _Grid:
    for line, text in enumerate(source.text.removeprefix(SHEET_MARK).split("\n"), start=1):
        try:
            yield line, [cell_from_json(cell) for cell in json.loads(text or "[]")]
        except (ValueError, TypeError, RecursionError) as error:
            raise source.error("the sheet is damaged", line) from error
