"""Scores of a system's distributions against the judges'.

Cross-entropy and the Brier score are proper: a system does best by giving the judges' very distribution.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ensemble.evaluation.calibration import PROBABILITY_FLOOR


class SoftScore(NamedTuple):
    """Means over the instances that both have a distribution for. NaN where there are none."""

    instances: int
    cross_entropy: float
    """-Σ q log2 p, in bits, with p raised to at least PROBABILITY_FLOOR. At best it is the judges' entropy."""
    brier: float
    """Σ (p - q)², from 0 to 2."""
    agreement: float
    """q of the system's answer."""


@dataclass(frozen=True)
class Distributions:
    """Sparse ones, as cells. Cells of the same instance and sense add up."""

    instances: NDArray[np.int64]
    senses: NDArray[np.int64]
    probabilities: NDArray[np.float64]

    def matrix(self, shape: tuple[int, int]) -> "scipy.sparse.csr_array":
        return scipy.sparse.csr_array((self.probabilities, (self.instances, self.senses)), shape)


def soft_score(system: Distributions, answers: Distributions, judges: Distributions) -> SoftScore:
    """`answers` gives 1 to the sense that the system chose, for each instance that it answered."""
    every = (system, answers, judges)
    height = max(int(each.instances.max(initial=0)) for each in every) + 1
    width = max(int(each.senses.max(initial=0)) for each in every) + 1
    shared = np.intersect1d(answers.instances, judges.instances)
    if not len(shared):
        return SoftScore(0, np.nan, np.nan, np.nan)
    p, chosen, q = (each.matrix((height, width))[shared] for each in every)
    # The floor's cost is charged everywhere and what p saves of it is given back, so that p stays sparse.
    saved = p.copy()
    saved.data = np.log2(np.maximum(saved.data / PROBABILITY_FLOOR, 1))
    cross_entropy = -np.log2(PROBABILITY_FLOOR) * q.sum() - (q * saved).sum()
    totals = (cross_entropy, ((p - q) ** 2).sum(), (q * chosen).sum())
    return SoftScore(len(shared), *(float(total / len(shared)) for total in totals))
