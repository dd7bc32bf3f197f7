"""Finds a file's format, reads it in a role, and proposes that role."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath

import corpora.formats
from corpora.formats import sense_list
from corpora.formats.answer_table import first_ids_of_model, has_only_model_answers, model_table, note_on_unread
from corpora.formats.answers import read_answers
from corpora.formats.contract import Format, Layout, ReadFile
from corpora.formats.instance_table import FIELDS as INSTANCE_FIELDS
from corpora.formats.judgement_table import JudgementRecord, read_judgements
from corpora.formats.manifest import stated_roles
from corpora.formats.parts import verdicts
from corpora.formats.parts.companions import PROSE_ROLES, companions
from corpora.formats.parts.errors import InputError, counted, quote
from corpora.formats.parts.names import SPLIT_NAMES
from corpora.formats.parts.remembered_columns import with_remembered
from corpora.formats.parts.tables import InputTable
from corpora.formats.parts.workbook import SHEET_MARK
from corpora.formats.records import SPLITS, Contents
from corpora.formats.source import Source

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_KEY_NAMES = "keys?|gold"
ROLES = {
    "train": "Training data",
    "test": "Test data",
    "unlabelled": "Unlabelled data",
    "text": "Text to find words in",
    "words": "Words to look for",
    "key": "Key",
    "fields": "Instances' fields",
    "sensemap": "Sense map",
    "inventory": "Sense definitions",
    "answers": "A system's answers",
    "judgements": "Annotators' judgements",
    "guidelines": "Guidelines",
    "card": "A release's data card",
    "skip": "Leave out",
}


@dataclass(frozen=True)
class Proposal:
    role: str
    format: str = ""
    summary: str = ""
    problem: str = ""
    preview: str = ""
    """A little of the decoded text, by which a wrong encoding shows."""
    header: list[str] = field(default_factory=list)
    """For a table whose columns can be chosen, their names."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column that each field is read from."""


@cache
def formats() -> list[Format]:
    """Every module's formats, in the order that they are tried."""
    names = [f"corpora.formats.{module.name}" for module in pkgutil.iter_modules(corpora.formats.__path__)]
    found = [format for name in names for format in getattr(importlib.import_module(name), "FORMATS", [])]
    return sorted(found, key=lambda format: -format.priority)


def detect(source: Source) -> Format | None:
    return next((format for format in formats() if format.recognises(source)), None)


def read_file(source: Source, role: str) -> ReadFile:
    """Read a file in the role that the user gave it, and put its instances in their splits."""
    source = _with_own_columns(source, role)
    format = _format_in_role(source, role)
    contents = format.read(source)
    # A file that tells its rows apart says which is which. One that is all of one split is what the user calls it.
    stated = {instance.split for instance in contents.instances}
    own_splits = len(stated) > 1
    if role == "train" and _is_filled_in(contents):
        own_splits = True
        for instance in contents.instances:
            if instance.senses:
                instance.split = "train"
    elif not own_splits and stated - {role, ""}:
        contents.notes.append(f"it says that it is {min(stated)} data, but was read as {role} data, as you chose.")
    for instance in contents.instances:
        if not (own_splits and instance.split):
            instance.split = role
    return ReadFile(source.name, role, format, contents, _doubt(source))


def judgements_in(source: Source) -> Iterable[JudgementRecord]:
    """The judgements of a table of them, or of an annotation tool's export."""
    source = _with_own_columns(source, "judgements")
    tool = next((format for format in formats() if format.judgements and format.recognises(source)), None)
    return tool.judgements(source) if tool and tool.judgements else read_judgements(source)


def choosable_fields(role: str, label: str) -> Collection[str]:
    """The fields whose columns the user may choose, for a file that is in this role and was taken for this format."""
    if role == "inventory":
        return sense_list.FIELDS
    alike = (format.fields for format in formats() if format.label == label and "train" in format.roles)
    return next(alike, None) or INSTANCE_FIELDS


def _with_own_columns(source: Source, role: str) -> Source:
    """One choice of columns may be given for a whole import, and a sense list has other fields than the rest."""
    own = {field: name for field, name in source.columns.items() if field not in sense_list.OWN_FIELDS}
    if role == "inventory":
        own = {field: name for field, name in source.columns.items() if _is_for_sense_list(source, field, name)}
    return source if len(own) == len(source.columns) else replace(source, columns=own)


def _is_for_sense_list(source: Source, field: str, name: str) -> bool:
    """`lexelt` and `pos` are fields of both, and count for a sense list that has the column."""
    if field in sense_list.OWN_FIELDS or field not in sense_list.FIELDS:
        return field in sense_list.OWN_FIELDS
    return not name or InputTable.find(source, {field: ()}, bool) is not None


def _is_filled_in(contents: Contents) -> bool:
    """Whether this is an export of unlabelled instances in which someone has since written senses."""
    is_unlabelled = all(instance.split == "unlabelled" for instance in contents.instances)
    return is_unlabelled and any(instance.senses for instance in contents.instances)


