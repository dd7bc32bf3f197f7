"""Florian and Yarowsky's final system."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.panel import Panel
from ensemble.combiners.rank import Rank
from ensemble.combiners.voting import EmVote, PerformanceVote


class Stacking(Combiner):
    """The mean of the rank, EM vote and performance-based vote distributions."""

    name = "stacking"
    label = "Stacking"
    position = 100
    needs_distributions = True
    estimators = (*EmVote.estimators, *PerformanceVote.estimators)

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        return np.asarray(np.mean([part().combine(panel, lessons) for part in (Rank, EmVote, PerformanceVote)], axis=0))
