"""Lines of CSV and JSON Lines, for streaming."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

CONTENT_TYPES = {
    "key": "text/plain",
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "fields": "application/x-ndjson",
    "xml": "application/xml",
    "latex": "application/x-tex",
    "label-studio": "application/json",
    "label-studio-config": "application/xml",
}
SUFFIXES = {"latex": "tex", "label-studio": "tasks.json", "label-studio-config": "config.xml"}
"""Of the formats whose files do not end in their name."""
_JSON = json.JSONEncoder(ensure_ascii=False)
_FORMULA = re.compile(r"'*\s*[-+=@]")


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe precedes it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def reinstated(cell: str) -> str:
    """A cell that `csv_line` wrote, without the apostrophe that it may have added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def json_line(fields: dict[str, Any]) -> str:
    line = _JSON.encode(fields)
    # Some readers of lines also split at these.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"