def _doubt(source: Source) -> str:
    if not source.guessed_encoding:
        return ""
    sample = quote(_preview(source).partition("\n")[0], 110)
    return f"{source.name}: its encoding was guessed to be {source.guessed_encoding}, which gives {sample}."


def _format_in_role(source: Source, role: str) -> Format:
    format = detect(source)
    if format and role not in format.roles:
        format = next((other for other in formats() if role in other.roles and other.recognises(source)), format)
    if format is None or (role not in format.roles and (format.priority < 0 or source.suffix == ".txt")):
        # Bare columns are easily mistaken for each other, so the user's word counts, and the reader finds any fault.
        loose = (other for other in formats() if other.priority < 0 and role in other.roles)
        format = next((other for other in loose if _may_be_assumed(other, source)), format)
    if format is None or (format.priority < 0 and role not in format.roles):
        number, line = next((number, line) for number, line in source.lines() if line.strip())
        labels = [other.label for other in formats() if role in other.roles and other.priority >= 0]
        expected = ", ".join(sorted((label for label in labels if "not needed" not in label), key=str.casefold))
        found = f"what looks like a {format.label}" if format else quote(line.strip())
        raise source.error(f"found {found}, but {ROLES[role].lower()} comes as one of: {expected}", number)
    if role not in format.roles:
        uses = " or ".join(ROLES[each].lower() for each in format.roles)
        raise source.error(
            f"this is a {format.label}, which cannot be used as {ROLES[role].lower()}, only as {uses}", 1
        )
    return format


def _may_be_assumed(format: Format, source: Source) -> bool:
    """A file that is no known table is read as one of instances only if the user has named its columns."""
    return format.fields is None or "inventory" in format.roles or bool(source.columns)


def propose_all(
    sources: Sequence[Source],
    role: str = "",
    is_addition: bool = False,
    remembered: Mapping[str, str] | None = None,
    has_ids: Callable[[set[str]], bool] | None = None,
) -> Iterator[Proposal]:
    """A proposal for each file of an import.

    `remembered` are the columns last chosen for the corpus's tables, and `has_ids` says if it has all of some ids.
    """
    stated = {} if role else stated_roles(sources, ROLES)
    has_key = is_addition or any(_named(source, _KEY_NAMES) for source in sources)
    left_out = {} if role in PROSE_ROLES else companions([source.name for source in sources])
    for source in sources:
        if source.name in left_out and source.name not in stated:
            yield Proposal("skip", summary=left_out[source.name])
            continue
        if stated.get(source.name) in ("skip", *PROSE_ROLES):
            yield Proposal(stated[source.name], summary="Part of the release")
            continue
        copy = replace(source)  # a source keeps its decoded text, so a copy is looked at and dropped
        if has_ids and not role and source.name not in stated and _answers_stored_instances(copy, has_ids):
            yield propose(copy, "answers")
            continue
        if remembered and source.name not in stated and role in ("", *SPLITS):
            copy = with_remembered(copy, remembered)
        yield propose(copy, stated.get(source.name, role), has_key)


def propose(source: Source, role: str = "", has_key: bool = False) -> Proposal:
    """What a file holds and, unless it is given, the role that it most likely has, by its content and its name."""
    format, proposal = None, Proposal(role or "skip")
    try:
        proposal = replace(proposal, preview=_preview(source))
        if role in PROSE_ROLES:
            return proposal
        if (role == "answers" and model_table(source)) or (not role and _is_a_model_s(source)):
            proposal = replace(proposal, role="answers", format="Table of answers")
            lines = counted(len(read_answers(source)), "answer")
            return replace(proposal, summary="; ".join([lines, *note_on_unread(source, is_key=False)]))
        if role not in ("", "skip"):
            source = _with_own_columns(source, role)
        format = detect(source) if role in ("", "skip", "answers") else _format_in_role(source, role)
        if format is None:
            return replace(proposal, summary="Not a format that wsdweb reads")
        proposal = replace(proposal, role=role or _role_by_name(source, format, has_key), format=format.label)
        if proposal.role == "answers":
            return replace(proposal, format="SENSEVAL answers")
        if not role:
            source = _with_own_columns(source, proposal.role)
        if layout := _layout(source, format):
            proposal = replace(proposal, header=layout.header, columns=layout.columns | dict(source.columns))
        contents = format.read(source)
    except InputError as error:
        problem = f"Line {error.line}: {error.cause}" if error.line else error.cause
        if not role and format and format.priority < 0:
            proposal = replace(proposal, role="skip")  # only its bare columns suggested the format
        return replace(proposal, problem=problem)
    if not role and format.roles[0] == "train":
        proposal = replace(proposal, role=_split_of(source, contents, "unlabelled" if format.fields else "test"))
    elif not role and any(line.weights for line in contents.answers):
        proposal = replace(proposal, role="answers")
    return replace(proposal, summary=_summary(contents))


