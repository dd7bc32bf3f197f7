"""Label Studio's exports: JSON, with a task's annotations inside it, and JSON-MIN or CSV, with a row for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from corpora.formats.parts.annotations import FIELDS, REGIONS, Annotation, Export, Mark, mark_of, tool_format
from corpora.formats.parts.errors import quote
from corpora.formats.parts.json_records import Record, from_cell, is_json, json_records
from corpora.formats.parts.tables import Fields, InputTable, Row
from corpora.formats.source import Source

_FIELDS = FIELDS | {
    "id": ("instance_id", "instance", "id"),
    "annotator": ("annotator",),
    "annotation": ("annotation_id",),
    "seconds": ("lead_time",),
    "created_at": ("updated_at", "created_at"),
    "suggested": ("suggested",),
    "final": ("ground_truth",),
    "predicted": ("_predicted",),
}
_BOOKKEEPING = ("id", "created_at", "agreement", "history", "html", "options")
_SENSE_NAMES = ("sense", "senses")
_USUAL_CONTROLS = (*_SENSE_NAMES, "sense_id", "label", "labels", "choice", "choices", "answer")
_VALUE_KINDS = ("labels", "choices", "taxonomy")
_LABELLED_REGION = re.compile(r'"start"+: *\d[^{}]*"labels"+:')


class _Value(NamedTuple):
    """What a control holds: names, and the region that they are for, unless they are for the whole task."""

    names: list[Any]
    mark: Mark | None
    is_label: bool = False


def _recognises(source: Source) -> bool:
    return _has_tasks(source) or _flat_table(source) is not None


def _has_tasks(source: Source) -> bool:
    if not is_json(source):
        return False
    _, first = next(json_records(source))
    is_only_data = first.keys() <= {"id", "data", "meta"}
    has_results = bool({"annotations", "completions", "predictions"} & first.keys())
    return isinstance(first.get("data"), dict) and (has_results or is_only_data)


def _flat_table(source: Source) -> InputTable | None:
    table = InputTable.find(source, _FIELDS, {"annotation", "annotator"}.issubset)
    has_targets = table and ("context" in table.columns(_FIELDS) or _LABELLED_REGION.search(source.text))
    return table if has_targets else None


def _export(source: Source) -> Export:
    left_out = Counter[str]()
    if _has_tasks(source):
        table = InputTable.of_records(source, _flattened(source, left_out))
        controls = _controls(table, usual=())
        senses = _sense_controls(controls)
        senses = [name for name in senses if name in _SENSE_NAMES] or senses
    else:
        flat = _flat_table(source)
        assert flat
        table = flat.whole()
        controls = _controls(table, _USUAL_CONTROLS)
        senses = _sense_controls(controls)  # here a column called `sense` may be what the task was given
    regions = {REGIONS + name: (name,) for name, values in controls.items() if any(value.mark for value in values)}
    fields = _FIELDS | regions | {"senses": tuple(senses)}
    notes = [f"{what}, left out: {count:,}." for what, count in left_out.items()]
    return Export(table, fields, partial(_annotations, table, fields), _BOOKKEEPING, notes=notes)


def _flattened(source: Source, left_out: Counter[str]) -> Iterator[tuple[int, Record]]:
    """The tasks as the rows of JSON-MIN, but with each answer's region. Drafts and predictions give no answer."""
    rows: list[tuple[int, Record, Record]] = []
    for line, task in json_records(source):
        try:
            data = {"id": task.get("id"), **task["data"]}
            made = [
                each for each in task.get("annotations") or task.get("completions") or () if _counts(each, left_out)
            ]
            answers = [_annotation_cells(each, data) for each in made] or [{"_predicted": _predicted(task)}]
        except (KeyError, TypeError, AttributeError) as error:
            raise source.error("expected a task with its data, and annotations that have results", line) from error
        rows += [(line, data, cells) for cells in answers]
    # A label that a task was given must not pass for the answer of a control of the same name.
    answered = {name for _, _, cells in rows for name in cells} - {*_FIELDS["context"]}
    for line, data, cells in rows:
        yield line, cells | {name: value for name, value in data.items() if name not in answered}


def _predicted(task: Record) -> list[Any]:
    """An export lists predictions whole, or only by their ids."""
    predictions = [each for each in task.get("predictions") or () if isinstance(each, dict)]
    return [result["value"] for each in predictions for result in each.get("result") or () if "value" in result]


def _counts(annotation: Record, left_out: Counter[str]) -> bool:
    if annotation.get("was_cancelled") or annotation.get("skipped"):
        left_out["annotations that were skipped"] += 1
        return False
    if annotation.get("parent_prediction") and annotation.get("lead_time") is None:
        left_out["annotations that were copied from predictions, and never opened"] += 1
        return False
    return True


