"""Keeps apart data sets that reuse each other's ids, as every all-words set starts at `d000.s000.t000`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.contract import ReadFile
from corpora.formats.parts.instance_fields import SET
from corpora.formats.parts.names import is_all_words_id, key_spelling, loose_spelling, split_lexelt
from corpora.formats.records import AnswerLine, InstanceRecord

_BARE_DOCUMENT = re.compile(r"d\d+")
_DOCUMENT_OF_SET = re.compile(r"(.{1,100})\.d\d+")


class Member(NamedTuple):
    """An instance of some set."""

    lexelt: str
    id: str
    file: str = ""


def _set_and_id(name: str) -> tuple[str, str]:
    """The two parts of `semeval2007.d000.s000.t000`. Any other id names no set."""
    parts = name.rsplit(".", 3)
    return (parts[0], ".".join(parts[1:])) if len(parts) == 4 and is_all_words_id(name) else ("", name)


def name_sets(files: list[ReadFile], stored: list[InstanceRecord]) -> list[str]:
    """Put each all-words set's name before its documents' ids and, where a split would repeat them, its instances'."""
    unnamed = [file for file in files if _is_unnamed_set(file)]
    if not unnamed:
        return []
    named = stored + [i for file in files if not _is_unnamed_set(file) for i in file.contents.instances]
    known = {_content(instance): instance for instance in named}
    taken = {instance.document.rpartition(".")[0] for instance in named}
    users = defaultdict(set)
    for instance in named + [i for file in unnamed for i in file.contents.instances]:
        users[instance.split, instance.id].add(_content(instance))
    notes = []
    for file in unnamed:
        instances = file.contents.instances
        if earlier := next((known[_content(i)] for i in instances if _content(i) in known), None):
            name, prefix = earlier.document.rpartition(".")[0], _set_and_id(earlier.id)[0]
        else:
            name = _free_name(file.name, taken)
            prefix = name if any(len(users[i.split, i.id]) > 1 for i in instances) else ""
        for instance in instances:
            if name:
                instance.document = f"{name}.{instance.document}"
            if prefix:
                instance.id = f"{prefix}.{instance.id}"
            known.setdefault(_content(instance), instance)
        taken.add(name)
        if prefix:
            notes.append(f"{file.name}: another set has the same ids, so these start with “{prefix}.”.")
    return notes


def record_sets(file: ReadFile) -> None:
    """Give all-words instances the field `set`: the name before their document's id, or else their file's."""
    for instance in file.contents.instances:
        named = _DOCUMENT_OF_SET.fullmatch(instance.document)
        if named and (file.format.restarts_ids or is_all_words_id(instance.id)):
            instance.fields.setdefault(SET, named[1])
        elif file.format.restarts_ids:
            instance.fields.setdefault(SET, _free_name(file.name, set()))


def _is_unnamed_set(file: ReadFile) -> bool:
    instances = file.contents.instances
    return file.format.restarts_ids and all(_BARE_DOCUMENT.fullmatch(instance.document) for instance in instances)


def _content(instance: InstanceRecord) -> tuple[str, str, str]:
    return instance.lexelt, _set_and_id(instance.id)[1], instance.context.text


def _free_name(file: str, taken: set[str]) -> str:
    stem = key_spelling(PurePosixPath(file).name.partition(".")[0])[:100] or "set"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def names_another_word(line: AnswerLine, lexelt: str) -> bool:
    """Whether the line has WordNet sense keys, and none is of this word."""
    lemmas = {loose_spelling(sense.partition("%")[0]) for sense in line.senses if "%" in sense}
    return bool(lemmas) and loose_spelling(split_lexelt(lexelt)[0]) not in lemmas


def paired(file: str, lines: Sequence[AnswerLine], members: Iterable[Member]) -> list[AnswerLine]:
    """The lines of a key or of answers that name no words, each with the word and id that it has in the file's set.

    That set has all of their ids. Among several, their sense keys decide, then the files' names, then the sizes.
    Lines that fit no one set stay as they are.
    """
    if any(line.lexelt for line in lines):
        return list(lines)
    sets: dict[str, dict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        prefix, bare = _set_and_id(key_spelling(member.id))
        sets[prefix or member.file][bare].append(member)
    known = [line for line in lines if any(line.instance in own for own in sets.values())]

    def fit(name: str) -> tuple[int, int, bool]:
        agreeing = sum(bool(_agreeing(line, sets[name][line.instance])) for line in known)
        return agreeing, len(_name_parts(name) & _name_parts(file)), len(sets[name]) == len(known)

    fits = {name: fit(name) for name, own in sets.items() if all(line.instance in own for line in known)}
    best = [name for name in fits if fits[name] == max(fits.values())]
    if len(best) != 1:
        return list(lines)
    return [_for_member(line, sets[best[0]].get(line.instance, [])) for line in lines]


def _agreeing(line: AnswerLine, members: list[Member]) -> list[Member]:
    return [member for member in members if not names_another_word(line, member.lexelt)]


def _for_member(line: AnswerLine, members: list[Member]) -> AnswerLine:
    meant = _agreeing(line, members) if len(members) > 1 else members
    return replace(line, lexelt=meant[0].lexelt, instance=meant[0].id) if len(meant) == 1 else line


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