def _layout(source: Source, format: Format) -> Layout | None:
    if format.layout or not format.fields:
        return format.layout(source) if format.layout else None
    if (table := InputTable.find(source, format.fields, _wide) or InputTable.likeliest(source)) is None:
        return None
    table = table.whole()
    fields = verdicts.with_verdict(table, format.fields)
    columns = table.columns(fields)
    columns.pop(verdicts.FIELD, None)
    if table.rivals(fields, "senses"):
        del columns["senses"]  # what is proposed would count as the user's choice
    return Layout(list(filter(None, table.header)), columns)


def _is_named_as_key(source: Source) -> bool:
    """A key may have confidences or reasons too, and is then known by its name."""
    return _has_word(PurePosixPath(source.name).name, _KEY_NAMES)


def _is_a_model_s(source: Source) -> bool:
    return not _is_named_as_key(source) and has_only_model_answers(source)


def _answers_stored_instances(source: Source, has_ids: Callable[[set[str]], bool]) -> bool:
    """A model's table may keep its instances' contexts. Taken for instances, its senses would become their gold."""
    ids = first_ids_of_model(source)
    return bool(ids) and not _is_named_as_key(source) and has_ids(ids)


def _wide(fields: Collection[str]) -> bool:
    return len(fields) > 1


def _role_by_name(source: Source, format: Format, has_key: bool) -> str:
    """Answers look like a key. Taken for one they would become gold, so beside a key another must be named so."""
    if format.roles != ("key",):
        return format.roles[0]
    submitted = _named(source, "submissions?|answers?|systems?|predictions?")
    return "answers" if submitted or (has_key and not _named(source, _KEY_NAMES)) else "key"


def _preview(source: Source) -> str:
    """Places with characters beyond ASCII, as only they can be decoded wrongly; else the first lines."""
    text, pieces, position = source.text.removeprefix(SHEET_MARK), list[str](), 0
    while len(pieces) < 4 and (found := _BEYOND_ASCII.search(text, position)):
        start = max(position, found.start() - 40)
        position = found.end() + 60
        pieces.append(text[start:position])
    lines = pieces or [line[:100] for line in text[:2000].split("\n") if line.strip()][:4]
    return "\n".join(" ".join(line.split()) for line in lines)


def _named(source: Source, words: str) -> bool:
    """Whether the file's name, or its folder's, has one of the words."""
    return any(_has_word(name, words) for name in PurePosixPath(source.name).parts[-2:])


def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({words})(set|data)?(?![a-z])", name.lower()))


def _split_of(source: Source, contents: Contents, with_no_labels: str) -> str:
    """Where only some rows state a split, it is that of the others."""
    if _is_filled_in(contents):
        return "train"
    unstated = [instance for instance in contents.instances if not instance.split]
    stated = {instance.split for instance in contents.instances} - {""}
    if (named := split_by_name(source.name)) and not (unstated and named in stated):
        return named
    if len(stated) == 1 and not unstated:
        return stated.pop()
    is_labelled = any(instance.senses or instance.judged_senses for instance in unstated or contents.instances)
    return "train" if is_labelled else with_no_labels


def split_by_name(file: str) -> str:
    """A file's own name counts before its folder's."""
    names = reversed(PurePosixPath(file).parts[-2:])
    return next((split for name in names for split, words in SPLIT_NAMES.items() if _has_word(name, words)), "")


def _summary(contents: Contents) -> str:
    if contents.instances:
        words = len({instance.lexelt for instance in contents.instances})
        labelled = sum(bool(instance.senses) for instance in contents.instances)
        unit = "form" if any(instance.word_from_target for instance in contents.instances) else "word"
        judged = f"; {counted(contents.judgements, 'judgement')}" if contents.judgements else ""
        return (
            f"{counted(len(contents.instances), 'instance')} of {counted(words, unit)}, {labelled:,} labelled{judged}"
        )
    if contents.documents:
        return counted(sum(len(document.text) for document in contents.documents), "character")
    if contents.words:
        return counted(len(contents.words), "word")
    if contents.answers:
        return counted(len(contents.answers), "line")
    if contents.fields:
        return f"The fields of {counted(len(contents.fields), 'instance')}"
    if contents.judgements:
        return counted(contents.judgements, "judgement")
    if contents.senses:
        return counted(len(contents.senses), "sense")
    if listed := sum(len(senses) for wordnet in contents.wordnets for senses in wordnet.senses.values()):
        return counted(listed, "sense")
    if irregular := sum(len(forms) for wordnet in contents.wordnets for forms in wordnet.forms.values()):
        return counted(irregular, "form")
    if contents.sense_numbers:
        return counted(len(contents.sense_numbers), "sense number")
    if contents.sense_map.parents:
        return f"{counted(len(contents.sense_map.parents), 'sense')} with a parent"
    return ""
