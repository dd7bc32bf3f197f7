"""A key or a system's answers as a table: a row for each instance, with its id and its senses."""

from collections import Counter

from corpora.formats import instance_table, judgement_table, sense_list
from corpora.formats.instance_table import as_before_export, lexelt_in, senses_in
from corpora.formats.parts import verdicts
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import key_spelling
from corpora.formats.parts.tables import Fields, InputTable
from corpora.formats.records import AnswerLine
from corpora.formats.source import Source

_FIELDS = {field: instance_table.FIELDS[field] for field in ("lexelt", "pos", "id", "senses")}
_PREDICTION_NAMES = ("prediction", "predictions", "predicted", "pred", "y_pred", "predicted_sense", "predicted_label")
_PREDICTED = _FIELDS | {"senses": _PREDICTION_NAMES}
# Tables of instances, senses and judgements have these columns too, and one of the following.
_OTHERS = {
    "other": (
        *instance_table.FIELDS["context"],
        *instance_table.FIELDS["left"],
        *(name for field in ("definition", "examples", "parent") for name in sense_list.FIELDS[field]),
        *judgement_table.COLUMNS["annotator"],
    )
}


def answer_table(source: Source, fields: Fields = _FIELDS) -> InputTable | None:
    """The source as a table of ids and senses, if it is one.

    Three columns between tabs are left to the SENSEVAL reader, where a line may go on with more senses.
    """
    if (table := InputTable.find(source, fields, lambda found: {"id", "senses"} <= set(found))) is None:
        return None
    columns = table.columns(fields)
    is_plain = table.separator == "\t" and table.header == [columns.get(name) for name in ("lexelt", "id", "senses")]
    return None if is_plain else table


def has_only_answers(source: Source) -> bool:
    table = answer_table(source)
    return table is not None and not table.columns(_OTHERS)


def read_answer_table(source: Source, is_key: bool) -> list[AnswerLine]:
    """The table's rows as answers, or none if it is no such table. It may have both gold and predictions."""
    if not is_key and (table := answer_table(source, _PREDICTED)):
        return _lines(table.whole(), _PREDICTED)
    if (table := answer_table(source)) is None:
        return []
    table = table.whole()
    lines = _lines(table, _FIELDS)
    if not is_key and (other := _rival_answers(table, lines)):
        either = " or ".join(map(quote, (table.columns(_FIELDS)["senses"], other)))
        raise source.error(f"the answers could be in {either}; call their column “prediction”", table.line or 1)
    return lines


def _rival_answers(table: InputTable, lines: list[AnswerLine]) -> str:
    """Another column that may have the answers, where the one that was read may be the gold and would score 100%."""
    others = table.unread(verdicts.with_verdict(table, instance_table.FIELDS))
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
    for row in table.rows(fields):
        if table.separator:
            row = as_before_export(row)
        if not row.name("id"):
            raise row.error("the id is missing")
        word = row.name("lexelt") and lexelt_in(row)
        lexelt, name, *senses = map(key_spelling, (word, row.name("id"), *senses_in(row)))
        lines.append(AnswerLine(lexelt, name, tuple(senses), None, row.line))
    if not lines:
        raise table.source.error("there is no row under the header", table.line)
    return lines
