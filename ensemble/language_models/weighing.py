"""Weighs a language model's answers against the ensemble's.

With p the ensemble's distribution and q the model's, the consensus is a log-linear pool:

    P(s) ∝ exp(a · log(p(s) + ε) + b · q(s) + c · log(q(s) + δ) / log(1 / δ))

Both of the model's terms span 1, so b + c is what a sure answer adds to its sense's log odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.combiners.panel import normalised
from ensemble.evaluation.folds import NO_FOLD

ENSEMBLE_FLOOR = 0.01
MODEL_FLOOR = 0.001
FULL_TRUST = (0.6, 0.9, 0.9)
"""a, b and c without labels, for a model that never seems to answer at random. Fitted to ESC on semeval2007."""
NO_TRUST = (1.0, 0.0, 0.0)
_STIFFNESS = np.array([4.0, 0.5, 0.5])
"""How firmly a, b and c are held to their values without labels."""
_BENEFIT_OF_THE_DOUBT = 3
"""Imagined answers that were not random, which decide where the ensemble knows too little to tell."""


@dataclass(frozen=True)
class Case:
    """An instance that the model answered. Its arrays are (S,), over the senses that either side had to choose from."""

    ensemble: Floats
    """Zeros where the ensemble abstained."""
    model: Floats
    gold: Bools
    """All false unless the weights may be learnt from it."""
    fold: int = NO_FOLD


class Weights(NamedTuple):
    ensemble: float
    probability: float
    log_probability: float

    @property
    def model(self) -> float:
        return self.probability + self.log_probability


def pool_all(cases: Sequence[Case]) -> tuple[list[Floats], Weights]:
    """Each case's consensus, and the weights for those outside training. A fold's weights never see its labels."""
    start = without_labels(cases)
    labelled = [case for case in cases if case.gold.any()]
    weights = {
        fold: fit([case for case in labelled if fold == NO_FOLD or case.fold != fold], start)
        for fold in {NO_FOLD, *(case.fold for case in cases)}
    }
    return [pool(case, weights[case.fold]) for case in cases], weights[NO_FOLD]


def pool(case: Case, weights: Weights) -> Floats:
    scores = _traits(case) @ np.array(weights)
    if not case.ensemble.any():
        scores += 1e-6 * case.model  # the only answer there is stands, even with no weight
    return normalised(np.exp(scores - scores.max()))


def without_labels(cases: Sequence[Case]) -> Weights:
    """Trust the model as far as its answers look better than chance by the ensemble's own probabilities.

    If a share r of its answers are right and the rest random, an answer s has likelihood r · p(s) + (1 - r) / S.
    """
    lifts = np.array([len(case.model) * case.ensemble @ case.model for case in cases if case.ensemble.any()])
    shares = np.linspace(0.001, 0.999, 200)
    likelihoods = [np.log1p(share * (lifts - 1)).sum() + _BENEFIT_OF_THE_DOUBT * np.log(share) for share in shares]
    trust = float(shares[np.argmax(likelihoods)])
    return Weights(*(trust * full + (1 - trust) * none for full, none in zip(FULL_TRUST, NO_TRUST, strict=True)))


def fit(cases: Sequence[Case], start: Weights) -> Weights:
    """The weights, none below 0, that make the gold likeliest while staying near `start`."""
    from scipy.optimize import minimize

    if not cases:
        return start
    traits = np.concatenate([_traits(case) for case in cases])
    gold = np.concatenate([case.gold for case in cases])
    sizes = np.array([len(case.gold) for case in cases])
    firsts = np.cumsum(sizes) - sizes

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        scores = traits @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(sizes))
        probabilities = odds / np.add.reduceat(odds, firsts).repeat(sizes)
        earned = np.add.reduceat(probabilities * gold, firsts)
        drift = weights - np.array(start)
        loss = -np.log(earned).sum() + _STIFFNESS @ drift**2 / 2
        slope = traits.T @ (probabilities - probabilities * gold / earned.repeat(sizes)) + _STIFFNESS * drift
        return float(loss), slope

    found = minimize(loss_and_slope, np.array(start), jac=True, method="L-BFGS-B", bounds=[(0, 20)] * len(start))
    return Weights(*found.x.tolist())


def _traits(case: Case) -> Floats:
    """(S, 3)"""
    log_model = np.log(case.model + MODEL_FLOOR) / -np.log(MODEL_FLOOR)
    return np.column_stack([np.log(case.ensemble + ENSEMBLE_FLOOR), case.model, log_model])
