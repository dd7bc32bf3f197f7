"""How instances look in a notebook: as their sentences, with the targets marked."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd

_REACH = 150
"""The most characters that are shown on each side of a target."""
_SENTENCE_END = re.compile(r"[.!?]['\"”’)]*\s+|[。！？]")
_LONGEST_CELL = 120
_PLACE = ("spans", "start", "end", "target")


class Row(pd.Series):
    """A row or a column of a `Frame`."""

    @property
    def _constructor(self) -> type["Row"]:
        return Row

    @property
    def _constructor_expanddim(self) -> type["Frame"]:
        return Frame

    def _repr_html_(self) -> str | None:
        if not _is_instance(self):
            return None
        sentence = f'<p dir="auto" style="font-size: 1.25em">{marked(self["context"], self["spans"])}</p>'
        others = self.drop(["context", *_PLACE], errors="ignore")
        cells = (f"<tr><th>{escape(str(name))}</th><td>{_cell(value)}</td></tr>" for name, value in others.items())
        return _without_maths(f"{sentence}<table>{''.join(cells)}</table>")


class Frame(pd.DataFrame):
    """A DataFrame like any other, but for its look in a notebook."""

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    @property
    def _constructor_sliced(self) -> type[Row]:
        return Row

    def _repr_html_(self) -> str | None:
        is_long = len(self) > (pd.get_option("display.max_rows") or len(self))
        rows = [row for _, row in self.head(10 if is_long else len(self)).iterrows()]
        if not rows or not all(map(_is_instance, rows)):
            plain: str | None = pd.DataFrame(self)._repr_html_()  # type: ignore[operator]
            return plain
        names = [name for name in self.columns if name not in _PLACE]
        head = "".join(f"<th>{escape(str(name))}</th>" for name in ["", *names])
        body = "".join(_table_row(row, names) for row in rows)
        size = f"<p>{len(rows):,} of {len(self):,} rows</p>" if is_long else ""
        table = f'<table class="dataframe"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        return _without_maths(table + size)


def _is_instance(row: "pd.Series[Any]") -> bool:
    return row.index.is_unique and isinstance(row.get("context"), str) and isinstance(row.get("spans"), list)


def _table_row(row: "pd.Series[Any]", names: Sequence[str]) -> str:
    sentence = marked(row["context"], row["spans"])
    context = f'<td dir="auto" style="text-align: start; min-width: 24em">{sentence}</td>'
    cells = (context if name == "context" else f"<td>{_cell(row[name])}</td>" for name in names)
    return f"<tr><th>{escape(str(row.name))}</th>{''.join(cells)}</tr>"


def _cell(value: object) -> str:
    text = _as_text(value)
    return escape(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…")


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return ": ".join(map(_as_text, value.values()))
    return f"{value:.3g}" if isinstance(value, float) and abs(value) < 1 else str(value)


def _without_maths(html: str) -> str:
    """Notebooks would typeset what stands between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def marked(context: str, spans: Sequence[Sequence[int]]) -> str:
    """The target's sentence as HTML, with each of the target's spans in a `<mark>`."""
    ordered = sorted(map(tuple, spans))
    first, last = ordered[0][0], ordered[-1][1]
    ends_before = [found.end() for found in _SENTENCE_END.finditer(context, max(0, first - _REACH), first)]
    end_after = _SENTENCE_END.search(context, last, last + _REACH)
    position = ends_before[-1] if ends_before else max(0, first - _REACH)
    stop = end_after.end() if end_after else last + _REACH
    html = "…" if position and not ends_before else ""
    for start, end in ordered:
        html += f"{escape(context[position:start])}<mark>{escape(context[start:end])}</mark>"
        position = end
    html += escape(context[position:stop])
    return html + "…" if stop < len(context) and not end_after else html
