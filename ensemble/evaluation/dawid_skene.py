"""Dawid and Skene (1979): the true senses and each judge's reliability, from nothing but their answers.

Every word has its own senses, so a judge has a confusion matrix for each. A word's few instances cannot fill one, so
each row has a Dirichlet prior around the judge's accuracy over all the words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from ensemble.evaluation.agreement import NO_ANSWER

Floats = NDArray[np.float64]

PRIOR_STRENGTH = 10.0
"""The prior of a row counts as this many answers."""
_ROUNDS = 100
_TOLERANCE = 1e-4
_TINY = 1e-12


@dataclass(frozen=True)
class Truth:
    senses: list[Floats]
    """By word, (instances, senses): the probability of each. All zeros where nobody answered."""
    reliability: Floats
    """(judges,) the expected share of a judge's answers that are right; NaN for one who gave none."""


def dawid_skene(
    words: Sequence[NDArray[np.int64]], strength: float = PRIOR_STRENGTH, tolerance: float = _TOLERANCE
) -> Truth:
    """EM, started from the vote. Each word is (judges, instances) of senses numbered from 0, or NO_ANSWER."""
    models = [_Word(chosen) for chosen in words]
    answers = sum(model.answers for model in models)
    for _ in range(_ROUNDS):
        accuracy = (sum(model.right() for model in models) + 1) / (answers + 2)
        if max(model.improve(np.asarray(accuracy), strength) for model in models) < tolerance:
            break
    reliability = sum(model.right() for model in models) / np.where(answers, answers, np.nan)
    return Truth([model.truth for model in models], reliability)


class _Word:
    def __init__(self, chosen: NDArray[np.int64]) -> None:
        self._judges, self._size = len(chosen), int(chosen.max(initial=0)) + 1
        judges, instances = np.nonzero(chosen != NO_ANSWER)
        senses = chosen[judges, instances]
        self.answers = np.bincount(judges, minlength=self._judges)
        shape = (self._judges * self._size, chosen.shape[1])
        self._said = scipy.sparse.csr_array((np.ones(len(senses)), (judges * self._size + senses, instances)), shape)
        self._said_of = self._said.T.tocsr()
        votes = np.zeros((chosen.shape[1], self._size))
        np.add.at(votes, (instances, senses), 1)
        self._answered = votes.any(axis=1, keepdims=True)
        self._take(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1))

    def _take(self, truth: Floats) -> None:
        self.truth = truth
        self._counts: Floats = (self._said @ truth).reshape(self._judges, self._size, self._size)  # judge, said, true

    def right(self) -> Floats:
        return np.asarray(np.trace(self._counts, axis1=1, axis2=2))

    def improve(self, accuracy: Floats, strength: float) -> float:
        """One round of EM. Returns the largest change in a probability."""
        right, size = accuracy[:, None, None], self._size
        counts = self._counts + strength * np.where(np.eye(size), right, (1 - right) / max(size - 1, 1)) + _TINY
        confusion = np.log(counts / counts.sum(axis=1, keepdims=True)).reshape(-1, size)
        frequency = np.log(self.truth.sum(axis=0) + strength / size + _TINY)
        before = self.truth
        self._take(scipy.special.softmax(self._said_of @ confusion + frequency, axis=1) * self._answered)
        return float(np.abs(self.truth - before).max(initial=0))
