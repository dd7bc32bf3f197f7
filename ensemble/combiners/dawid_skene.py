"""Weighs each member by how reliable the others' answers make it look, so it needs no gold."""

from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.calibrated import MOST_INSTANCES
from ensemble.combiners.conditional_logit import Likelihood
from ensemble.combiners.panel import ABSTAINS, HeldOut, Panel, choose, normalised, one_hot
from ensemble.combiners.weights import Estimator

USUAL = (-3.22, 3.73, 1.87, -0.18, 0.0, 1.0)
"""θ where there are no labels. `python -m benchmarks.agreeing_systems --fit` gives it."""
_SYSTEMS_PRIOR = 1.0
"""Answers. A system is good at some senses and bad at others, so its matrix has a far weaker prior than a person's."""
_CROWD_SHARE = 1 / 3
_LEAST_DOUBT = 1e-3
_LEAD = 1e-4


def is_crowd(panel: Panel) -> bool:
    """Whether each instance is answered by only a few of the word's members, as when those are people."""
    answered = panel.best != ABSTAINS
    return bool(answered.sum() < _CROWD_SHARE * answered.any(axis=0).sum() * answered.any(axis=1).sum())


def estimate(panel: Panel) -> Floats:
    """(m, S) Dawid and Skene's probabilities. Columns that no member chose take no part in the choice."""
    from ensemble.evaluation.dawid_skene import dawid_skene  # here, as it brings in much of SciPy

    combined = np.zeros(panel.scores.shape[1:])
    if len(used := np.unique(panel.best[panel.best != ABSTAINS])):
        chosen = np.where(panel.best == ABSTAINS, ABSTAINS, np.searchsorted(used, panel.best))
        strengths = () if is_crowd(panel) else [_SYSTEMS_PRIOR]
        combined[:, used] = dawid_skene([chosen], strengths=strengths).senses[0]
    return combined


def traits(panel: Panel, estimated: Floats, answer: Floats) -> Floats:
    """(m, 6) Four are for systems and two for a crowd. Those that do not apply are zero.

    Systems: 1, the answer's probability, its share of the votes, and the log of the number of senses.
    A crowd, for which that probability is calibrated as it is: 1, and its log odds.
    """
    probability = (estimated * answer).sum(axis=1).clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
    ones, zeros = np.ones(len(answer)), np.zeros(len(answer))
    if is_crowd(panel):
        return np.column_stack([zeros, zeros, zeros, zeros, ones, np.log(probability / (1 - probability))])
    share = (normalised(panel.votes.sum(axis=0)) * answer).sum(axis=1)
    return np.column_stack([ones, probability, share, ones * np.log(max(answer.shape[1], 1)), zeros, zeros])


def _answer(panel: Panel, estimated: Floats) -> Floats:
    """(m, S) 1 for the likeliest sense."""
    return one_hot(choose(estimated, panel.frequencies), estimated.shape[1])


@dataclass(frozen=True)
class Confidence(Estimator):
    """A logistic regression of whether the answer is right, drawn towards the usual θ."""

    stiffness: float = 0.3
    by_level = False
    reads_inventory = True

    def tally(self, held_out: HeldOut) -> Floats:
        """A row for each instance that was answered: whether rightly, and its traits."""
        held_out = held_out.at_most(MOST_INSTANCES)
        estimated = estimate(held_out.panel)
        answer = _answer(held_out.panel, estimated)
        right = (answer * held_out.gold).sum(axis=1)
        return np.column_stack([right, traits(held_out.panel, estimated, answer)])[answer.any(axis=1)]

    def solve(self, tally: Floats) -> Floats:
        if not len(tally):
            return np.array(USUAL)
        # Each instance has two candidates: that the answer is right, with its traits, and that it is wrong, with none.
        is_first = np.tile([True, False], len(tally))
        pairs = tally.repeat(2, axis=0)
        happened = pairs[:, 0] == is_first
        return Likelihood(
            is_first, happened, pairs[:, 1:] * is_first[:, None], np.array(USUAL), self.stiffness
        ).maximise()

    def reported(self, weights: Floats) -> dict[str, Floats]:
        return {}


class DawidSkene(Combiner):
    """The model's likeliest sense, with P(right) = 1 / (1 + exp(-θ · traits)).

    Systems make many of the same mistakes, which no amount of their agreement shows. So labels, where there are any,
    say how far to trust the answer. They never change it.
    """

    name = "dawid_skene"
    label = "Dawid-Skene"
    position = 97
    estimators = (Confidence("confidence", "Confidence"),)
    only_calibrates = True

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        estimated = estimate(panel)
        answer = _answer(panel, estimated)
        scores = traits(panel, estimated, answer) @ lessons.weights.get("confidence", USUAL)
        others = normalised((estimated + _LEAST_DOUBT) * (1 - answer))
        # The answer must stay the likeliest sense, however little it is trusted.
        runner_up = others.max(axis=1, initial=0)
        confidence = np.maximum(1 / (1 + np.exp(-scores)), runner_up / (1 + runner_up) + _LEAD)[:, None]
        return normalised(confidence * answer + (1 - confidence) * others) * answer.any(axis=1, keepdims=True)
