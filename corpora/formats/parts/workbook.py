"""An Excel workbook as one file for each sheet: a mark, then a line of JSON for each row."""

import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import repeat
from typing import Any

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError

SHEET_MARK = "#wsdweb-sheet#"
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


class Converted(str):
    """A cell that the spreadsheet holds as a fraction or a date, and so perhaps not as it was typed."""


class Valueless(str):
    """A cell that has a formula but no result. Its text says so."""


def cell_from_json(cell: Any) -> str:
    if isinstance(cell, dict):
        return Valueless(cell.get("fault"))
    return cell if isinstance(cell, str) else Converted(*cell)


def sheets(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each sheet that holds anything, as a named file."""
    import openpyxl  # slow to import

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            # openpyxl gives either values or formulas, so a workbook that has formulas is read twice.
            written = openpyxl.load_workbook(io.BytesIO(data), read_only=True) if _has_formulas(data) else None
            found = [
                (f"{name}/{sheet.title}", _lines(name, sheet, written[sheet.title] if written else None))
                for sheet in book.worksheets
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(f"the workbook is damaged ({error})", name) from error
    if not any(lines.strip() for _, lines in found):
        raise InputError("the workbook is empty", name)
    return ((title, SHEET_MARK.encode() + lines) for title, lines in found if lines.strip())


def _has_formulas(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        return any(_FORMULA.search(parts.read(part)) for part in parts.namelist() if "worksheets/" in part)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state them wrongly
    yield from sheet.iter_rows()


def _lines(name: str, sheet: Any, as_written: Any) -> bytes:
    lines, cells_read = io.BytesIO(), 0
    written_rows = repeat(()) if as_written is None else _rows(as_written)
    for number, (row, written) in enumerate(zip(_rows(sheet), written_rows, strict=False), start=1):
        cells_read += len(row)
        if cells_read > limits.MAX_SHEET_CELLS:
            cause = f"a sheet has at most {limits.MAX_SHEET_CELLS:,} cells, empty ones included; save it as CSV"
            raise InputError(cause, name)
        # A row goes on to its last formatted cell, which may be thousands of columns past its last value.
        filled = [place for place, cell in enumerate(written or row, start=1) if cell.value not in (None, "")]
        cells = list(map(_cell, row[: max(filled, default=0)], written or row))
        lines.write(json.dumps(cells).encode() + b"\n" if cells else b"\n")
        # A workbook keeps a repeated text once, so a small one can stand for a great deal.
        if lines.tell() > limits.MAX_SHEET_BYTES or number > limits.MAX_SHEET_ROWS:
            raise InputError(f"a sheet holds at most {limits.MAX_SHEET_BYTES >> 20} MiB; save it as CSV", name)
    return lines.getvalue()


def _cell(cell: Any, written: Any) -> str | list[str] | dict[str, str]:
    value = cell.value
    if value is None and written.data_type == "f" and cell.data_type != "str":  # a result may be empty text
        advice = "open the workbook in a spreadsheet and save it"
        return {"fault": f"cell {written.coordinate} has a formula with no stored value; {advice}"}
    if cell.data_type == "e" and value != "#N/A":  # which means no value, and is read so where that is allowed
        return {"fault": f"cell {cell.coordinate} holds the error {value}"}
    if value is None or isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value or "")
    if isinstance(value, (int, float)) and value == int(value) and cell.number_format in ("General", "0", "@"):
        return str(value if isinstance(value, bool) else int(value))
    return [str(value.date() if isinstance(value, datetime) else value)]
