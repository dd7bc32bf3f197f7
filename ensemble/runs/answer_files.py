"""Imports other systems' answer files."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError

from corpora.formats.answer_table import answer_table, model_table, note_on_unread
from corpora.formats.answers import Matcher, read_answers
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.limits import MAX_NAME_LENGTH, MAX_SENSES_PER_WORD
from corpora.formats.parts.names import NearMisses, key_spelling
from corpora.formats.records import SPLITS, AnswerLine
from corpora.formats.source import Source
from corpora.gold.revisions import lock
from corpora.importing.matching.keys import describe_lines
from corpora.importing.matching.sets import Member, paired
from corpora.models import SHARED_SENSES, Corpus, Instance, Sense, Upload
from ensemble.evaluation.folds import FOLDS
from ensemble.evaluation.scorer import answer_weights
from ensemble.models import System
from ensemble.predictions.given import GivenAnswer, are_stored, store_answers
from ensemble.predictions.inner import InnerAnswer, store_inner
from ensemble.runs.combining import vote_if_untrained
from ensemble.runs.launching import delete_uploaded
from jobs.kinds import Assignment

Place = tuple[int, int, str]
"""An instance's key, its lexelt's key and its split."""
# Of the overlap between a file's ids and a split's.
_WHOLE, _PLAINLY_WORSE = 0.98, 0.1
_SUFFIX = re.compile(r"(\.(txt|key|ans|answers|out|csv|tsv|jsonl|ndjson|xlsx))?(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class AnswerFile:
    name: str
    lines: dict[Place, AnswerLine]
    coverage: dict[str, dict[str, int]]
    notes: list[str]


def system_name(file: str) -> str:
    """`svm.train.txt` and `svm.test.txt.gz` are both the system `svm`."""
    name = _SUFFIX.sub("", PurePosixPath(file).name, count=1)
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
        if upload.replace:
            _delete_replaced(corpus, read)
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

    @cached_property
    def _ids(self) -> NearMisses:
        return NearMisses(key_spelling(name) for places in self._places.values() for _, name, _ in places)

    @cached_property
    def _labels(self) -> dict[int, NearMisses]:
        by_word = defaultdict(list)
        for lexelt, name in self._senses:
            by_word[lexelt].append(name)
        return {lexelt: NearMisses([*names, *SHARED_SENSES]) for lexelt, names in by_word.items()}

    def _with_listed_senses(self, place: Place, line: AnswerLine) -> AnswerLine:
        if (labels := self._labels.get(place[1])) is None:
            return line

        def respelt(distribution: dict[str, float]) -> dict[str, float]:
            merged: dict[str, float] = defaultdict(float)
            for sense, probability in distribution.items():
                merged[labels.meant_by(sense)] += probability
            return dict(merged)

        return replace(
            line,
            senses=tuple(map(labels.meant_by, line.senses)),
            distribution=line.distribution and respelt(line.distribution),
            inner=line.inner and {fold: respelt(own) for fold, own in line.inner.items()},
        )

    def read(self, source: Source) -> AnswerFile:
        lines = read_answers(source)
        # A spreadsheet may have changed a table's ids and senses. An answer file goes by the official rules.
        is_table = bool(answer_table(source) or model_table(source))
        if is_table:
            lines = [replace(line, instance=self._ids.meant_by(line.instance)) for line in lines]
        matches = self._match(source, lines)
        if is_table:
            matches = [(place, self._with_listed_senses(place, line)) for place, line in matches]
        if not matches:
            cause = f"no line is for an instance of {self._corpus.name}; is this file for another corpus?"
            raise source.error(cause, lines[0].line if lines else 1)
        first: dict[Place, AnswerLine] = {}
        for place, line in matches:
            named = _senses_named(line)
            if len(named) > MAX_SENSES_PER_WORD or any(len(sense) > MAX_NAME_LENGTH for sense in named):
                raise source.error("the line has too many senses, or one with too long a name", line.line)
            first.setdefault(place, line)
        known = {place: [self._knows(place, sense) for sense in _senses_named(line)] for place, line in first.items()}
        outside = [line for place, line in first.items() if not all(known[place])]
        if self._senses and outside and not any(map(any, known.values())):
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
        notes += [f"{source.name}: {note}" for note in note_on_unread(source, is_key=False)]
        coverage = {}
        for split in {split for _, _, split in first}:
            missing = [name for _, name, place in self._places[split] if not (place in first and first[place].senses)]
            coverage[split] = {"answered": len(self._places[split]) - len(missing), "missing": len(missing)}
            if missing:
                notes.append(f"{source.name}: no answer for {len(missing):,} {split} instances, such as {missing[0]}")
        said = {place: line for place, line in first.items() if line.senses or line.rationale or line.inner}
        return AnswerFile(source.name, said, coverage, notes)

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
        # A row that states its split is for that one, if it has the id.
        placed = {line.line for place, line in everywhere if place[2] == line.split}
        everywhere = [(place, line) for place, line in everywhere if place[2] == line.split or line.line not in placed]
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


def _delete_replaced(corpus: Corpus, read: list[AnswerFile]) -> None:
    """In the transaction that stores the new answers, so that a failure loses nothing."""
    for file in read:
        if old := corpus.systems.filter(run=None, name=system_name(file.name)).first():
            try:
                delete_uploaded(old)
            except ValidationError as error:
                raise InputError(f"{quote(old.name)} cannot be replaced. {error.message}", file.name) from error


def _senses_named(line: AnswerLine) -> list[str]:
    """Those of its answer and of its distribution; none for an abstention."""
    return [*dict.fromkeys([*line.senses, *(line.distribution or ())])] if line.senses else []


def _sense_keys(corpus: Corpus, read: list[AnswerFile]) -> dict[tuple[int, str], int]:
    """By lexelt and key spelling. Senses that only these files have are added, marked as outside the inventory."""
    stored = Sense.objects.filter(lexelt__corpus=corpus).values_list("lexelt", "name", "id")
    keys = {(lexelt, key_spelling(name)): key for lexelt, name, key in stored}
    new: dict[int, dict[str, None]] = defaultdict(dict)
    for file in read:
        for (_, lexelt, _), line in file.lines.items():
            new[lexelt] |= {sense: None for sense in _senses_named(line) if (lexelt, sense) not in keys}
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
    answers = [_answer(place, line, senses) for place, line in file.lines.items()]
    if answered := sorted(file.coverage.keys() & system.coverage.keys()):
        if are_stored(system, answers):
            return [f"{file.name}: these answers were already there."]
        cause = f"the system {quote(name)} already has other {answered[0]} answers; rename the file, or delete those"
        raise InputError(cause, file.name)
    store_answers(system, answers)
    pairs = zip(answers, file.lines.values(), strict=True)
    store_inner(system, (_inner_answer(answer, line.inner, senses) for answer, line in pairs if line.inner))
    system.coverage |= file.coverage
    system.has_distribution |= any(map(_has_distribution, file.lines.values()))
    system.save()
    return file.notes


def _has_distribution(line: AnswerLine) -> bool:
    return bool(line.distribution or (len(line.senses) > 1 and line.weights))


def _answer(place: Place, line: AnswerLine, sense_keys: dict[tuple[int, str], int]) -> GivenAnswer:
    instance, lexelt, _ = place
    if not line.senses:
        return GivenAnswer(instance, lexelt, rationale=line.rationale)
    weights: dict[int, float] = defaultdict(float)
    for sense, weight in zip(line.senses, answer_weights(line.senses, line.weights), strict=True):
        weights[sense_keys[lexelt, sense]] += weight
    distribution = {sense_keys[lexelt, sense]: p for sense, p in (line.distribution or {}).items()}
    return GivenAnswer(instance, lexelt, weights, distribution, line.confidence, line.rationale)


def _inner_answer(
    answer: GivenAnswer, inner: dict[int, dict[str, float]], sense_keys: dict[tuple[int, str], int]
) -> InnerAnswer:
    """A sense that no ordinary answer names can never be chosen, and is left out."""
    [own_fold] = set(range(FOLDS)) - inner.keys()
    distributions = [answer.probabilities] * FOLDS
    for fold, distribution in inner.items():
        keyed = ((sense_keys.get((answer.lexelt, sense)), p) for sense, p in distribution.items())
        distributions[fold] = {key: p for key, p in keyed if key}
    return InnerAnswer(answer.instance, answer.lexelt, own_fold, distributions)
