"""What the readers of annotation tools share: each target that someone marked becomes a row of a table."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from corpora.formats import instance_table
from corpora.formats.contract import Format, Layout
from corpora.formats.judgement_table import JudgementRecord, annotator_in, seconds_in, time_in
from corpora.formats.parts import instance_fields, limits, pooling, verdicts
from corpora.formats.parts.json_records import Record
from corpora.formats.parts.names import split_lexelt
from corpora.formats.parts.offsets import CHARACTERS, UTF_16, Unit, likeliest_unit
from corpora.formats.parts.ranges import span_of
from corpora.formats.parts.tables import Fields, InputTable, Row
from corpora.formats.records import SPLITS, Contents, Marking, Vote
from corpora.formats.source import Source
from corpora.text.context import Span

FIELDS = {name: usual for name, usual in instance_table.FIELDS.items() if name not in ("left", "right", "details")}
"""What a tool's records may say besides their annotations, as they keep what they were given."""
REGIONS = "regions:"
"""Starts the field of a column that marks targets, and may hold their senses too."""


class Mark(NamedTuple):
    """A piece of text that was selected."""

    span: Span
    text: str = ""
    """Where the tool says it."""


@dataclass(frozen=True)
class Annotation:
    """What one person said of one target. With no senses it only shows where the target is."""

    row: Row
    """The text's record. Its cells `annotator`, `seconds` and `created_at` describe the judgement."""
    senses: Any = None
    """As a table's cell would have them."""
    marks: Sequence[Mark] = ()
    """With none, the record's own columns give the target."""
    occasion: int = 0
    """A person's later answer replaces the earlier. Those of one occasion are all meant."""
    is_final: bool = False
    """It is a curator's, and overrules the others."""
    suggested: bool = False


@dataclass(frozen=True)
class Export:
    """A tool's file, as its reader has understood it."""

    table: InputTable
    fields: Fields
    annotations: Callable[[Iterable[Row]], Iterable[Annotation]]
    bookkeeping: Collection[str] = ()
    """The tool's own columns, which say nothing of an instance."""
    unit: Unit = CHARACTERS
    """What its offsets count, unless the text shows otherwise."""
    notes: Sequence[str] = ()
    menu: Sequence[str] = ()
    """The columns that the user may choose among, if they are not the table's."""


def mark_of(row: Row, start: object, end: object, text: object = "") -> Mark:
    try:
        return Mark(span_of(start, end), Source.checked(text, row.error) if isinstance(text, str) else "")
    except ValueError:
        raise row.error("the target's start and end must be two whole numbers") from None


def with_meta(record: Record) -> Record:
    """The record with what its `meta` holds, which is where tools keep their users' own columns."""
    meta = record.get("meta")
    if not isinstance(meta, dict):
        return record
    return meta | {key: value for key, value in record.items() if key != "meta"}


def tool_format(
    label: str, recognises: Callable[[Source], bool], export_in: Callable[[Source], Export], fields: Fields = FIELDS
) -> Format:
    """The format of a tool's exports. They give instances, or judgements of a corpus's own, or both."""
    return Format(
        label,
        (*SPLITS, "judgements"),
        recognises,
        lambda source: _read(export_in(source)),
        priority=3,
        reconcile=pooling.pool_files,
        fields=fields,
        layout=lambda source: _layout(export_in(source), fields),
        judgements=partial(_judgements, export_in),
    )


def _layout(export: Export, choosable: Fields) -> Layout:
    columns = export.table.columns(export.fields)
    if export.table.rivals(export.fields, "senses"):
        del columns["senses"]  # what is proposed would count as the user's choice
    chosen = {field: name for field, name in columns.items() if field in choosable}
    hidden = {*export.bookkeeping, *columns.values()} - {*chosen.values()}
    spans = {name for field, name in columns.items() if field.startswith(REGIONS)}
    header = export.menu or [name for name in export.table.header if name and name not in hidden - spans]
    return Layout(list(header), chosen)


