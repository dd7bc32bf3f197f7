"""The table that every report is made of, and its CSV, LaTeX and JSON."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from django.core.paginator import Page, Paginator

from corpora.formats.parts.writers import csv_line
from ensemble.reports import latex

WORDS_A_PAGE = 100
_LAYOUTS = {"count": "{:,.0f}", "percent": "{:.1f}", "points": "{:+.1f}", "number": "{:.3f}"}


class Heading(NamedTuple):
    label: str
    kind: str = "text"
    """text, count, percent, points, number, p, or size: a count or a mean."""


class Cell(NamedTuple):
    value: Any
    link: str = ""
    """The path and query of the instances behind the value."""
    mark: str = ""


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    headings: list[Heading]
    rows: list[list[Cell]]
    note: str = ""
    chart: dict[str, Any] = field(default_factory=dict)
    """How to draw these very numbers: a type, and which columns go where."""
    strong: tuple[int, ...] = ()
    """The rows to emphasise."""
    page: Page[Any] | None = None
    """Which part of a long list its rows are."""

    def as_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "title": self.title,
            "note": self.note,
            "columns": [heading._asdict() for heading in self.headings],
            "rows": [[plain(cell.value) for cell in row] for row in self.rows],
            "marks": [[cell.mark for cell in row] for row in self.rows],
            "links": [[cell.link for cell in row] for row in self.rows],
            "chart": self.chart or None,
        }

    def as_lines(self, format: str) -> Iterator[str]:
        return self._csv() if format == "csv" else self._latex()

    def as_text(self) -> str:
        """For a terminal: the title, and the cells in aligned columns."""
        lines = [[heading.label for heading in self.headings]]
        lines += [[show(c.value, h.kind) for c, h in zip(row, self.headings, strict=True)] for row in self.rows]
        layouts = [
            ("<" if heading.kind == "text" else ">") + str(max(map(len, column)))
            for heading, column in zip(self.headings, zip(*lines, strict=True), strict=True)
        ]
        return "\n".join([f"{self.title}:", *("  ".join(map(format, line, layouts)) for line in lines)])

    def _csv(self) -> Iterator[str]:
        yield csv_line(heading.label for heading in self.headings)
        for row in self.rows:
            values = (plain(cell.value) for cell in row)
            yield csv_line(float(f"{value:.6g}") if isinstance(value, float) else value for value in values)

    def _latex(self) -> Iterator[str]:
        alignment = "".join("l" if heading.kind == "text" else "r" for heading in self.headings)
        rows = [[show(c.value, h.kind) + c.mark for c, h in zip(row, self.headings, strict=True)] for row in self.rows]
        headings = [heading.label for heading in self.headings]
        return latex.table_lines(headings, alignment, rows, f"{self.title}. {self.note}".strip())


def plain(value: Any) -> Any:
    """A value as Python's own type, and None where it is undefined."""
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and math.isnan(value) else value


def show(value: Any, kind: str) -> str:
    """A value as text, in the layout for its column's kind."""
    if value is None or value != value:
        return "" if kind == "text" else "–"
    if kind == "size":
        return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
    if kind == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if kind == "text" or isinstance(value, str):
        return str(value)
    # A half rounds away from zero, on whichever side of it the float fell.
    return _LAYOUTS[kind].format(value * (1 + 1e-12) if isinstance(value, float) else value)


@lru_cache(maxsize=4096, typed=True)
def _parameter(name: str, value: Any) -> str:
    return f"{name}={quote_plus(str(value))}"


def query_string(parameters: dict[str, Any]) -> str:
    return "&".join(_parameter(name, value) for name, value in parameters.items() if value not in ("", None))


def paged(table: Table, number: str | None) -> Table:
    """One page of a table that has a row for each word."""
    page = Paginator(table.rows, WORDS_A_PAGE).get_page(number)
    return replace(table, rows=list(page), page=page)
