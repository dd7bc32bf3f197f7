"""Instances as a table: CSV, TSV, JSON, Parquet or a spreadsheet, with a row for each."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from corpora.formats import targets
from corpora.formats.contract import Format
from corpora.formats.parts import instance_fields, limits, verdicts
from corpora.formats.parts.details import details_of, details_text, with_details
from corpora.formats.parts.errors import first_few, quote
from corpora.formats.parts.json_records import is_array
from corpora.formats.parts.names import key_spelling, lexelt_name, made_id, part_of_speech, split_lexelt, split_named
from corpora.formats.parts.offsets import CHARACTERS, Unit, likeliest_unit
from corpora.formats.parts.ranges import spans_in
from corpora.formats.parts.tables import Fields, InputTable, Row
from corpora.formats.parts.workbook import SHEET_MARK
from corpora.formats.parts.writers import csv_line, json_line, reinstated
from corpora.formats.records import SPLITS, Contents, InstanceRecord
from corpora.formats.source import Source
from corpora.text.context import Context, Span

FIELDS = {
    "context": ("context", "sentence", "text"),
    "lexelt": ("lexelt", "lemma", "word", "item"),
    "pos": ("pos", "part_of_speech"),
    "senses": ("senses", "sense", "sense_id", "senseid", "label", "gold", "gold_sense", "gold_label", "answer"),
    "id": ("id", "instance", "instance_id"),
    "target": ("target", "form", "kwic"),
    "start": ("start", "begin", "char_start"),
    "end": ("end", "char_end"),
    "spans": ("spans",),
    "left": ("left",),
    "right": ("right",),
    "document": ("document", "doc", "docsrc", "source"),
    "split": ("split", "partition", "subset", "set"),
    "label_source": ("label_source",),
    "details": ("details",),
}
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
_MISSING = ("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "n/a", "None", "-", "\N{EN DASH}", "\N{EM DASH}")
_FEWEST_STRAYS = 3
_SENSE_SEPARATOR = re.compile(r"\s+or\s+|\s*[|;]\s*")


def suffices(found: Collection[str]) -> bool:
    """Whether these fields are enough to make instances of. With no lexelt, the word comes from the target."""
    has_word = not {"lexelt", "target", "start", "spans"}.isdisjoint(found)
    return ("context" in found and has_word) or {"left", "target", "right"} <= set(found)


def _table(source: Source) -> InputTable | None:
    if table := InputTable.find(source, FIELDS, suffices):
        return table
    table = InputTable.find(source, FIELDS, lambda found: "context" in found)
    return table if table and targets.has_mark(source.text) else None


def _read(source: Source) -> Contents:
    if (table := _table(source)) is None:
        guess = InputTable.likeliest(source)
        raise source.error(
            "expected a header with the columns lexelt (or lemma) and context; say which they are"
            + (f" among {quote(', '.join(guess.header), 200)}" if guess else ""),
            (guess.line if guess else 0) or 1,
        )
    return read_table(table, FIELDS)


def read_table(table: InputTable, fields: Fields, prepare: Callable[[Row], Row] = lambda row: row) -> Contents:
    """The instances of a table whose columns have the names in `fields`. `prepare` undoes a format's own spellings."""
    table = table.whole()
    fields = verdicts.with_verdict(table, fields)
    verdicts.require_senses(table, fields)
    require_one_column_of_senses(table, fields)
    columns = table.columns(fields)
    ours = bool(table.separator) and "details" in columns
    others = instance_fields.other_columns(table, fields, answers=FIELDS["senses"])
    rows = [prepare(as_before_export(row) if ours else row) for row in table.rows({**fields, **others})]
    if not rows:
        raise table.source.error("there is no row under the header", table.line)
    others = instance_fields.short_columns(others, rows)
    contents = instances_in(rows, others)
    notes = [*table.note_on_unread({**fields, **others}), *instance_fields.note_on_kept(table, others), *contents.notes]
    if refused := sum(not verdicts.is_accepted(row) for row in rows):
        notes.append(f"rows that give no label, as their “{columns[verdicts.FIELD]}” does not accept it: {refused:,}.")
    if "target" not in columns and columns.keys() & {"start", "spans"}:
        notes += note_on_offsets(table.source, contents.instances)
    return Contents(contents.instances, notes=notes)


def require_one_column_of_senses(table: InputTable, fields: Fields) -> None:
    if rivals := table.rivals(fields, "senses"):
        cause = f"the senses could be in {' or '.join(map(quote, rivals))}; choose one (--columns senses=NAME)"
        raise table.source.error(cause, table.line or 1)


