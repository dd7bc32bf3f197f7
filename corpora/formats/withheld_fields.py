"""The fields that a file without answers leaves out, as a line of JSON for each instance."""

import json
from collections.abc import Iterable, Iterator

from corpora.formats.contract import Format
from corpora.formats.parts.instance_fields import fields_from_text
from corpora.formats.parts.writers import json_line
from corpora.formats.records import Contents, FieldsLine, InstanceRecord
from corpora.formats.source import Source

_SIGNATURE = "instance_fields"


def fields_lines(instances: Iterable[InstanceRecord]) -> Iterator[str]:
    for each in instances:
        if each.fields:
            fields = dict(sorted(each.fields.items()))
            yield json_line({"lexelt": each.lexelt, "id": each.id, "split": each.split, _SIGNATURE: fields})


def _recognises(source: Source) -> bool:
    start = source.text[:2000].lstrip().partition("\n")[0]
    return start.startswith("{") and f'"{_SIGNATURE}"' in start and '"context"' not in start.partition(_SIGNATURE)[0]


def _read(source: Source) -> Contents:
    return Contents(fields=[_line(source, number, line) for number, line in source.lines() if line.strip()])


def _line(source: Source, number: int, line: str) -> FieldsLine:
    try:
        row = json.loads(line)
        lexelt, name, split = (source.normalised(row[key]) for key in ("lexelt", "id", "split"))
        return FieldsLine(lexelt, name, split, fields_from_text(json.dumps(row[_SIGNATURE])), number)
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        cause = f"expected JSON with a lexelt, an id, a split, and short texts by name under {_SIGNATURE}"
        raise source.error(cause, number) from error


FORMATS = [Format("List of fields", ("fields",), _recognises, _read, 2)]
