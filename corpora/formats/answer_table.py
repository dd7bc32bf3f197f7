"""A key or a system's answers as a table: a row for each instance, with its id and its senses."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from corpora.formats import instance_table, judgement_table, sense_list
from corpora.formats.instance_table import as_before_export, lexelt_in, senses_in
from corpora.formats.parts import model_columns, verdicts
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.names import key_spelling, split_named
from corpora.formats.parts.tables import Fields, InputTable, Row
from corpora.formats.records import AnswerLine
from corpora.formats.source import Source

_FIELDS = {field: instance_table.FIELDS[field] for field in ("lexelt", "pos", "id", "senses")}
_PREDICTION_NAMES = ("prediction", "predictions", "predicted", "pred", "y_pred", "predicted_sense", "predicted_label")
_OF_A_SYSTEM = {"split": ("split",), **model_columns.FIELDS, **model_columns.INNER}
_ANSWERED = _FIELDS | _OF_A_SYSTEM
_PREDICTED = _ANSWERED | {"senses": _PREDICTION_NAMES}
_SENSE_BESIDE_GOLD = _ANSWERED | {"senses": ("sense",)}
_GOLD = {"gold": ("gold", "gold_sense", "gold_label")}
_SIGNS_OF_A_MODEL = {"prediction": _PREDICTION_NAMES, **model_columns.FIELDS}
# Label Studio's tasks have their `predictions` beside people's annotations.
_ANNOTATOR = {"annotator": (*judgement_table.COLUMNS["annotator"], "annotations", "completions")}
# Tables of instances, senses and judgements have these columns too, and one of the following.
_OTHERS = {
    "other": (
        *instance_table.FIELDS["context"],
        *instance_table.FIELDS["left"],
        *(name for field in ("definition", "examples", "parent") for name in sense_list.FIELDS[field]),
        *judgement_table.COLUMNS["annotator"],
    )
}


def _suffices(found: Collection[str]) -> bool:
    return "id" in found and ("senses" in found or "distribution" in found)


def answer_table(source: Source, fields: Fields = _FIELDS) -> InputTable | None:
    """The source as a table of ids and senses, if it is one.

    Three columns between tabs are left to the SENSEVAL reader, where a line may go on with more senses.
    """
    if (table := InputTable.find(source, fields, _suffices)) is None:
        return None
    columns = table.columns(fields)
    is_plain = table.separator == "\t" and table.header == [columns.get(name) for name in ("lexelt", "id", "senses")]
    return None if is_plain else table


def has_only_answers(source: Source) -> bool:
    table = answer_table(source)
    return table is not None and not table.columns(_OTHERS)


def model_table(source: Source) -> InputTable | None:
    """The source as a table that only a model would write: one with predictions, probabilities or rationales."""
    table = answer_table(source, _PREDICTED) or answer_table(source, _ANSWERED)
    return table if table and table.columns(_SIGNS_OF_A_MODEL) and not table.columns(_ANNOTATOR) else None


def has_only_model_answers(source: Source) -> bool:
    table = model_table(source)
    return table is not None and not table.columns(_OTHERS)


def first_ids_of_model(source: Source) -> set[str]:
    """The ids in the first rows of a model's table; none if it is no such table, or cannot be read."""
    try:
        table = model_table(source)
        return {row.name("id") for row in islice(table.rows({"id": _FIELDS["id"]}), 100)} if table else set()
    except InputError:
        return set()


def _layout(source: Source, is_key: bool) -> tuple[InputTable, Fields] | None:
    """The table, and the fields to read it by. It may have both gold and predictions."""
    if is_key:
        table = answer_table(source)
        return (table.whole(), _FIELDS) if table else None
    if (table := answer_table(source, _PREDICTED) or answer_table(source, _ANSWERED)) is None:
        return None
    table = table.whole()
    if "senses" in table.columns(_PREDICTED):
        return table, _PREDICTED
    if table.columns(_GOLD) and table.columns(model_columns.FIELDS) and _suffices(table.columns(_SENSE_BESIDE_GOLD)):
        return table, _SENSE_BESIDE_GOLD
    return table, _ANSWERED


def read_answer_table(source: Source, is_key: bool) -> list[AnswerLine]:
    """The table's rows as answers, or none if it is no such table."""
    if (layout := _layout(source, is_key)) is None:
        return []
    table, fields = layout
    lines = _lines(table, fields)
    if fields is _ANSWERED and "senses" in table.columns(fields) and (other := _rival_answers(table, lines)):
        either = " or ".join(map(quote, (table.columns(fields)["senses"], other)))
        raise source.error(f"the answers could be in {either}; call their column “prediction”", table.line or 1)
    return lines


def note_on_unread(source: Source, is_key: bool) -> list[str]:
    """Names the columns that `read_answer_table` leaves."""
    if (layout := _layout(source, is_key)) is None:
        return []
    table, fields = layout
    return table.note_on_unread(verdicts.with_verdict(table, fields))


def _rival_answers(table: InputTable, lines: list[AnswerLine]) -> str:
    """Another column that may have the answers, where the one that was read may be the gold and would score 100%."""
    others = table.unread(verdicts.with_verdict(table, instance_table.FIELDS | model_columns.FIELDS))
    if not others or "gold" in table.columns(_FIELDS)["senses"].lower():
        return next(iter(others), "")
    senses = {sense for line in lines for sense in line.senses}
    cells = (cell for row in table.rows(others) for cell in row.cells.items())
    counts = Counter(name for name, cell in cells if key_spelling(str(cell).strip()) in senses)
    return next((name for name, count in counts.items() if count > len(lines) / 2), "")


def _lines(table: InputTable, fields: Fields) -> list[AnswerLine]:
    fields = verdicts.with_verdict(table, fields)
    verdicts.require_senses(table, fields)
    if rivals := table.rivals(fields, "senses"):
        raise table.source.error(f"the senses could be in {' or '.join(map(quote, rivals))}; keep one", table.line or 1)
    lines = []
    has_senses = "senses" in table.columns(fields)
    for row in table.rows(fields):
        if table.separator:
            row = as_before_export(row)
        if not row.name("id"):
            raise row.error("the id is missing")
        word = row.name("lexelt") and lexelt_in(row)
        lexelt, name, *senses = map(key_spelling, (word, row.name("id"), *senses_in(row)))
        line = AnswerLine(lexelt, name, tuple(senses), None, row.line)
        lines.append(_with_model_columns(line, row, has_senses) if "confidence" in fields else line)
    if not lines:
        raise table.source.error("there is no row under the header", table.line)
    return lines


def _with_model_columns(line: AnswerLine, row: Row, has_senses: bool) -> AnswerLine:
    """A table with no column of senses answers with the likeliest. In one that has it, an empty cell abstains."""
    distribution = model_columns.distribution_in(row)
    if distribution and not has_senses:
        line = replace(line, senses=(max(distribution, key=distribution.__getitem__),))
    return replace(
        line,
        split=split_named(row.name("split")) or "",
        confidence=model_columns.confidence_in(row),
        distribution=distribution or None,
        rationale=model_columns.rationale_in(row),
        inner=model_columns.inner_in(row) or None,
    )