def instances_in(rows: list[Row], others: Fields) -> Contents:
    """An instance for each row, with the `others` as its fields. Every format of rows is checked here."""
    unit = likeliest_unit(_by_offsets(rows))
    notes = [] if unit is CHARACTERS else [f"its offsets count {unit.name}, and were read so."]
    return Contents([_instance(row, unit, others) for row in rows], notes=notes)


def has_target(row: Row) -> bool:
    """Whether the row gives offsets, or its text shows which word is meant."""
    if spans_in(row):
        return True
    try:
        return bool(_context(row, _lemma_in(row), CHARACTERS))
    except ValueError:
        return False


def _lemma_in(row: Row) -> str:
    return split_lexelt(lexelt_in(row))[0] if row.name("lexelt") else ""


def _by_offsets(rows: list[Row]) -> Iterator[tuple[str, Span, str]]:
    """For each row that has offsets: its text, its first span, and the word that should be there."""
    for row in rows:
        if row.text("context").strip() and (spans := spans_in(row)):
            yield row.text("context"), min(spans), row.name("target") or _lemma_in(row)


def note_on_offsets(source: Source, instances: list[InstanceRecord]) -> list[str]:
    """Offsets that were counted another way may land on a whole word by chance. If most do, the file is refused."""
    astray = [
        (each, each.context.text[slice(*each.context.spans[0])])
        for each in instances
        if not each.word_from_target and targets.is_astray(each.context, split_lexelt(each.lexelt)[0])
    ]
    if not astray:
        return []
    lines = first_few([f"line {each.line} ({quote(form, 30)})" for each, form in astray], 3)
    note = f"offsets that give another word, though the lemma is in the context: {len(astray):,}"
    forms = {(each.lexelt, form.casefold()) for each, form in astray}
    # Irregular forms, such as “was” and “is”, are few and recur.
    if len(forms) >= _FEWEST_STRAYS and 2 * len(forms) > len(instances):
        advice = "mend them or, if these are forms of the word, repeat them in a column called target"
        raise source.error(f"{note} of {len(instances):,}, in {lines}; {advice}", astray[0][0].line)
    return [f"{note}. See {lines}"]


def as_before_export(row: Row) -> Row:
    """The row without the apostrophes that our CSV puts before text that looks like a formula."""
    return replace(row, cells={field: reinstated(cell) for field, cell in row.cells.items()})


def _instance(row: Row, unit: Unit, others: Fields) -> InstanceRecord:
    is_named = "lexelt" in row.cells
    lexelt = lexelt_in(row) if is_named else ""
    try:
        context = _context(row, split_lexelt(lexelt)[0], unit)
        if row.cells.get("details"):
            context = with_details(context, row.cells["details"])
    except ValueError as error:
        raise error if hasattr(error, "line") else row.error(str(error)) from None
    lexelt = lexelt or _word_of(row, context)
    split = split_named(row.name("split")) if row.name("split") else ""
    if split is None:
        advice = "use train, test or unlabelled, or choose no column for it (--columns split=)"
        raise row.error(f"{quote(row.name('split'))} is not a split; {advice}")
    name = row.name("id") or made_id(lexelt, context)
    document = Source.normalised(row.text("document")).strip()
    fields = instance_fields.fields_in(row, others)
    if split == "train" and not row.name("split").lower().startswith("train"):  # a development set stays known
        fields.setdefault(instance_fields.SET, row.name("split").lower())
    source = row.name("label_source")
    given = lexelt, name, context, senses_in(row), document, split, row.line, source, fields
    return InstanceRecord(*given, word_from_target=not is_named)


def _word_of(row: Row, context: Context) -> str:
    """For a row that names no word: its target's form, which the import takes to a lemma."""
    first, *others = (" ".join(context.text[start:end].lower().split()) for start, end in context.spans)
    if unlike := [form for form in others if form[:3] != first[:3]]:
        raise row.error(f"it marks both {quote(first)} and {quote(unlike[0])}; give each a row, or name the lexelt")
    return lexelt_in(replace(row, cells=row.cells | {"lexelt": key_spelling(first)}))


def lexelt_in(row: Row) -> str:
    if not (name := row.name("lexelt")):
        raise row.error("the lexelt is missing")
    if not row.name("pos") or split_lexelt(name)[0] != name:
        return name
    if (pos := part_of_speech(row.name("pos"))) is None:
        raise row.error(f"{quote(row.name('pos'))} is not a part of speech; use n, v, a or r")
    return lexelt_name(name, pos)


