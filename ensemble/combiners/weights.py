"""Estimators of the members' weights (Florian and Yarowsky, section 5.2)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import isqrt
from typing import ClassVar, Self

import numpy as np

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
    by_level: ClassVar[bool] = True
    """It is fitted for each word and part of speech too, rather than only over everything."""
    reads_inventory: ClassVar[bool] = False
    """Its combiner may choose a listed sense that no member offers, so it has work where they all agree."""

    def for_members(self, members: tuple[str, ...]) -> Self:
        """The estimator for these members, if it matters which they are."""
        return self

    @abstractmethod
    def tally(self, held_out: HeldOut) -> Floats:
        """Rows that can be stacked with other words' rows."""

    @abstractmethod
    def solve(self, tally: Floats) -> Floats:
        """The weights: as a rule (K,), non-negative and adding up to 1, and uniform where the tally says nothing."""

    def by_member(self, weights: Floats) -> Floats:
        """(K,) what a report shows of the weights."""
        return weights

    def reported(self, weights: Floats) -> dict[str, Floats]:
        """A report's rows, by the number of labels that each is for. As a rule there is one, for any number."""
        return {"": self.by_member(weights)}


class LeastSquares(Estimator):
    """Minimises Σ_d |gold(d) - Σ_k λ_k P_k(· | d)|² (equation 3), which is λᵀEλ for the Gram matrix E of the errors."""

    def tally(self, held_out: HeldOut) -> Floats:
        errors = held_out.panel.probabilities - normalised(held_out.gold.astype(float))
        return np.asarray(np.einsum("jms,kms->jk", errors, errors).reshape(1, -1))

    def solve(self, tally: Floats) -> Floats:
        size = isqrt(tally.shape[1])
        gram = tally.sum(axis=0).reshape(size, size)
        # The tiny ridge makes the answer unique, so that members which always agree share their weight.
        return least_on_simplex(gram / (np.trace(gram) or 1) + 1e-9 * np.eye(size))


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
        if (tally == tally[:, :1]).all():  # nothing tells the members apart
            return weights
        shares = tally / len(tally)
        for _ in range(self.steps):
            weights *= (1 / tally.dot(weights)).dot(shares)
        return weights


class Performance(Estimator):
    """λ_k in proportion to P(member k is right) (equation 4)."""

    def tally(self, held_out: HeldOut) -> Floats:
        return np.asarray((held_out.panel.votes * held_out.gold).sum(axis=(1, 2))[None])

    def solve(self, tally: Floats) -> Floats:
        right = tally.sum(axis=0)
        return normalised(right if right.any() else np.ones_like(right))


def least_on_simplex(gram: Floats) -> Floats:
    """The λ ≥ 0 with Σλ = 1 that minimises λᵀEλ, by Lawson and Hanson's active sets.

    Written out because importing `scipy.optimize` would cost each worker more than all of a run's solving.
    """
    weights, free = np.full(len(gram), 1 / len(gram)), np.ones(len(gram), bool)
    for _ in range(10 * len(gram)):
        target = np.zeros(len(gram))
        target[free] = normalised(np.linalg.solve(gram[np.ix_(free, free)], np.ones(free.sum())))
        if (target < 0).any():
            # Go as far as the first weight that reaches zero, and hold it there.
            reach = np.divide(weights, weights - target, out=np.full(len(gram), np.inf), where=target < 0)
            weights = np.maximum(weights + reach.min() * (target - weights), 0)
            free[reach.argmin()] = False
            continue
        weights = target
        slopes = np.where(free, 0, gram @ weights - weights @ gram @ weights)
        if slopes.min() > -1e-12:
            break
        free[slopes.argmin()] = True
    return normalised(weights)


MSE = LeastSquares("mse", "MSE")
EM = ExpectationMaximisation("em", "EM", floor=1e-6, of_votes=False)
EM_OF_VOTES = ExpectationMaximisation("em_votes", "EM of votes", floor=0.01, of_votes=True)
PERFORMANCE = Performance("performance", "Performance")
