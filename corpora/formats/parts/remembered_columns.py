"""The columns that were last chosen for a corpus's tables, offered again for its next table."""

from collections.abc import Mapping
from dataclasses import replace

from corpora.formats import sense_list
from corpora.formats.instance_table import FIELDS, suffices
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.tables import InputTable
from corpora.formats.parts.verdicts import with_verdict
from corpora.formats.source import Source


def with_remembered(source: Source, remembered: Mapping[str, str]) -> Source:
    """The source with the remembered choices that fit its header, if they make it a table of instances.

    What the user has chosen for this file comes first.
    """
    offered = {field: name for field, name in remembered.items() if name not in source.columns.values() or not name}
    if not offered:
        return source
    trial = replace(source, columns=offered | dict(source.columns))
    try:
        table = InputTable.find(trial, FIELDS, suffices)
    except InputError:
        return source  # its reader will say what is wrong
    if table is None or table.columns({"definition": sense_list.FIELDS["definition"]}):
        return source
    found = table.columns(FIELDS)
    fitting = {field: name for field, name in offered.items() if field in found or not name}
    return replace(source, columns=fitting | dict(source.columns))


def after_reading(source: Source, remembered: Mapping[str, str]) -> dict[str, str]:
    """What to remember once the source is imported: its choices that the usual names would not have given."""
    source = replace(source, columns={field: name for field, name in source.columns.items() if field in FIELDS})
    table = InputTable.find(source, FIELDS, suffices) if source.columns else None
    if table is None:
        return dict(remembered)
    unaided = replace(table, source=replace(source, columns={}))
    fields = with_verdict(unaided, FIELDS)
    usual = unaided.columns(fields)
    if unaided.rivals(fields, "senses"):
        del usual["senses"]
    overruled = {field for field in source.columns if remembered.get(field) in ("", *table.header)}
    kept = {field: name for field, name in remembered.items() if field not in overruled}
    chosen = {field: name for field, name in source.columns.items() if name != usual.get(field, "")}
    # To leave these unread in the next table too would lose its labels, or train on its test rows.
    return kept | {field: name for field, name in chosen.items() if name or field not in ("senses", "split")}
