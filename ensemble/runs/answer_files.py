"""Imports other systems' answer files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from corpora.formats.answers import Matcher, read_answers
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.limits import MAX_NAME_LENGTH, MAX_SENSES_PER_WORD
from corpora.formats.parts.names import key_spelling
from corpora.formats.records import SPLITS, AnswerLine
from corpora.formats.source import Source
from corpora.gold.revisions import lock
from corpora.importing.matching.keys import describe_lines
from corpora.importing.matching.sets import Member, paired
from corpora.models import SHARED_SENSES, Corpus, Instance, Sense, Upload
from ensemble.evaluation.scorer import answer_weights
from ensemble.models import System
from ensemble.predictions import blocks
from ensemble.predictions.blocks import KEY, Predictions, answer_records
from ensemble.runs.combining import vote_if_untrained
from jobs.kinds import Assignment

Place = tuple[int, int, str]
"""An instance's key, its lexelt's key and its split."""
# Of the overlap between a file's ids and a split's.
_WHOLE, _PLAINLY_WORSE = 0.98, 0.1


@dataclass(frozen=True)
class AnswerFile:
    name: str
    lines: dict[Place, AnswerLine]
    coverage: dict[str, dict[str, int]]
    notes: list[str]


def system_name(file: str) -> str:
    """`svm.train.txt` and `svm.test.txt.gz` are both the system `svm`."""
    name = re.sub(r"(\.(txt|key|ans|answers|out))?(\.gz)?$", "", PurePosixPath(file).name, count=1, flags=re.IGNORECASE)
    return (re.sub(r"[._-](train|test|unlabelled)$", "", name, flags=re.IGNORECASE) or "answers")[:150].replace(
        "@", "-"
    )


def import_answers(upload: Upload, sources: list[Source], task: Assignment) -> Callable[[], list[str]]:
    corpus = upload.corpus
    assert corpus
    reader, read = _Reader(corpus), []
    for number, source in enumerate(sources):
        task.report(0.7 * number / len(sources), f"Reading {source.name}")
        read.append(reader.read(source))
    task.report(0.7, "Storing")

    def store() -> list[str]:
        lock(corpus.pk)  # another import may be adding the same senses or systems
        senses = _sense_keys(corpus, read)
        notes = [note for file in read for note in _store(corpus, file, senses)]
        vote_if_untrained(corpus, upload.owner)
        return notes

    return store


class _Reader:
    def __init__(self, corpus: Corpus) -> None:
        found = Instance.objects.filter(lexelt__corpus=corpus).values_list(
            "lexelt__name", "name", "id", "lexelt", "split"
        )
        self._places = {split: [(row[0], row[1], row[2:]) for row in found if row[4] == split] for split in SPLITS}
        # As in the official scorer, an id with other accents is another id.
        self._matchers = {split: Matcher(places, exact_ids=True) for split, places in self._places.items()}
        known = Sense.objects.filter(lexelt__corpus=corpus).exclude(origin=Sense.Origin.OUTSIDE)
        self._senses = {(lexelt, key_spelling(name)) for lexelt, name in known.values_list("lexelt", "name")}
        self._corpus = corpus

    def read(self, source: Source) -> AnswerFile:
        lines = read_answers(source)
        matches = self._match(source, lines)
        if not matches:
            cause = f"no line is for an instance of {self._corpus.name}; is this file for another corpus?"
            raise source.error(cause, lines[0].line if lines else 1)
        first: dict[Place, AnswerLine] = {}
        for place, line in matches:
            if len(line.senses) > MAX_SENSES_PER_WORD or any(len(sense) > MAX_NAME_LENGTH for sense in line.senses):
                raise source.error("the line has too many senses, or one with too long a name", line.line)
            first.setdefault(place, line)
        outside = [line for place, line in first.items() if not all(self._knows(place, s) for s in line.senses)]
        if self._senses and outside and not any(self._knows(p, s) for p, line in first.items() for s in line.senses):
            cause = f"none of its senses, such as {quote(outside[0].senses[0])}, is in the corpus; is it for another?"
            raise source.error(cause, outside[0].line)
        matched, used = {line.line for _, line in matches}, {line.line for line in first.values()}
        repeated = [line for line in lines if line.line in matched and line.line not in used]
        self._refuse_two_splits(source, repeated, len(lines))
        remarks = (
            ([line for line in lines if line.line not in matched], "for unknown instances, ignored"),
            (repeated, "repeated, ignored"),
            (outside, "with senses outside the inventory"),
        )
        notes = [describe_lines(source.name, found, what) for found, what in remarks if found]
        coverage = {}
        for split in {split for _, _, split in first}:
            missing = [name for _, name, place in self._places[split] if not (place in first and first[place].senses)]
            coverage[split] = {"answered": len(self._places[split]) - len(missing), "missing": len(missing)}
            if missing:
                notes.append(f"{source.name}: no answer for {len(missing):,} {split} instances, such as {missing[0]}")
        return AnswerFile(source.name, {place: line for place, line in first.items() if line.senses}, coverage, notes)

    def _refuse_two_splits(self, source: Source, repeated: list[AnswerLine], size: int) -> None:
        """Where splits share ids, a file that answers both would have one's answers scored as the other's."""
        ambiguous = [line for line in repeated if self._count_splits(line) > 1]
        if len(ambiguous) > size / 10:
            cause = "it repeats ids that two splits share; send each split's answers apart, as NAME.train and NAME.test"
            raise source.error(cause, ambiguous[0].line)

    def _count_splits(self, line: AnswerLine) -> int:
        return sum(matcher.find(line.lexelt, line.instance) is not None for matcher in self._matchers.values())

    def _knows(self, place: Place, sense: str) -> bool:
        return sense in SHARED_SENSES or (place[1], sense) in self._senses

    def _in_split(self, split: str, source: Source, lines: list[AnswerLine]) -> list[tuple[Place, AnswerLine]]:
        placed = paired(source.name, lines, (Member(lexelt, name) for lexelt, name, _ in self._places[split]))
        places = (self._matchers[split].find(line.lexelt, line.instance) for line in placed)
        return [(place, line) for place, line in zip(places, lines, strict=True) if place]

    def _match(self, source: Source, lines: list[AnswerLine]) -> list[tuple[Place, AnswerLine]]:
        """Where splits share ids, a file is for one: the one it names, else the one it fits best, else the test."""
        by_split = {split: self._in_split(split, source, lines) for split in SPLITS}
        everywhere = sorted((match for matches in by_split.values() for match in matches), key=lambda m: m[1].line)
        if len({line.line for _, line in everywhere}) == len(everywhere):
            return everywhere
        name = PurePosixPath(source.name).name.lower()

        def fit(split: str) -> tuple[bool, float, bool]:
            count = len(by_split[split])
            overlap = count / (len(lines) + len(self._places[split]) - count)
            return bool(count and re.search(rf"(?<![a-z]){split}", name)), overlap, split == "test"

        chosen, fittest = max(by_split, key=fit), max(by_split, key=lambda split: fit(split)[1:])
        if fit(fittest)[1] >= _WHOLE > fit(chosen)[1] + _PLAINLY_WORSE:
            cause = f"its name says {chosen}, but its lines are those of the {fittest} instances; rename it"
            raise source.error(cause, lines[0].line)
        return by_split[chosen]


def _sense_keys(corpus: Corpus, read: list[AnswerFile]) -> dict[tuple[int, str], int]:
    """By lexelt and key spelling. Senses that only these files have are added, marked as outside the inventory."""
    stored = Sense.objects.filter(lexelt__corpus=corpus).values_list("lexelt", "name", "id")
    keys = {(lexelt, key_spelling(name)): key for lexelt, name, key in stored}
    new: dict[int, dict[str, None]] = defaultdict(dict)
    for file in read:
        for (_, lexelt, _), line in file.lines.items():
            new[lexelt] |= {sense: None for sense in line.senses if (lexelt, sense) not in keys}
            if len(new[lexelt]) > MAX_SENSES_PER_WORD:
                raise InputError(f"a word has over {MAX_SENSES_PER_WORD:,} unknown senses", file.name, line.line)
    added = Sense.objects.bulk_create(
        Sense(lexelt_id=lexelt, name=name, origin=Sense.Origin.OUTSIDE, position=MAX_SENSES_PER_WORD)
        for lexelt, names in new.items()
        for name in names
    )
    return keys | {(sense.lexelt_id, sense.name): sense.pk for sense in added}


def _store(corpus: Corpus, file: AnswerFile, senses: dict[tuple[int, str], int]) -> list[str]:
    name = system_name(file.name)
    details = {"label": name, "role": System.Role.UPLOADED, "has_distribution": False}
    system, _ = corpus.systems.get_or_create(run=None, name=name, defaults=details)
    rows = [block for predictions in _predictions(file, senses) for block in predictions.blocks(system)]
    if answered := sorted(file.coverage.keys() & system.coverage.keys()):
        if {row.answers for row in rows} <= {bytes(data) for data in system.blocks.values_list("answers", flat=True)}:
            return [f"{file.name}: these answers were already there."]
        cause = f"the system {quote(name)} already has other {answered[0]} answers; rename the file, or delete those"
        raise InputError(cause, file.name)
    blocks.store(rows)
    system.coverage |= file.coverage
    system.has_distribution |= any(len(line.senses) > 1 and line.weights for line in file.lines.values())
    system.save()
    return file.notes


def _predictions(file: AnswerFile, sense_keys: dict[tuple[int, str], int]) -> Iterator[Predictions]:
    """Apart by split, so that another file can add another split to the system."""
    groups: dict[tuple[int, str], list[tuple[int, AnswerLine]]] = defaultdict(list)
    for (instance, lexelt, split), line in sorted(file.lines.items()):
        groups[lexelt, split].append((instance, line))
    for (lexelt, _), lines in groups.items():
        column_of: dict[str, int] = {}
        entries = []
        for row, (_, line) in enumerate(lines):
            weights: dict[int, float] = defaultdict(float)
            for sense, weight in zip(line.senses, answer_weights(line.senses, line.weights), strict=True):
                weights[column_of.setdefault(sense, len(column_of))] += weight
            entries += [(row, column, weights[column]) for column in sorted(weights, key=lambda c: -weights[c])]
        rows, columns, values = map(np.array, zip(*entries, strict=True))
        instances = np.array([instance for instance, _ in lines], KEY)
        senses = np.array([sense_keys[lexelt, sense] for sense in column_of], KEY)
        distribution = np.zeros((len(instances), len(senses)))
        distribution[rows, columns] = values
        answers = answer_records(instances, senses, distribution, rows, columns, values)
        yield Predictions(lexelt, instances, senses, distribution, answers)
