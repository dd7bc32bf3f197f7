"""How predictions are stored: as blocks of arrays.

A row for each prediction would be a quarter of a million rows for one run on SENSEVAL-2 English, and every analysis
would read them back into arrays. So a row holds the arrays of one system for up to BLOCK_SIZE instances of one word.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from corpora.bulk import insert_rows
from corpora.text.arrays import Ints
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.output import Answers
from ensemble.models import PredictionBlock, System

BLOCK_SIZE = 1000
_BYTES_AT_ONCE = 1 << 20
_COLUMNS = ("system_id", "lexelt_id", "first", "last", "answers", "instances", "senses", "distribution")
KEY = np.dtype("<i8")
FOLD = np.dtype("i1")
PROBABILITY = np.dtype("<f4")
ANSWER = np.dtype([("instance", KEY), ("sense", KEY), ("weight", "<f8"), ("confidence", "<f8"), ("margin", "<f8")])
"""What is scored: no record for an abstention, and several, the best first, where an answer file spreads its weight."""

Keys = NDArray[np.int64]


@dataclass(frozen=True)
class Predictions:
    """One system's distributions and answers for instances of one word."""

    lexelt: int
    instances: Keys
    """Ascending."""
    senses: Keys
    distribution: NDArray[np.floating[Any]]
    """(instances, senses)"""
    answers: NDArray[np.void]

    @classmethod
    def from_block(cls, block: PredictionBlock) -> "Predictions":
        instances, senses = np.frombuffer(block.instances, KEY), np.frombuffer(block.senses, KEY)
        distribution = np.frombuffer(block.distribution, PROBABILITY).reshape(len(instances), len(senses))
        return cls(block.lexelt_id, instances, senses, distribution, np.frombuffer(block.answers, ANSWER))

    def blocks(self, system: System) -> Iterator[PredictionBlock]:
        for start in range(0, len(self.instances), BLOCK_SIZE):
            instances = self.instances[start : start + BLOCK_SIZE]
            yield PredictionBlock(
                system=system,
                lexelt_id=self.lexelt,
                first=int(instances[0]),
                last=int(instances[-1]),
                answers=self.answers_between(instances[0], instances[-1]).tobytes(),
                instances=instances.astype(KEY).tobytes(),
                senses=self.senses.astype(KEY).tobytes(),
                distribution=self.distribution[start : start + BLOCK_SIZE].astype(PROBABILITY).tobytes(),
            )

    def answers_between(self, first: int, last: int) -> NDArray[np.void]:
        start, end = np.searchsorted(self.answers["instance"], [first, last + 1])
        return self.answers[start:end]

    def distribution_of(self, instance: int) -> dict[int, float]:
        """The senses with any probability, by key; none if the system abstained."""
        if not len(self.answers_between(instance, instance)):
            return {}
        row = self.distribution[np.searchsorted(self.instances, instance)]
        return {sense: p for sense, p in zip(self.senses.tolist(), significant(row).tolist(), strict=True) if p}


