"""Combination by order statistics (equation 5)."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.base import Lessons, WeightedCombiner
from ensemble.combiners.panel import Panel, mix


class Rank(WeightedCombiner):
    """P(s | d) ∝ Σ_k λ_k / (1 + the senses that member k finds strictly more probable than s)"""

    name = "rank"
    label = "Rank"
    position = 50
    needs_distributions = True

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        return mix(self.weights(panel, lessons), reciprocal_ranks(panel.scores))


def reciprocal_ranks(scores: Floats) -> Floats:
    """On the last axis of log scores, where underflow makes no ties. A sense that is ruled out gets nothing."""
    order = np.argsort(-scores, axis=-1)
    descending = np.take_along_axis(scores, order, axis=-1)
    places = np.where(descending != np.roll(descending, 1, axis=-1), np.arange(scores.shape[-1]), 0)
    ranks = np.empty(scores.shape)
    np.put_along_axis(ranks, order, 1 / (1 + np.maximum.accumulate(places, axis=-1)), axis=-1)
    return np.where(np.isfinite(scores), ranks, 0)
