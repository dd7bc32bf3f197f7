"""The records of a JSON file, which are one to a line or all in an array."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from corpora.formats.source import Source

Record = dict[str, Any]

# Numbers stay as written, so that the sense 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_LINES = re.compile(r'\s*\{\s*"')
_ARRAY = re.compile(r'\s*\[\s*(?=\{\s*["}])')
_AFTER_RECORD = re.compile(r"\s*(?:,\s*|(?P<end>\]\s*\Z))")


def is_json(source: Source) -> bool:
    return bool(_LINES.match(source.text)) or is_array(source)


def is_array(source: Source) -> bool:
    return bool(_ARRAY.match(source.text))


def json_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Each record, with the line that it starts on."""
    opening = _ARRAY.match(source.decoded)
    for line, record in _in_array(source, opening.end()) if opening else _in_lines(source):
        if not isinstance(record, dict):
            raise source.error("expected a JSON object" if opening else "expected one JSON object on each line", line)
        yield line, record


def from_cell(cell: Any) -> Any:
    """The list or object that a cell of CSV holds as JSON. Any other cell stays as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    try:
        return _DECODER.decode(cell)
    except (ValueError, RecursionError):
        return cell


def _in_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for line, text in enumerate(io.StringIO(source.decoded, newline=None), start=1):
        if not text.strip():
            continue
        try:
            yield line, _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            raise source.error(_invalid(error), line) from error


def _in_array(source: Source, position: int) -> Iterator[tuple[int, Any]]:
    """A record at a time, so that recognising a file takes only its first few."""
    text = source.decoded
    line = text.count("\n", 0, position) + 1
    while True:
        try:
            record, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise source.error(_invalid(error), getattr(error, "lineno", line)) from error
        yield line, record
        if (after := _AFTER_RECORD.match(text, end)) is None:
            cause = "not valid JSON (after a record comes a comma, or the ] that ends the file)"
            raise source.error(cause, line + text.count("\n", position, end))
        if after["end"]:
            return
        line += text.count("\n", position, after.end())
        position = after.end()


def _invalid(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'nested too deep')})"
