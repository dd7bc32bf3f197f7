"""A key or a system's answers as a table: a row for each instance, with its id and its senses."""

from corpora.formats import instance_table, judgement_table, sense_list
from corpora.formats.errors import quote
from corpora.formats.instance_table import as_before_export, senses_in
from corpora.formats.names import key_spelling
from corpora.formats.records import AnswerLine
from corpora.formats.source import Source
from corpora.formats.tables import Table

_FIELDS = {field: instance_table.FIELDS[field] for field in ("lexelt", "id", "senses")}
# Tables of instances, senses and judgements have these columns too, and one of the following.
_OTHERS = {
    "other": (
        *instance_table.FIELDS["context"],
        *instance_table.FIELDS["left"],
        *(name for field in ("definition", "examples", "parent") for name in sense_list.FIELDS[field]),
        *judgement_table.COLUMNS["annotator"],
    )
}


def answer_table(source: Source) -> Table | None:
    """Three columns between tabs are left to the SENSEVAL reader, where a line may go on with more senses."""
    table = Table.find(source, _FIELDS, lambda found: {"id", "senses"} <= set(found))
    if table is None or table.columns(_OTHERS):
        return None
    is_plain = table.separator == "\t" and len(table.header) == 3 and [*table.columns(_FIELDS).values()] == table.header
    return None if is_plain else table


def read_answer_table(table: Table) -> list[AnswerLine]:
    table, lines = table.whole(), []
    if rivals := table.rivals(_FIELDS, "senses"):
        raise table.source.error(f"the senses could be in {' or '.join(map(quote, rivals))}; keep one", table.line or 1)
    for row in table.rows(_FIELDS):
        row = as_before_export(row) if table.separator else row
        if not row.name("id"):
            raise row.error("the id is missing")
        lexelt, name, *senses = map(key_spelling, (row.name("lexelt"), row.name("id"), *senses_in(row)))
        lines.append(AnswerLine(lexelt, name, tuple(senses), None, row.line))
    if not lines:
        raise table.source.error("there is no row under the header", table.line)
    return lines
