"""Tables from annotation tools such as Prodigy, whose `answer` says whether a row's senses were accepted."""

from corpora.formats.parts.tables import Fields, InputTable, Row

FIELD = "verdict"
_ACCEPTING = {"accept", "accepted"}
_VERDICTS = _ACCEPTING | {"reject", "rejected", "ignore", "ignored", "skip", "skipped"}
_CHOSEN_OPTIONS = "accept"
"""Prodigy's column for the options that were ticked."""


def with_verdict(table: InputTable, fields: Fields) -> Fields:
    """The fields to read the table by: a column that holds only verdicts is `FIELD`, and is not the senses."""
    if "senses" not in fields:
        return fields
    for name in (*fields["senses"], FIELD):
        verdict = {FIELD: (name,)}
        if table.columns(verdict) and _has_only_verdicts(table, verdict):
            others = (other for other in fields["senses"] if other != name)
            return {**fields, "senses": (*others, _CHOSEN_OPTIONS), **verdict}
    return fields


def _has_only_verdicts(table: InputTable, verdict: Fields) -> bool:
    has_one = False
    for written in filter(None, map(_verdict, table.rows(verdict))):
        if written not in _VERDICTS:
            return False
        has_one = True
    return has_one


def _verdict(row: Row) -> str:
    return str(row.cells.get(FIELD) or "").strip().lower()


def has_verdict(row: Row) -> bool:
    return _verdict(row) in _VERDICTS


def require_senses(table: InputTable, fields: Fields) -> None:
    """Refuse a table that has verdicts, and no column that says what they are on."""
    columns = table.columns(fields)
    if FIELD in columns and "senses" not in columns and "senses" not in table.source.columns:
        cause = f"“{columns[FIELD]}” holds verdicts and not senses; choose the senses' column (--columns senses=NAME)"
        raise table.source.error(cause, table.line or 1)


def is_accepted(row: Row) -> bool:
    """Whether the row's senses are labels. They are in a table that has no verdicts."""
    return FIELD not in row.cells or _verdict(row) in _ACCEPTING
