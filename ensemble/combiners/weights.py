"""Estimators of the members' weights (Florian and Yarowsky, section 5.2)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import isqrt

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.combiners.panel import HeldOut, normalised

LEVELS = {
    "interpolated": "The mean of the three levels",
    "word": "For each word",
    "pos": "For each part of speech",
    "all": "Over everything",
}


@dataclass(frozen=True)
class Estimator(ABC):
    """Works in two steps, so that weights over many words need only a small tally from each."""

    name: str
    label: str

    @abstractmethod
    def tally(self, held_out: HeldOut) -> Floats:
        """Rows that can be stacked with other words' rows."""

    @abstractmethod
    def solve(self, tally: Floats) -> Floats:
        """(K,) weights, non-negative and adding up to 1. Uniform where the tally says nothing."""


class LeastSquares(Estimator):
    """Minimises Σ_d |gold(d) - Σ_k λ_k P_k(· | d)|² (equation 3), which is λᵀEλ for the Gram matrix E of the errors."""

    def tally(self, held_out: HeldOut) -> Floats:
        errors = held_out.panel.probabilities - normalised(held_out.gold.astype(float))
        return np.asarray(np.einsum("jms,kms->jk", errors, errors).reshape(1, -1))

    def solve(self, tally: Floats) -> Floats:
        size = isqrt(tally.shape[1])
        gram = tally.sum(axis=0).reshape(size, size)
        # The tiny ridge makes the answer unique, so that members which always agree share their weight.
        factor = np.linalg.cholesky(gram / (np.trace(gram) or 1) + 1e-9 * np.eye(size)).T
        # Over u ≥ 0, uᵀEu + (Σu - 1)² is least at a multiple of the best λ.
        weights, _ = scipy.optimize.nnls(np.vstack([factor, np.ones(size)]), np.append(np.zeros(size), 1))
        return normalised(weights)


@dataclass(frozen=True)
class ExpectationMaximisation(Estimator):
    """Maximises Σ_d log Σ_k λ_k P_k(gold | d), with each probability at least `floor`."""

    floor: float
    of_votes: bool
    steps: int = 60

    def tally(self, held_out: HeldOut) -> Floats:
        says = held_out.panel.votes if self.of_votes else held_out.panel.probabilities
        return np.asarray(np.maximum((says * held_out.gold).sum(axis=2).T, self.floor))

    def solve(self, tally: Floats) -> Floats:
        weights = np.full(tally.shape[1], 1 / tally.shape[1])
        for _ in range(self.steps if len(tally) else 0):
            weights *= (1 / (tally @ weights)) @ tally / len(tally)
        return weights


class Performance(Estimator):
    """λ_k in proportion to P(member k is right) (equation 4)."""

    def tally(self, held_out: HeldOut) -> Floats:
        return np.asarray((held_out.panel.votes * held_out.gold).sum(axis=(1, 2))[None])

    def solve(self, tally: Floats) -> Floats:
        right = tally.sum(axis=0)
        return normalised(right if right.any() else np.ones_like(right))


MSE = LeastSquares("mse", "MSE")
EM = ExpectationMaximisation("em", "EM", floor=1e-6, of_votes=False)
EM_OF_VOTES = ExpectationMaximisation("em_votes", "EM of votes", floor=0.01, of_votes=True)
PERFORMANCE = Performance("performance", "Performance")
