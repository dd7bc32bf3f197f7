"""Nearest neighbours among contextual vectors."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.classifiers.base import Precedent, VectorClassifier, strongest_precedents
from ensemble.features.counts import Query


class Neighbours(VectorClassifier):
    """P(s) ∝ smoothing · P₀(s) + Σ_i y_is exp(sharpness · (cos(x, x_i) - the greatest cosine)), over the k nearest."""

    name = "neighbours"
    label = "Nearest neighbours"
    position = 110
    defaults = {"k": 10, "sharpness": 8.0, "smoothing": 0.2}

    def score(self, query: Query) -> Floats:
        votes = self._votes(query) @ self.training.labels
        return np.asarray(np.log(votes + self.constants["smoothing"] * self.training.prior))

    def precedents(self, query: Query, sense: int) -> list[Precedent]:
        return strongest_precedents(self._votes(query)[0] * self.training.labels[:, sense])

    def _votes(self, query: Query) -> Floats:
        """(m, n) Those that tie with the kth nearest all vote."""
        cosines = query.cosines
        k = min(int(self.constants["k"]), cosines.shape[1])
        rows, near = np.nonzero(cosines >= np.partition(cosines, -k, axis=1)[:, -k, None] - 1e-9)
        votes = np.zeros_like(cosines)
        votes[rows, near] = np.exp(self.constants["sharpness"] * (cosines[rows, near] - cosines.max(axis=1)[rows]))
        return votes
