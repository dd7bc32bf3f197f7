"""Lines of CSV, JSON Lines and lexical-sample XML, for streaming."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from corpora.formats.records import InstanceRecord
from corpora.text.context import Context

CONTENT_TYPES = {
    "key": "text/plain",
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "xml": "application/xml",
    "latex": "application/x-tex",
}


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe precedes it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def json_line(fields: dict[str, Any]) -> str:
    line = json.dumps(fields, ensure_ascii=False)
    # Some readers of lines also split at these.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def xml_lines(language: str, instances: Iterable[InstanceRecord]) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="utf-8"?>\n<corpus lang={quoteattr(language)}>\n'
    for lexelt, group in groupby(instances, key=lambda instance: instance.lexelt):
        yield f"<lexelt item={quoteattr(lexelt)}>\n"
        yield from map(_xml_instance, group)
        yield "</lexelt>\n"
    yield "</corpus>\n"


def _xml_instance(instance: InstanceRecord) -> str:
    name = quoteattr(instance.id)
    document = f" docsrc={quoteattr(instance.document)}" if instance.document else ""
    answers = "".join(f"<answer instance={name} senseid={quoteattr(sense)}/>\n" for sense in instance.senses)
    topics = "".join(f"<cat code={quoteattr(topic)}/>\n" for topic in instance.context.topics)
    context = _marked_up(instance.context)
    return f"<instance id={name}{document}>\n{answers}{topics}<context>\n{context}\n</context>\n</instance>\n"


def _marked_up(context: Context) -> str:
    names = [f"s{number}" for number in range(len(context.satellites))]
    head = f'head sats="{" ".join(names)}"' if names else "head"
    elements = [
        *((start, end, head) for start, end in context.spans),
        *((start, end, f'sat id="{name}"') for name, (start, end) in zip(names, context.satellites, strict=True)),
        *((start, end, f"wf pos={quoteattr(tag)}") for start, end, tag in context.tags),
    ]
    elements.sort(key=lambda element: (element[0], -element[1]))
    # At one offset, elements close before others open, the innermost first.
    marks = [(start, 1, depth, f"<{tag}>") for depth, (start, _, tag) in enumerate(elements)]
    marks += [(end, 0, -depth, f"</{tag.split()[0]}>") for depth, (_, end, tag) in enumerate(elements)]
    pieces, position = [], 0
    for offset, _, _, mark in sorted(marks):
        pieces += [escape(context.text[position:offset]), mark]
        position = offset
    return "".join(pieces) + escape(context.text[position:])