def _read(export: Export) -> Contents:
    table, source = export.table, export.table.source
    if "context" not in table.columns(export.fields):
        raise source.error("no column is called text; say which has it (--columns context=NAME)", table.line or 1)
    instance_table.require_one_column_of_senses(table, export.fields)
    known = {**export.fields, **{f"unused {name}": (name.lower(),) for name in export.bookkeeping}}
    others = instance_fields.other_columns(table, known, answers=instance_table.FIELDS["senses"])
    annotations = list(export.annotations(table.rows({**export.fields, **others})))
    unit = likeliest_unit(_unsettled_marks(annotations), export.unit)
    pairs = [(each, _as_row(each, unit)) for each in annotations]
    pairs = [(each, row) for each, row in pairs if each.senses or instance_table.has_target(row)]
    rows = [row for _, row in pairs]
    others = instance_fields.short_columns(others, rows)
    contents = instance_table.instances_in(rows, others)
    drawn = [instance for instance, (each, _) in zip(contents.instances, pairs, strict=True) if each.marks]
    for instance, (annotation, row) in zip(contents.instances, pairs, strict=True):
        votes = [_vote(annotation, instance.senses)] if instance.senses else []
        instance.marking = Marking(row.name("id"), votes)
    contents.notes += instance_table.note_on_offsets(source, drawn)
    contents.instances = pooling.pool_rows(source, contents.instances)
    contents.judgements = pooling.count_judgements(contents.instances, named_only=True)
    contents.notes += [*export.notes, *table.note_on_unread({**known, **others})]
    contents.notes += instance_fields.note_on_kept(table, others)
    if targetless := len(annotations) - len(pairs):
        contents.notes.append(f"texts that mark no target, left out: {targetless:,}.")
    if refused := sum(not verdicts.is_accepted(each.row) for each in annotations):
        contents.notes.append(f"annotations that give no label, as they were not accepted: {refused:,}.")
    if blank := sum(map(_gives_no_sense, annotations)):
        contents.notes.append(f"targets that an annotator marked, but gave no sense: {blank:,}.")
    return contents


def _gives_no_sense(annotation: Annotation) -> bool:
    """The sense may be in a control or a layer that was not read."""
    row = annotation.row
    return bool(annotation.marks and row.name("annotator")) and not annotation.senses and verdicts.is_accepted(row)


def _vote(annotation: Annotation, senses: tuple[str, ...]) -> Vote:
    row = annotation.row
    details = annotation.is_final, annotation.suggested, seconds_in(row), time_in(row)
    return Vote(annotator_in(row), senses, row.line, annotation.occasion, *details)


def _unsettled_marks(annotations: list[Annotation]) -> Iterator[tuple[str, Span, str]]:
    for each in annotations:
        lemma = split_lexelt(each.row.name("lexelt"))[0]
        yield from ((_text_in(each.row), mark.span, lemma) for mark in each.marks if not mark.text)


def _text_in(row: Row) -> str:
    if len(text := row.text("context")) > limits.MAX_CONTEXT_LENGTH:
        raise row.error(f"a context has at most {limits.MAX_CONTEXT_LENGTH:,} characters")
    return text


def _as_row(annotation: Annotation, unit: Unit) -> Row:
    """The row that a table would have for it, with offsets in characters."""
    row = annotation.row
    cells = row.cells | {"senses": annotation.senses}
    if annotation.marks and not row.name("lexelt"):
        cells.pop("lexelt", None)  # only some of the texts may name their word
    if annotation.marks:
        text = _as_counted(_text_in(row), annotation.marks)
        marks = sorted({_in_characters(text, mark, unit) for mark in annotation.marks})
        cells |= {"context": text, "spans": [mark.span for mark in marks], "target": marks[0].text}
    return replace(row, cells=cells)


def _as_counted(text: str, marks: Sequence[Mark]) -> str:
    """A browser may have counted a Windows newline as one character."""
    if "\r" not in text or all(_place_of(text, mark) for mark in marks if mark.text):
        return text
    return text.replace("\r\n", "\n")


def _place_of(text: str, mark: Mark) -> Span | None:
    """Where the offsets give the mark's own text. One file may have a browser's offsets and a script's."""
    spans = (unit.in_characters(text, mark.span) for unit in (CHARACTERS, UTF_16))
    return next((span for span in spans if span and text[slice(*span)].split() == mark.text.split()), None)


def _in_characters(text: str, mark: Mark, unit: Unit) -> Mark:
    """Without the spaces that a double click takes in. Offsets that fit no way are left for the table to refuse."""
    span = _place_of(text, mark) if mark.text else unit.in_characters(text, mark.span)
    if span is None or not (selected := text[slice(*span)]).strip():
        return mark
    start = span[1] - len(selected.lstrip())
    return Mark((start, start + len(selected.strip())), mark.text and selected.strip())


def _judgements(export_in: Callable[[Source], Export], source: Source) -> Iterator[JudgementRecord]:
    """A file that names no annotator is the work of the one that it is named after."""
    for instance in _read(export_in(source)).instances:
        word = "" if instance.word_from_target else instance.lexelt
        for vote in pooling.judgements_of(instance):
            yield JudgementRecord(
                Row(source, vote.line, {}),
                word,
                instance.id,
                instance.split,
                vote.annotator or source.stem[: limits.MAX_ANNOTATOR_LENGTH],
                vote.senses,
                suggested=vote.suggested,
                seconds=vote.seconds,
                made=vote.made,
                context=instance.context,
            )
