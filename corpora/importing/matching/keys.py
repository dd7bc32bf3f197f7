"""Gives instances the senses that key files have for them."""

import re
from pathlib import PurePosixPath

from corpora.formats.answers import Matcher
from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import InputError, counted, first_few, quote
from corpora.formats.parts.names import bare_spelling, key_spelling, loose_spelling
from corpora.formats.records import AnswerLine, InstanceRecord
from corpora.importing.matching.sets import Member, names_another_word, paired

Match = tuple[AnswerLine, InstanceRecord]

# Another split's key agrees with a split's own answers only by chance; its own key, almost always.
_MOST_CONTRADICTIONS = 0.1
_FEWEST_TO_JUDGE = 10


def apply_keys(files: list[ReadFile], instances: list[InstanceRecord]) -> list[str]:
    """Give the instances their senses from the keys among `files`. Returns notes on the lines that were not used."""
    keys = [file for file in files if file.contents.answers]
    answered = {(file.name, i.split) for file in files for i in file.contents.instances if i.senses}
    endings = {_ending(line.instance) for key in keys for line in key.contents.answers}
    splits = {split: _Split(instances, split, endings) for split in ("train", "test")} if keys else {}
    matched = [(key, {name: split.matches(key) for name, split in splits.items()}) for key in keys]
    # A key that only repeats the training answers fits both splits until the test key has been placed.
    matched.sort(key=lambda pair: not _contradicted(pair[1]["train"]))
    notes, keyed = [], set[int]()
    for key, by_split in matched:
        own = _own_matches(key, by_split)
        again = [(line, instance) for line, instance in own if id(instance) in keyed]
        if len(again) >= _FEWEST_TO_JUDGE and _contradicted(again):
            line = next(line for line, instance in again if _differs(line, instance))
            cause = "it often disagrees with another key; if either is a system's answers, give it that role"
            raise InputError(cause, key.name, line.line)
        notes += _apply(key, own)
        keyed.update(id(instance) for _, instance in own)
        answered.update((instance.file, instance.split) for _, instance in own)
    _forget_withheld_answers(instances, answered)
    return notes


def _forget_withheld_answers(instances: list[InstanceRecord], answered: set[tuple[str, str]]) -> None:
    """Keep a split that came without its answers from being read as “not this word”.

    A label source with no sense means that only in a file and split whose other instances are `answered`.
    """
    for instance in instances:
        is_doubtful = instance.file and instance.is_another_word and instance.split != "unlabelled"
        if is_doubtful and (instance.file, instance.split) not in answered:
            instance.label_source = ""


def _ending(name: str) -> str:
    """What an id shares with every id that can match it: all but its set's name, its accents and its case."""
    return loose_spelling(".".join(bare_spelling(name).split(".")[-3:]))


class _Split:
    """Finds a key's instances in one split."""

    def __init__(self, instances: list[InstanceRecord], split: str, endings: set[str]) -> None:
        """`endings` are of the keys' ids. A split with none of them is not indexed, which for SemCor takes seconds."""
        named = [(name, each) for each in instances if each.split == split for name in (each.id, each.other_id) if name]
        if endings.isdisjoint(_ending(name) for name, _ in named):
            named = []
        own = [(Member(instance.lexelt, name, instance.file), instance) for name, instance in named]
        self._members = [member for member, _ in own]
        self._matcher = Matcher((member.lexelt, member.id, instance) for member, instance in own)

    def matches(self, key: ReadFile) -> list[Match]:
        lines = key.contents.answers
        placed = paired(key.name, lines, self._members)
        found = zip(lines, (self._matcher.find(line.lexelt, line.instance) for line in placed), strict=True)
        matches = [(line, instance) for line, instance in found if instance is not None]
        return [] if 2 * _foreign(matches) > len(matches) else matches


def _foreign(matches: list[Match]) -> int:
    """How many lines are for other words, as in the key of another set that has some of the same ids."""
    return sum(not line.lexelt and names_another_word(line, instance.lexelt) for line, instance in matches)


def _differs(line: AnswerLine, instance: InstanceRecord) -> bool:
    return bool(line.senses and instance.senses) and set(line.senses) != set(map(key_spelling, instance.senses))


def _contradicted(matches: list[Match]) -> bool:
    return sum(_differs(*match) for match in matches) > _MOST_CONTRADICTIONS * len(matches)


def _own_matches(key: ReadFile, by_split: dict[str, list[Match]]) -> list[Match]:
    """Where the two splits share ids, the whole key belongs to one of them."""
    train, test = by_split["train"], by_split["test"]
    if not {line.line for line, _ in train} & {line.line for line, _ in test}:
        return train + test

    def fit(split: str) -> tuple[bool, int, bool, bool]:
        matches = by_split[split]
        named = bool(re.search(split, PurePosixPath(key.name).name, re.IGNORECASE))
        return (
            not _contradicted(matches),
            len(matches) - _foreign(matches),
            named,
            not any(i.senses for _, i in matches),
        )

    if fit("train") == fit("test"):
        cause = "its ids are in both the training and the test data; put “train” or “test” in the file's name"
        raise InputError(cause, key.name, train[0][0].line)
    return by_split[max(by_split, key=fit)]


def _apply(key: ReadFile, matches: list[Match]) -> list[str]:
    lines = key.contents.answers
    if lines and not matches:
        cause = f"no line matches a training or test instance; the first is for {quote(lines[0].instance)}"
        if not lines[0].lexelt:
            cause += ". If several files have these ids, name the key after its own"
        raise InputError(cause, key.name, lines[0].line)
    overruled = []
    for line, instance in matches:
        if _differs(line, instance):
            overruled.append(line)
        elif not instance.senses:
            instance.senses = tuple(dict.fromkeys(line.senses))
    used = {line.line for line, _ in matches}
    unmatched = [line for line in lines if line.line not in used]
    reasons = ((unmatched, "matched no instance"), (overruled, "disagreed with an earlier answer, which was kept"))
    return [describe_lines(key.name, found, reason) for found, reason in reasons if found]


def describe_lines(file: str, lines: list[AnswerLine], what: str) -> str:
    """A note that counts some lines of a file, says `what` became of them, and names the first few."""
    examples = first_few([f"line {line.line} ({line.instance[:60]})" for line in lines[:4]], 3)
    return f"{file}: {counted(len(lines), 'line')} {what}: {examples}"
