"""Voting (equation 6): P(s | d) ∝ Σ_k λ_k [member k answers s]."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners import weights
from ensemble.combiners.base import Lessons, WeightedCombiner
from ensemble.combiners.panel import Panel, mix

TIE_BREAK = 0.1
"""The part of a vote that Swarthmore gives a favoured voter on top of its own."""


class Vote(WeightedCombiner):
    name = "vote"
    label = "Simple vote"
    position = 60

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        return mix(self.weights(panel, lessons), panel.votes)


class EmVote(Vote):
    name = "em_vote"
    label = "EM vote"
    position = 80
    estimators = (weights.EM_OF_VOTES,)


class PerformanceVote(Vote):
    name = "pb_vote"
    label = "Performance-based vote"
    position = 90
    estimators = (weights.PERFORMANCE,)


class TwoTierVote(Vote):
    """Swarthmore's second tier, where decision lists break ties. The first is each member's vote over its subsets."""

    name = "two_tier_vote"
    label = "Two-tier vote"
    position = 95
    FAVOURED = ("decision_list", "plain_list")

    def weights(self, panel: Panel, lessons: Lessons) -> Floats:
        return 1 + TIE_BREAK * lessons.tie_break * np.isin(panel.members, self.FAVOURED)
