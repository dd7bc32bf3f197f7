"""A log-linear model of the members' answers, fitted over all words, whose probabilities can be taken at face value."""

from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.conditional_logit import Likelihood
from ensemble.combiners.panel import HeldOut, Panel, normalised
from ensemble.combiners.weights import Estimator

FLOOR = 1e-3
MOST_INSTANCES = 1000
"""Of one word in a tally. The few coefficients need no more, and no word should outweigh the rest."""
SENSE_TRAITS = 2
SHARPENING = 1.04
"""The members that answer had a fold more to learn from than those that θ was fitted on. Set by cross-validation."""


def traits(panel: Panel) -> Floats:
    """(m, S, 2K + SENSE_TRAITS) what is known of each sense for each instance."""
    probabilities = panel.probabilities.transpose(1, 2, 0)
    of_sense = np.stack([np.log1p(panel.seen), panel.seen == 0], axis=2)
    return np.concatenate([np.log1p(probabilities / FLOOR), probabilities, of_sense], axis=2)


def candidates(panel: Panel) -> Bools:
    """(m, S) the senses that some member leaves open."""
    return np.asarray(np.isfinite(panel.scores).any(axis=0))


def overruled(panel: Panel) -> Floats:
    """(m, S) where a phrase left one candidate, each other sense's share of training; elsewhere zeros."""
    open_senses = candidates(panel)
    return normalised(panel.frequencies * (~open_senses & (open_senses.sum(axis=1, keepdims=True) == 1)))


@dataclass(frozen=True)
class ConditionalLogit(Estimator):
    """Maximises Σ_d log P(any gold sense | d) - stiffness · |θ - θ₀|² / 2, where θ₀ is the members' geometric mean.

    After θ comes the doubt: how often a lone candidate was wrong.
    """

    stiffness: float = 5.0
    by_level = False

    def tally(self, held_out: HeldOut) -> Floats:
        """A row for each candidate: whether it is its instance's first, whether it is right, and its traits."""
        held_out = held_out.at_most(MOST_INSTANCES)
        panel = held_out.panel
        kept = candidates(panel)
        kept &= (kept.sum(axis=1, keepdims=True) > 1) | overruled(panel).any(axis=1, keepdims=True)
        first = kept.cumsum(axis=1) == 1
        return np.column_stack([first[kept], held_out.gold[kept], traits(panel)[kept]]).astype(np.float32)

    def solve(self, tally: Floats) -> Floats:
        members = (tally.shape[1] - 2 - SENSE_TRAITS) // 2
        usual = np.concatenate([np.full(members, 1 / members), np.zeros(members + SENSE_TRAITS)])
        if not len(tally):
            return np.append(usual, 0)
        likelihood = Likelihood(tally[:, 0], tally[:, 1], tally[:, 2:], usual, self.stiffness)
        return np.append(SHARPENING * likelihood.maximise(), likelihood.doubt())

    def by_member(self, weights: Floats) -> Floats:
        return weights[: (len(weights) - 1 - SENSE_TRAITS) // 2]


class Calibrated(Combiner):
    """P(s | d) ∝ exp(θ · traits(s, d)). A lone candidate gives up the doubt to the senses that were overruled."""

    name = "calibrated"
    label = "Calibrated stacking"
    position = 110
    needs_distributions = True
    estimators = (ConditionalLogit("logit", "Conditional logit"),)

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        weights, doubt = lessons.weights["logit"][:-1], lessons.weights["logit"][-1]
        scores = np.where(candidates(panel), (traits(panel) * weights).sum(axis=2), -np.inf)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-1e9))
        return normalised(odds + doubt / (1 - doubt) * overruled(panel))
