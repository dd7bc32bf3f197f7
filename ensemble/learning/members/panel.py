"""A run's members, fitted and asked together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from corpora.text.arrays import Floats
from ensemble.learning.config import BASELINE, DEFINITIONS, Config
from ensemble.learning.dataset import Dataset, Targets
from ensemble.learning.members.base import Member
from ensemble.learning.members.definitions import Definitions
from ensemble.learning.members.first_sense import FirstSense, MostFrequent
from ensemble.learning.members.lesk import Lesk
from ensemble.learning.members.per_word import PerWord

AT_ONCE = 512
"""The most targets of one word that are scored together, which bounds the size of a classifier's tables."""

_NOT_CLASSIFIERS: dict[str, type[Member]] = {BASELINE: MostFrequent, "lesk": Lesk, "first_sense": FirstSense}


class Members:
    """The K systems of `Config.panel`."""

    def __init__(self, config: Config) -> None:
        self.members = [_member(name, config) for name in config.panel]

    def fit(self, labelled: Dataset) -> Self:
        for member in self.members:
            member.fit(labelled)
        return self

    def scores(self, targets: Targets, senses: Mapping[str, Sequence[str]]) -> dict[str, Floats]:
        """By word, (K, m, S) log probabilities with `senses` as columns; all minus infinity for an abstention."""
        scores: dict[str, Floats] = {
            name: np.full((len(self.members), len(word), len(senses[name])), -np.inf, np.float32)
            for name, word in targets.items()
        }
        for rows, part in _in_parts(targets):
            for index, member in enumerate(self.members):
                for name, answer in member.predict_proba(part).items():
                    scores[name][index, rows][:, _columns(answer.senses, senses[name])] = answer.scores
        return scores


def _member(name: str, config: Config) -> Member:
    if name == DEFINITIONS:
        return Definitions(config)
    return _NOT_CLASSIFIERS[name]() if name in _NOT_CLASSIFIERS else PerWord(name, config)


def _in_parts(targets: Targets) -> Iterator[tuple[slice, Targets]]:
    for start in range(0, max(map(len, targets.values()), default=0), AT_ONCE):
        rows = slice(start, start + AT_ONCE)
        yield rows, {name: word.take(rows) for name, word in targets.items() if len(word) > start}


def _columns(some: Sequence[str], senses: Sequence[str]) -> slice | list[int]:
    if some == senses[: len(some)]:
        return slice(len(some))
    column_of = {sense: column for column, sense in enumerate(senses)}
    return [column_of[sense] for sense in some]
