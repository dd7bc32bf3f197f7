"""Template filters that draw senses, passages, numbers and tables alike on every page."""

import json
import math
from html import escape
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from corpora.formats.parts import limits
from corpora.models import SHARED_SENSES, Instance, Sense
from ensemble.reports.tables import Cell, Heading, Table, show
from ensemble.runs.studies import KINDS
from frontend import passages
from frontend.direction import direction_of
from frontend.markdown import markdown

register = template.Library()

SENSE_COLOURS = 9

for _layout in (passages.sentence, passages.whole, passages.sides, passages.glimpse, passages.excerpt):
    register.filter(_layout)
register.filter("direction", direction_of)
register.filter("markdown", markdown)


@register.filter
def with_evidence(instance: Instance, evidence: Any) -> SafeString:
    return passages.excerpt(instance, [span for piece in evidence for span in piece.spans])


@register.filter
def colour(sense: Sense) -> str:
    if sense.name in SHARED_SENSES or sense.origin == Sense.Origin.OUTSIDE:
        return "sense-other"
    return f"sense-{sense.position % SENSE_COLOURS}"


@register.filter
def chip(sense: Sense | None) -> SafeString:
    """A sense as it appears everywhere: its colour, its id and its definition."""
    if sense is None:
        return mark_safe('<span class="quiet">no answer</span>')
    gloss = sense.gloss or ("outside the inventory" if sense.origin == Sense.Origin.OUTSIDE else "")
    return format_html(
        '<span class="sense {}" title="{}"><b>{}</b>{}</span>',
        colour(sense),
        f"{sense.name}: {gloss}" if gloss else sense.name,
        sense.name,
        format_html("<i>{}</i>", gloss) if gloss else "",
    )


@register.filter
def strip(shares: list[tuple[Sense, float]]) -> SafeString:
    """A distribution as one bar, in the senses' colours."""
    parts = ((colour(sense), percent(share), sense.name, sense.gloss) for sense, share in shares if share >= 0.002)
    layout = '<span class="{0}" style="width:{1}" title="{1} {2} {3}"></span>'
    return format_html('<span class="strip">{}</span>', format_html_join("", layout, parts))


@register.filter
def study_title(kind: str) -> str:
    return KINDS[kind][0]


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return f"{100 * share + 1e-9:.{decimals}f}%" if isinstance(share, (int, float)) else "–"


@register.filter
def weight(value: float) -> str:
    """With two decimals, or as many as two significant digits take: each classifier's weights have their own scale."""
    decimals = max(2, 1 - math.floor(math.log10(abs(value)))) if value else 2
    return f"{value:.{decimals}f}" if decimals <= 6 else "< 0.00001"


@register.filter
def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value)


@register.filter
def table_html(table: Table) -> SafeString:
    """A report's table as HTML. A template would take ten times as long over the cells of a matrix."""
    head = "".join(f'<th scope="col" class="{_alignment(h)}">{escape(h.label)}</th>' for h in table.headings)
    rows = []
    for number, row in enumerate(table.rows):
        opening = "<tr class=strong>" if number in table.strong else "<tr>"
        cells = "".join(map(_cell, row[1:], table.headings[1:]))
        rows.append(f"{opening}<th scope=row>{_content(row[0], table.headings[0])}</th>{cells}</tr>")
    return mark_safe(f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>")


def _alignment(heading: Heading) -> str:
    return "text" if heading.kind == "text" else "number"


def _cell(cell: Cell, heading: Heading) -> str:
    drawn = heading.kind != "text" and cell.value is not None and not math.isnan(cell.value)
    value = f' data-value="{cell.value:.5g}"' if drawn else ""
    return f"<td class={_alignment(heading)}{value}>{_content(cell, heading)}</td>"


def _content(cell: Cell, heading: Heading) -> str:
    text = escape(show(cell.value, heading.kind))
    linked = f'<a href="{escape(cell.link)}">{text}</a>' if cell.link else text
    return f"{linked}<span class=sign>{cell.mark}</span>" if cell.mark else linked


@register.simple_tag
def upload_limit() -> SafeString:
    return format_html('data-most="{}" data-refusal="{}"', limits.MAX_UPLOAD_BYTES, limits.UPLOAD_TOO_LARGE)
