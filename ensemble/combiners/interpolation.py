"""Probability interpolation (equation 2): P(s | d) = Σ_k λ_k P_k(s | d)."""

from corpora.text.arrays import Floats
from ensemble.combiners import weights
from ensemble.combiners.base import Lessons, WeightedCombiner
from ensemble.combiners.panel import Panel, mix


class Average(WeightedCombiner):
    name = "average"
    label = "Averaging"
    position = 10
    needs_distributions = True

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        return mix(self.weights(panel, lessons), panel.probabilities)


class MseInterpolation(Average):
    name = "mse"
    label = "MSE interpolation"
    position = 20
    estimators = (weights.MSE,)


class EmInterpolation(Average):
    name = "em"
    label = "EM interpolation"
    position = 30
    estimators = (weights.EM,)


class PerformanceInterpolation(Average):
    name = "pb"
    label = "Performance-based interpolation"
    position = 40
    estimators = (weights.PERFORMANCE,)
