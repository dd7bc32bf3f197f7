"""doccano's exports: a text with its labelled spans, or with labels for the whole of it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from corpora.formats.parts.annotations import FIELDS, Annotation, Export, mark_of, tool_format, with_meta
from corpora.formats.parts.json_records import is_json, json_records
from corpora.formats.parts.offsets import UTF_16
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.source import Source

_FIELDS = FIELDS | {
    "context": (*FIELDS["context"], "data"),
    "senses": ("label", "labels", "entities"),
}
_BOOKKEEPING = ("Comments", "relations", "annotation_approver")
_SIGNS = re.compile(r'"(?:labels?|entities)"\s*:\s*\[\s*\[\s*\d|"start_offset"\s*:|"Comments"\s*:\s*\[')
_NO_SPANS = re.compile(r'"(?:labels?|entities)"\s*:\s*\[\s*\]')


def _recognises(source: Source) -> bool:
    """An annotator who has not begun has a file too, with only the ids and the texts."""
    if not is_json(source) or not (table := InputTable.find(source, _FIELDS, {"context", "senses"}.issubset)):
        return False
    is_bare = len(table.header) <= 3 and "id" in table.header
    return bool(_SIGNS.search(source.text) or (is_bare and _NO_SPANS.search(source.text)))


def _export(source: Source) -> Export:
    table = InputTable.of_records(source, ((line, with_meta(record)) for line, record in json_records(source)))
    # Its pages count as JavaScript does.
    return Export(table, _FIELDS, _annotations, _BOOKKEEPING, UTF_16)


def _annotations(rows: Iterable[Row]) -> Iterator[Annotation]:
    for number, row in enumerate(rows):
        labels = row.cells.get("senses")
        if isinstance(labels, list) and any(isinstance(label, list | dict) for label in labels):
            yield from (_of_span(row, span, number) for span in labels)
        else:
            yield Annotation(row, labels, occasion=number)


def _of_span(row: Row, span: Any, occasion: int) -> Annotation:
    try:
        start, end, name = (span["start_offset"], span["end_offset"], span["label"]) if isinstance(span, dict) else span
    except (KeyError, TypeError, ValueError):
        raise row.error("expected a span as [start, end, label], or with start_offset, end_offset and label") from None
    return Annotation(row, [name], [mark_of(row, start, end)], occasion)


FORMATS = [tool_format("doccano export", _recognises, _export)]