def significant(probabilities: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """Rounded to the six digits that survive being stored."""
    values = probabilities.astype(float)
    scale = 10.0 ** (5 - np.floor(np.log10(np.where(values > 0, values, 1))))
    return np.asarray(np.rint(values * scale) / scale)


def answer_records(
    instances: Keys, senses: Keys, distribution: NDArray[Any], rows: Ints, columns: Ints, weights: NDArray[Any] | float
) -> NDArray[np.void]:
    answers = np.zeros(len(rows), ANSWER)
    if len(rows):
        # A column of zeros gives a lone sense its runner-up.
        top = np.sort(np.column_stack([np.zeros(len(distribution)), distribution]), axis=1)[:, -2:]
        answers["instance"], answers["sense"], answers["weight"] = instances[rows], senses[columns], weights
        # Rounded, so that three votes of five meet a threshold of 0.6.
        answers["confidence"] = distribution[rows, columns].astype(float).round(6)
        answers["margin"] = (top[rows, 1] - top[rows, 0]).astype(float).round(6)
    return answers


class BlockWriter:
    """Gathers many systems' predictions for many words, and stores them with little work for each."""

    def __init__(self) -> None:
        self._rows: list[tuple[int | bytes, ...]] = []

    def add(self, lexelt: int, instances: Keys, senses: Keys, answers: Mapping[int, Answers]) -> None:
        """Add a word's answers, given by system key, with `senses` as their columns."""
        sense_bytes = senses.astype(KEY).tobytes()
        for start in range(0, len(instances), BLOCK_SIZE):
            part = slice(start, start + BLOCK_SIZE)
            keys = instances[part].astype(KEY)
            # The systems are stacked as if they were one with many more instances.
            distribution = np.concatenate([each.distribution[part] for each in answers.values()])
            best = np.concatenate([each.best[part] for each in answers.values()])
            rows = np.flatnonzero(best >= 0)
            records = answer_records(np.tile(keys, len(answers)), senses, distribution, rows, best[rows], 1.0)
            ends = np.searchsorted(rows, np.arange(len(answers) + 1) * len(keys)).tolist()
            stored = distribution.astype(PROBABILITY).reshape(len(answers), len(keys), len(senses))
            first, last, key_bytes = int(keys[0]), int(keys[-1]), keys.tobytes()
            for place, system in enumerate(answers):
                own = records[ends[place] : ends[place + 1]].tobytes()
                self._rows.append((system, lexelt, first, last, own, key_bytes, sense_bytes, stored[place].tobytes()))

    def store(self) -> None:
        insert_rows(PredictionBlock, _COLUMNS, self._rows)


def folds_by_instance(instances: bytes | memoryview, folds: bytes | memoryview) -> dict[int, int]:
    """Reads a `TrainedWord`'s two columns: the fold of each instance that was trained on, by its key."""
    pairs = zip(np.frombuffer(instances, KEY).tolist(), np.frombuffer(folds, FOLD).tolist(), strict=True)
    return {key: fold for key, fold in pairs if fold != NO_FOLD}


def store(blocks: Iterable[PredictionBlock]) -> None:
    insert_rows(PredictionBlock, _COLUMNS, map(attrgetter(*_COLUMNS), blocks))


def read(blocks: QuerySet[PredictionBlock]) -> Iterator[tuple[int, Predictions]]:
    """Each block's system and content, in the corpus's order."""
    for block in blocks.order_by("lexelt", "first"):
        yield block.system_id, Predictions.from_block(block)


class Cells(NamedTuple):
    """Probabilities that a system gave, with the keys of each one's instance and sense."""

    instances: Keys
    senses: Keys
    probabilities: NDArray[np.float64]


def cells(systems: Iterable[int]) -> Iterator[tuple[int, Cells]]:
    """Some systems' probabilities above zero, in parts. For many small words it is far faster than `read`."""
    stored = PredictionBlock.objects.filter(system__in=systems).order_by("system_id")
    rows = stored.values_list("system", "instances", "senses", "distribution").iterator()
    for system, own in groupby(rows, key=itemgetter(0)):
        waiting, size = [], 0
        for _, instances, senses, distribution in own:
            waiting.append((instances, senses, distribution))
            size += len(distribution)
            if size >= _BYTES_AT_ONCE:
                yield system, _cells(waiting)
                waiting, size = [], 0
        if waiting:
            yield system, _cells(waiting)


def _cells(stored: list[tuple[Any, Any, Any]]) -> Cells:
    instances, senses, distributions = zip(*stored, strict=True)
    heights = np.array([*map(len, instances)]) // KEY.itemsize
    widths = np.array([*map(len, senses)]) // KEY.itemsize
    # For each instance: how many senses it has, and where those and its probabilities start in the joined arrays.
    lengths = np.repeat(widths, heights)
    first_sense = np.repeat(np.cumsum(widths) - widths, heights)
    first_cell = np.cumsum(lengths) - lengths
    probabilities = np.frombuffer(b"".join(distributions), PROBABILITY)
    places = np.flatnonzero(probabilities)
    owners = np.repeat(np.arange(len(lengths)), lengths)[places]
    return Cells(
        np.frombuffer(b"".join(instances), KEY)[owners],
        np.frombuffer(b"".join(senses), KEY)[first_sense[owners] + places - first_cell[owners]],
        probabilities[places].astype(float),
    )
