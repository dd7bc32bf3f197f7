"""A log-linear model of the members' answers, fitted over all words, whose probabilities can be taken at face value."""

from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.panel import HeldOut, Panel, normalised
from ensemble.combiners.weights import Estimator

FLOOR = 1e-3
MOST_INSTANCES = 1000
"""Of one word in a tally. The few coefficients need no more, and no word should outweigh the rest."""
SENSE_TRAITS = 2
SHARPENING = 1.04
"""The members that answer had a fold more to learn from than those that θ was fitted on. Set by cross-validation."""
MOST_DOUBT = 0.4


def traits(panel: Panel) -> Floats:
    """(m, S, 2K + SENSE_TRAITS) what is known of each sense for each instance."""
    probabilities = panel.probabilities.transpose(1, 2, 0)
    of_sense = np.stack([np.log1p(panel.frequencies), panel.frequencies == 0], axis=1)
    of_sense = np.broadcast_to(of_sense, (len(probabilities), *of_sense.shape))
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
        some = slice(None, None, max(1, -(-len(held_out.gold) // MOST_INSTANCES)))
        panel = Panel(held_out.panel.members, held_out.panel.scores[:, some], held_out.panel.frequencies)
        kept = candidates(panel)
        kept &= (kept.sum(axis=1, keepdims=True) > 1) | overruled(panel).any(axis=1, keepdims=True)
        first = kept.cumsum(axis=1) == 1
        return np.column_stack([first[kept], held_out.gold[some][kept], traits(panel)[kept]]).astype(np.float32)

    def solve(self, tally: Floats) -> Floats:
        members = (tally.shape[1] - 2 - SENSE_TRAITS) // 2
        usual = np.concatenate([np.full(members, 1 / members), np.zeros(members + SENSE_TRAITS)])
        if not len(tally):
            return np.append(usual, 0)
        likelihood = Likelihood(tally, usual, self.stiffness)
        lone = likelihood.right[likelihood.starts[likelihood.sizes == 1]]
        doubt = min(MOST_DOUBT, (1 - lone).sum() / (len(lone) + 1))
        return np.append(SHARPENING * likelihood.maximise(), doubt)

    def by_member(self, weights: Floats) -> Floats:
        return weights[: (len(weights) - 1 - SENSE_TRAITS) // 2]


class Likelihood:
    """Of a conditional logit, from a tally as `ConditionalLogit` makes it, with a prior around the `usual` weights."""

    def __init__(self, tally: Floats, usual: Floats, stiffness: float) -> None:
        self.starts: Ints = np.flatnonzero(tally[:, 0])
        self.sizes = np.diff(self.starts, append=len(tally))
        self.right, self.traits = tally[:, 1].astype(float), tally[:, 2:].astype(float)
        self.usual, self.stiffness = usual, stiffness

    def maximise(self) -> Floats:
        """Newton's method, with the curvature of the convex part, and a step halved until it gains."""
        weights = self.usual
        loss, probabilities, wanted = self._at(weights)
        for _ in range(50):
            slope = self.traits.T @ (probabilities - wanted) + self.stiffness * (weights - self.usual)
            weighted = self.traits * probabilities[:, None]
            means = np.add.reduceat(weighted, self.starts)
            curvature = weighted.T @ self.traits - means.T @ means + self.stiffness * np.eye(len(weights))
            step = np.linalg.solve(curvature, slope)
            if step @ slope < 1e-3:
                break
            while (trial := self._at(weights - step))[0] > loss:
                step /= 2
            weights, (loss, probabilities, wanted) = weights - step, trial
        return weights

    def _at(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The loss, each candidate's probability, and what that would be if the gold were known."""
        scores = self.traits @ weights
        scores -= np.maximum.reduceat(scores, self.starts).repeat(self.sizes)
        probabilities = np.exp(np.maximum(scores, -500))
        probabilities /= np.add.reduceat(probabilities, self.starts).repeat(self.sizes)
        earned = np.add.reduceat(probabilities * self.right, self.starts)
        # Where no candidate is right, the honest answer would have been to favour none.
        lost = (earned == 0).repeat(self.sizes)
        even = lost / self.sizes.repeat(self.sizes)
        wanted = probabilities * self.right / np.where(lost, 1, earned.repeat(self.sizes)) + even
        loss = -np.log(earned[earned > 0]).sum() - even @ np.log(probabilities)
        return float(loss + self.stiffness * ((weights - self.usual) ** 2).sum() / 2), probabilities, wanted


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
