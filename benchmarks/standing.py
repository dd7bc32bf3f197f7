"""What a run says of every instance of a corpus, as the arrays that queues and campaigns are ordered by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks.words import KeyedWord
from corpora.text.arrays import Bools, Floats, Ints
from ensemble.evaluation.ranking import doubt
from ensemble.learning.config import CONSENSUS
from ensemble.learning.output import Answers
from ensemble.learning.word import gold_matrix


@dataclass(frozen=True)
class Standing:
    """Instances go word after word."""

    choices: Ints
    confidence: Floats
    margin: Floats
    right: Bools
    """Whether the consensus agrees with the official label, in training or in the key."""

    @classmethod
    def of(
        cls, words: Sequence[KeyedWord], answers: Mapping[str, Mapping[str, Answers]], members: Sequence[str]
    ) -> Self:
        choices, tops, right = [], [], []
        for word in words:
            own, final = answers[word.name], answers[word.name][CONSENSUS]
            official = gold_matrix([a or b for a, b in zip(word.gold, word.key, strict=True)], word.senses)
            top = np.sort(np.pad(final.distribution, ((0, 0), (1, 0))), axis=1)[:, -2:]
            choices.append([own[name].best for name in members])
            tops.append(np.where(final.best[:, None] >= 0, top, np.nan))
            right.append(official[np.arange(len(official)), final.best] & (final.best >= 0))
        second, first = np.vstack(tops).T
        return cls(np.hstack(choices), first, first - second, np.concatenate(right))

    def doubt(self, measure: str) -> Floats:
        return doubt(self.choices, self.confidence, self.margin, measure)


def having(words: Sequence[KeyedWord], field: str) -> Bools:
    """The instances with `gold`, which are those for training, or with a `key`."""
    return np.array([bool(senses) for word in words for senses in getattr(word, field)])
