"""A target's offsets in a table: in two cells, as ranges in one, or as JSON."""

import re
from typing import Any

from corpora.formats.parts.json_records import from_cell
from corpora.formats.parts.tables import Row
from corpora.text.context import Span

_RANGE = re.compile(r"(\d+)\s*[-:,\N{EN DASH}]\s*(\d+)")
_BETWEEN_RANGES = re.compile(r"[\s,;|()\[\]]*")


def spans_in(row: Row) -> list[Span]:
    """None, if the row gives no offsets."""
    try:
        if written := from_cell(row.cells.get("spans")):
            spans = _ranges(row.name("spans")) if isinstance(written, str) else _listed(written)
            if spans:
                return spans
        start, end = row.name("start"), row.name("end")
        if start and "end" not in row.cells:
            return _ranges(start)
        return [span_of(start, end)] if start or end else []
    except (ValueError, TypeError, KeyError) as error:
        if hasattr(error, "line"):
            raise
        raise row.error("the target's start and end must be two whole numbers, or a range such as 4:8") from None


def span_of(start: object, end: object) -> Span:
    """Raises ValueError unless both are whole numbers."""
    return int(str(start).removesuffix(".0")), int(str(end).removesuffix(".0"))


def _ranges(text: str) -> list[Span]:
    """`4:8`, `4-8` or `(4, 8)`, and several of them."""
    if not _BETWEEN_RANGES.fullmatch(_RANGE.sub("", text)):
        raise ValueError(text)
    return [span_of(start, end) for start, end in _RANGE.findall(text)]


def _listed(written: Any) -> list[Span]:
    if isinstance(written, dict):
        return [span_of(written["start"], written["end"])]
    if all(isinstance(each, str | int) and str(each).removesuffix(".0").isdecimal() for each in written):
        return [span_of(*written)]
    return [span for each in written for span in (_ranges(each) if isinstance(each, str) else _listed(each))]
