"""Weighs each member by how reliable the others' answers make it look, so it needs no gold."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.panel import ABSTAINS, Panel


class DawidSkene(Combiner):
    name = "dawid_skene"
    label = "Dawid-Skene"
    position = 97

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        from ensemble.evaluation.dawid_skene import dawid_skene  # here, as it brings in much of SciPy

        combined = np.zeros(panel.scores.shape[1:])
        if len(used := np.unique(panel.best[panel.best != ABSTAINS])):
            chosen = np.where(panel.best == ABSTAINS, ABSTAINS, np.searchsorted(used, panel.best))
            combined[:, used] = dawid_skene([chosen]).senses[0]
        return combined
