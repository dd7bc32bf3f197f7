"""Gives instances the fields that came in a file of their own."""

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import InputError, counted, quote
from corpora.formats.records import InstanceRecord


def apply_fields(files: list[ReadFile], instances: list[InstanceRecord]) -> list[str]:
    """An instance keeps the values that it has. Returns notes on the lines that were not used."""
    notes = []
    for file in (file for file in files if file.contents.fields):
        by_id = {(each.lexelt, each.id, each.split): each for each in instances}
        unmatched = []
        for line in file.contents.fields:
            if instance := by_id.get((line.lexelt, line.instance, line.split)):
                instance.fields = line.fields | instance.fields
            else:
                unmatched.append(line)
        if len(unmatched) == len(file.contents.fields):
            first = unmatched[0]
            cause = f"no line matches an instance; the first is for the {first.split} instance {quote(first.instance)}"
            raise InputError(cause, file.name, first.line)
        if unmatched:
            count = counted(len(unmatched), "line")
            notes.append(f"{file.name}: {count} matched no instance. The first is line {unmatched[0].line}.")
    return notes
