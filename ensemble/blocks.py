"""Predictions as stored.

A row for each prediction would be a quarter of a million rows for one run on SENSEVAL-2 English, and every analysis
would read them back into arrays. So a row holds the arrays of one system for up to BLOCK_SIZE instances of one word.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from ensemble.models import PredictionBlock, System

BLOCK_SIZE = 1000
KEY = np.dtype("<i8")
PROBABILITY = np.dtype("<f4")
ANSWER = np.dtype([("instance", KEY), ("sense", KEY), ("weight", "<f8"), ("confidence", "<f8"), ("margin", "<f8")])
"""What is scored: no record for an abstention, and several, the best first, where an answer file spreads its weight."""

Keys = NDArray[np.int64]


@dataclass(frozen=True)
class Predictions:
    lexelt: int
    instances: Keys
    """Ascending."""
    senses: Keys
    distribution: NDArray[np.floating[Any]]
    """(instances, senses)"""
    answers: NDArray[np.void]

    @classmethod
    def choosing(
        cls, lexelt: int, instances: Keys, senses: Keys, distribution: NDArray[Any], best: NDArray[Any]
    ) -> "Predictions":
        """From a system that picks one column, or -1, for each instance."""
        rows = np.flatnonzero(best >= 0)
        answers = answer_records(instances, senses, distribution, rows, best[rows], 1.0)
        return cls(lexelt, instances, senses, distribution, answers)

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
        return {sense: float(f"{p:.6g}") for sense, p in zip(self.senses.tolist(), row.tolist(), strict=True) if p}


def answer_records(
    instances: Keys, senses: Keys, distribution: NDArray[Any], rows: Keys, columns: Keys, weights: NDArray[Any] | float
) -> NDArray[np.void]:
    answers = np.zeros(len(rows), ANSWER)
    if len(rows):
        top = np.sort(np.pad(distribution, ((0, 0), (1, 0))), axis=1)[:, -2:]
        answers["instance"], answers["sense"], answers["weight"] = instances[rows], senses[columns], weights
        # Rounded, so that three votes of five meet a threshold of 0.6.
        answers["confidence"] = distribution[rows, columns].astype(float).round(6)
        answers["margin"] = (top[rows, 1] - top[rows, 0]).astype(float).round(6)
    return answers


def store(blocks: Iterable[PredictionBlock]) -> None:
    PredictionBlock.objects.bulk_create(blocks, batch_size=200)


def read(blocks: QuerySet[PredictionBlock]) -> Iterator[tuple[int, Predictions]]:
    """Each block's system and content, in the corpus's order."""
    for block in blocks.order_by("lexelt", "first"):
        yield block.system_id, Predictions.from_block(block)
