"""An Excel workbook as one file for each sheet: a mark, then a line of JSON for each row."""

import io
import json
import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError

SHEET_MARK = "#wsdweb-sheet#"


class Converted(str):
    """A cell that the spreadsheet holds as a fraction or a date, and so perhaps not as it was typed."""


def cell_from_json(cell: Any) -> str:
    return cell if isinstance(cell, str) else Converted(*cell)


def sheets(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each sheet that holds anything, as a named file."""
    import openpyxl  # slow to import

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            found = [(f"{name}/{sheet.title}", _lines(name, sheet)) for sheet in book.worksheets]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(f"the workbook is damaged ({error})", name) from error
    if not any(lines.strip() for _, lines in found):
        raise InputError("the workbook is empty", name)
    return ((title, SHEET_MARK.encode() + lines) for title, lines in found if lines.strip())


def _lines(name: str, sheet: Any) -> bytes:
    sheet.reset_dimensions()  # some programs state them wrongly
    lines, cells_read = io.BytesIO(), 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        cells_read += len(row)
        if cells_read > limits.MAX_SHEET_CELLS:
            cause = f"a sheet has at most {limits.MAX_SHEET_CELLS:,} cells, empty ones included; save it as CSV"
            raise InputError(cause, name)
        # A row goes on to its last formatted cell, which may be thousands of columns past its last value.
        width = max([place for place, cell in enumerate(row, start=1) if cell.value not in (None, "")], default=0)
        cells = [_cell(cell) for cell in row[:width]]
        lines.write(json.dumps(cells).encode() + b"\n" if cells else b"\n")
        # A workbook keeps a repeated text once, so a small one can stand for a great deal.
        if lines.tell() > limits.MAX_SHEET_BYTES or number > limits.MAX_SHEET_ROWS:
            raise InputError(f"a sheet holds at most {limits.MAX_SHEET_BYTES >> 20} MiB; save it as CSV", name)
    return lines.getvalue()


def _cell(cell: Any) -> str | list[str]:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, (int, float)) and value == int(value) and cell.number_format in ("General", "0", "@"):
        return str(value if isinstance(value, bool) else int(value))
    return [str(value.date() if isinstance(value, datetime) else value)]
