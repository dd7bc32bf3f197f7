"""An instance's fields in files: a table's other columns, and an attribute of the XML that we write."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.tables import Fields, InputTable, Row
from corpora.formats.source import Source

SET = "set"
"""The field that names the data set that an instance came from."""
PREFIX = "field:"
"""Starts a field's column in our exports, so that a field called `set` is not read back as the split."""

_BOOKKEEPING = re.compile(r"_|Unnamed: \d+$")
"""Prodigy's own columns, which name annotators, and the row numbers of pandas."""


def field_name(column: str) -> str:
    """A column's name without what filters and groupings use as syntax."""
    return re.sub(r"[\s=/_-]+", "_", column.casefold().removeprefix(PREFIX)).strip("_.")


def other_columns(table: InputTable, read: Fields, answers: Collection[str]) -> Fields:
    """The unread columns that could be fields. Those named like `answers` would give a test key away."""
    uses = Counter(map(field_name, table.header))
    columns: dict[str, tuple[str, ...]] = {}
    for column, spelling in table.unread(read).items():
        name = field_name(column)
        is_ours = column.startswith(PREFIX)
        is_meant = is_ours or (uses[name] == 1 and name not in answers and not _BOOKKEEPING.match(column))
        if is_meant and _is_name(name) and len(columns) < limits.MAX_FIELDS:
            columns[PREFIX + name] = spelling
    return columns


def short_columns(columns: Fields, rows: list[Row]) -> Fields:
    """Those in which every cell is short text, and so no list of tokens or second context."""
    return {key: column for key, column in columns.items() if all(_value(row, key) is not None for row in rows)}


def note_on_kept(table: InputTable, columns: Fields) -> list[str]:
    """A column of senses or ids under an unknown name becomes a field, so the user is told which did."""
    kept = ", ".join(name for name in table.columns(columns).values() if not name.startswith(PREFIX))
    return [f"columns that were kept as fields: {quote(kept, 200)}."] if kept else []


def fields_in(row: Row, columns: Fields) -> dict[str, str]:
    return {key.removeprefix(PREFIX): value for key in columns if (value := _value(row, key))}


def _value(row: Row, key: str) -> str | None:
    if isinstance(cell := row.cells.get(key), bool):
        return json.dumps(cell)
    try:
        value = _one_line(row.text(key))
    except InputError:
        return None
    return value if len(value) <= limits.MAX_NAME_LENGTH else None


def fields_text(fields: Mapping[str, str]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), sort_keys=True) if fields else ""


def fields_from_text(written: str) -> dict[str, str]:
    """Reads what `fields_text` wrote, and raises ValueError for anything else."""
    try:
        fields = {field_name(name): _one_line(value) for name, value in json.loads(written or "{}").items()}
        for name, value in fields.items():
            Source.checked(name + value, InputError)
            if not _is_name(name) or len(value) > limits.MAX_NAME_LENGTH:
                raise ValueError
    except (ValueError, TypeError, AttributeError, RecursionError, InputError) as error:
        raise ValueError('the fields must be short texts by name, as in {"genre":"news"}') from error
    return {name: value for name, value in fields.items() if value}


def _is_name(name: str) -> bool:
    return 0 < len(name) <= limits.MAX_FIELD_NAME_LENGTH and name.isprintable()


def _one_line(text: str) -> str:
    return " ".join(Source.normalised(text).split())
