"""Finds a file's format, reads it in a role, and proposes that role."""

import importlib
import pkgutil
import re
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

import corpora.formats
from corpora.formats.contract import Format, ReadFile
from corpora.formats.errors import InputError, quote
from corpora.formats.records import SPLITS, Contents
from corpora.formats.source import Source

ROLES = {
    "train": "Training data",
    "test": "Test data",
    "unlabelled": "Unlabelled data",
    "key": "Key",
    "sensemap": "Sense map",
    "inventory": "Sense definitions",
    "answers": "A system's answers",
    "skip": "Leave out",
}


@dataclass(frozen=True)
class Proposal:
    role: str
    format: str = ""
    summary: str = ""
    problem: str = ""


@cache
def formats() -> list[Format]:
    names = [f"corpora.formats.{module.name}" for module in pkgutil.iter_modules(corpora.formats.__path__)]
    found = [format for name in names for format in getattr(importlib.import_module(name), "FORMATS", [])]
    return sorted(found, key=lambda format: -format.priority)


def detect(source: Source) -> Format | None:
    return next((format for format in formats() if format.recognises(source)), None)


def read_file(source: Source, role: str) -> ReadFile:
    format = detect(source)
    if format is None or (format.priority < 0 and role not in format.roles):
        # Bare columns are easily mistaken for each other, so the user's word counts, and the reader finds any fault.
        format = next((other for other in formats() if other.priority < 0 and role in other.roles), format)
    if format is None:
        number, line = next((number, line) for number, line in source.lines() if line.strip())
        expected = " or ".join(other.label for other in formats() if role in other.roles)
        raise source.error(f"expected a {expected}, found {quote(line.strip())}", number)
    if role not in format.roles:
        raise source.error(f"this is a {format.label}, which cannot be used as {ROLES[role].lower()}", 1)
    contents = format.read(source)
    for instance in contents.instances:
        instance.split = role
    return ReadFile(source.name, role, format, contents)


def propose(source: Source) -> Proposal:
    """The role that a file most likely has, from its content and then its name."""
    format = None
    try:
        if (format := detect(source)) is None:
            return Proposal("skip", summary="Not a format that wsdweb reads")
        if format.roles == ("key",) and _named(source, "submissions?|answers?|systems?|predictions?"):
            return Proposal("answers", "SENSEVAL answers")
        contents = format.read(source)
    except InputError as error:
        problem = f"Line {error.line}: {error.cause}" if error.line else error.cause
        return Proposal(format.roles[0] if format else "skip", format.label if format else "", problem=problem)
    role = _split_of(source, contents) if format.roles == SPLITS else format.roles[0]
    if any(line.weights for line in contents.answers):
        role = "answers"
    return Proposal(role, format.label, _summary(contents))


def _named(source: Source, words: str) -> bool:
    """Whether the file's name, or its folder's, has one of the words."""
    path = PurePosixPath(source.name.lower())
    return bool(re.search(rf"(?<![a-z])({words})(?![a-z])", f"{path.parent.name}/{path.name}"))


def _split_of(source: Source, contents: Contents) -> str:
    for split, words in (("unlabelled", "unlabell?ed"), ("train", "train(ing)?|dev"), ("test", "test|eval(uation)?")):
        if _named(source, words):
            return split
    return "train" if any(instance.senses for instance in contents.instances) else "test"


def _summary(contents: Contents) -> str:
    if contents.instances:
        words = len({instance.lexelt for instance in contents.instances})
        labelled = sum(bool(instance.senses) for instance in contents.instances)
        return f"{len(contents.instances):,} instances of {words:,} word{'s' * (words != 1)}, {labelled:,} labelled"
    if contents.answers:
        return f"{len(contents.answers):,} lines"
    if contents.senses:
        return f"{len(contents.senses):,} senses"
    return f"{len(contents.sense_map.parents):,} senses with a parent"