def _annotation_cells(annotation: Record, data: Record) -> Record:
    who, results = annotation.get("completed_by"), annotation.get("result") or ()
    controls = defaultdict(list)
    for result in (result for result in results if "value" in result):  # a relation has none
        controls[result["from_name"]].append(result["value"])
    from_model = annotation.get("parent_prediction") or any("prediction" in str(r.get("origin")) for r in results)
    return {
        **controls,
        "annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who,
        "annotation_id": annotation.get("id") or "0",
        "lead_time": annotation.get("lead_time"),
        "created_at": annotation.get("updated_at") or annotation.get("created_at"),
        "ground_truth": annotation.get("ground_truth"),
        "suggested": bool(from_model) or data.get("suggested"),
    }


def _controls(table: InputTable, usual: Iterable[str]) -> dict[str, list[_Value]]:
    """The columns that annotators filled. A single choice is plain text, so its column is known only by name."""
    columns = table.unread({field: names for field, names in _FIELDS.items() if field != "senses"})
    by_name = {spellings[0]: spellings for name, spellings in columns.items() if name not in _BOOKKEEPING}
    found, given = defaultdict[str, list[_Value]](list), set()
    for row in table.rows(by_name | {"annotation_id": _FIELDS["annotation"]}):
        for name, cell in row.cells.items():
            if cell and not row.cells.get("annotation_id"):
                given.add(name)  # a task has it before anyone answers
            elif name in usual or _is_result(from_cell(cell)):
                found[name] += _values(row, name)
    return {name: values for name, values in found.items() if values and name not in given}


def _is_result(cell: Any) -> bool:
    values = cell if isinstance(cell, list) else [cell]
    return any(isinstance(value, dict) and value.keys() & {*_VALUE_KINDS} for value in values)


def _sense_controls(controls: dict[str, list[_Value]]) -> list[str]:
    """Those that may hold the senses. One that gives every region the same label only marks the targets."""
    return [name for name, values in controls.items() if not _only_marks(values)] or list(controls)


def _only_marks(values: list[_Value]) -> bool:
    return all(value.is_label for value in values) and len({str(value.names) for value in values}) == 1


def _values(row: Row, field: str) -> list[_Value]:
    cell = from_cell(row.cells.get(field))
    if isinstance(cell, str):
        cell = row.name(field)
        if cell.startswith(("[{", '{"')):
            raise row.error(f"the cell {quote(cell)} is not valid JSON")
    return [_value(row, each) for each in (cell if isinstance(cell, list) else [cell]) if each]


def _value(row: Row, written: Any) -> _Value:
    if not isinstance(written, dict):
        return _Value([written], None)
    lists = (written[kind] for kind in (*_VALUE_KINDS, "text") if isinstance(written.get(kind), list))
    names: list[Any] = next(lists, [])
    names = [name[-1] if name and isinstance(name, list) else name for name in names]  # a taxonomy gives paths
    if "start" not in written:
        return _Value(names, None)
    text = written.get("text")
    mark = mark_of(
        row, written["start"], written.get("end"), text.replace("\\n", "\n") if isinstance(text, str) else ""
    )
    return _Value(names, mark, is_label="labels" in written)


def _annotations(table: InputTable, fields: Fields, rows: Iterable[Row]) -> Iterator[Annotation]:
    is_flat = table.records is None
    has_senses = "senses" in table.columns(fields) or "senses" in table.source.columns
    for row in rows:
        if not row.name("annotation"):
            marks = {value.mark for value in _values(row, "predicted") if value.mark}
            yield from [Annotation(row, None, [mark]) for mark in sorted(marks)] or [Annotation(row)]
        elif has_senses or not is_flat:
            yield from _in_annotation(row, is_flat)
        else:
            raise row.error("no column is known to hold the senses; choose it (--columns senses=NAME)")


def _in_annotation(row: Row, is_flat: bool) -> Iterator[Annotation]:
    number = row.name("annotation").removesuffix(".0")
    annotation = partial(
        Annotation,
        row,
        occasion=int(number) if number.isdecimal() and len(number) < 20 else row.line,
        is_final=_is_true(row, "final"),
        suggested=_is_true(row, "suggested"),
    )
    answers = _values(row, "senses")
    regions = [value.mark for field in row.cells if field.startswith(REGIONS) for value in _values(row, field)]
    marks = [mark for mark in dict.fromkeys(regions) if mark]
    if is_flat and len(marks) > 1 and not all(answer.mark for answer in answers):
        answers = _by_region(row, answers, marks)
    for answer in answers:
        yield annotation(answer.names, [answer.mark] if answer.mark else marks)
    if all(answer.mark for answer in answers):
        answered = {answer.mark.span for answer in answers if answer.mark}
        yield from (annotation(None, [mark]) for mark in marks if mark.span not in answered)
    if not answers and not marks:
        yield annotation()


def _by_region(row: Row, answers: list[_Value], marks: list[Mark]) -> list[_Value]:
    """JSON-MIN and CSV drop a single choice's region, and keep the regions' order."""
    if len(answers) != len(marks):
        raise row.error("it does not say which of its regions each choice is for; give each one, or export as JSON")
    return [answer._replace(mark=answer.mark or mark) for answer, mark in zip(answers, marks, strict=True)]


def _is_true(row: Row, field: str) -> bool:
    return str(row.cells.get(field)).lower() == "true"


FORMATS = [tool_format("Label Studio export", _recognises, _export)]