def _context(row: Row, lemma: str, unit: Unit) -> Context:
    text, target = row.text("context"), row.name("target")
    if sum(len(row.text(field)) for field in ("context", "left", "right", "target")) > limits.MAX_CONTEXT_LENGTH:
        raise row.error(f"a context has at most {limits.MAX_CONTEXT_LENGTH:,} characters")
    if not text.strip():
        if not target or not {"left", "right"} & row.cells.keys():
            raise row.error("the context is missing")
        left = row.text("left").rstrip() + " "
        span = len(left), len(left) + len(target)
        return targets.Marked(f"{left}{target} {row.text('right').lstrip()}", (span,)).context()
    if spans := spans_in(row):
        if unit is not CHARACTERS:
            spans = [_in_characters(row, unit, span) for span in spans]
        return targets.by_offsets(text, spans, target, lemma).context()
    if (marked := targets.by_marks(text, lemma)).spans:
        return marked.context()
    if not target and not (lemma and re.search(rf"\b{re.escape(lemma)}\b", text, re.IGNORECASE)):
        raise row.error("no target is marked; write it as [[word]] or <head>word</head>, or give start and end")
    return targets.by_spelling(text, target or lemma).context()


def _in_characters(row: Row, unit: Unit, span: Span) -> Span:
    if converted := unit.in_characters(row.text("context"), span):
        return converted
    raise row.error(f"the other rows' offsets count {unit.name}, but {span[0]} to {span[1]} cannot")


def senses_in(row: Row) -> tuple[str, ...]:
    if not verdicts.is_accepted(row):
        return ()
    listed = row.cells.get("senses")
    if isinstance(listed, str) and listed.strip() in _MISSING:
        raise row.error(f'{quote(listed)} may mean no sense; empty the cell or, if it is a sense, write ["{listed}"]')
    if isinstance(listed, str) and listed.startswith("["):
        with suppress(ValueError, RecursionError):  # pandas writes a list with single quotes
            listed = json.loads(listed if '"' in listed else listed.replace("'", '"'), parse_float=str, parse_int=str)
    if isinstance(listed, list):
        names = [replace(row, cells={"sense": each}).name("sense") for each in listed]
    else:
        names = _SENSE_SEPARATOR.split(row.name("senses"))
    return tuple(dict.fromkeys(name for name in names if name.strip("?")))


def csv_lines(instances: Iterable[InstanceRecord], fields: Collection[str] = ()) -> Iterator[str]:
    """Each of the `fields` gets a column."""
    names = ["lexelt", "id", "split", "senses", "label_source"]
    others = [instance_fields.PREFIX + name for name in fields]
    yield csv_line([*names, "target", "start", "end", "document", "context", "details", *others])
    for i in instances:
        plain = not any(
            _SENSE_SEPARATOR.search(f" {sense} ") or sense.startswith("[") or sense in _MISSING for sense in i.senses
        )
        senses = " or ".join(i.senses) if plain else json.dumps(i.senses, ensure_ascii=False)
        text, (start, end) = i.context.text, i.context.spans[0]
        place = [text[start:end], start, end, i.document, text, details_text(i.context)]
        yield csv_line(
            [i.lexelt, i.id, i.split, senses, i.label_source, *place, *(i.fields.get(n, "") for n in fields)]
        )


def json_lines(instances: Iterable[InstanceRecord]) -> Iterator[str]:
    for i in instances:
        text, spans = i.context.text, i.context.spans
        names = {"lexelt": i.lexelt, "id": i.id, "split": i.split, "senses": i.senses, "document": i.document}
        details = details_of(replace(i.context, spans=spans[:1]))
        place = {"context": text, "spans": spans, "target": text[slice(*spans[0])]}
        optional = {"label_source": i.label_source, "details": details}
        optional |= {instance_fields.PREFIX + name: value for name, value in i.fields.items()}
        yield json_line(names | place | {name: value for name, value in optional.items() if value})


def is_some_table(source: Source) -> bool:
    return source.text.startswith(SHEET_MARK) or source.suffix in _SUFFIXES or is_array(source)


FORMATS = [
    Format("Table of instances", SPLITS, lambda source: _table(source) is not None, _read, 1, fields=FIELDS),
    Format("Table", SPLITS, is_some_table, _read, -1, fields=FIELDS),
]
