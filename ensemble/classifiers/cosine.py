"""The nearest centroid by cosine, over weighted features."""

from __future__ import annotations

from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import AdditiveClassifier
from ensemble.features.counts import Query, Training
from ensemble.features.extract import Features
from ensemble.features.sparse import cell_rows, from_cells, take_columns, with_values


class Cosine(AdditiveClassifier):
    """score(s) = sharpness · cos(d, centroid of s), where d_f = W(f, d) · idf(f) ** idf.

    A centroid is the sum of its sense's unit vectors, and idf(f) = log((n + 1) / c(f)).
    """

    name = "cosine"
    label = "Cosine"
    position = 30
    bagged = True
    defaults = {"decay": 0.4, "idf": 0.5, "sharpness": 30.0}

    def fit(self, training: Training) -> Self:
        super().fit(training)
        seen = training.totals > 0
        self.rarity = np.zeros(len(seen))
        self.rarity[seen] = np.log((training.size + 1) / training.totals[seen]) ** self.constants["idf"]
        senses, instances = np.nonzero(training.labels.T)
        starts = senses.searchsorted(np.arange(training.labels.shape[1] + 1))
        by_sense = from_cells(
            training.labels[instances, senses], instances.astype(np.int32), starts, len(training.labels)
        )
        sums = by_sense @ self.unit_vectors(training.features)
        self.centroids = _unit_rows(sums)
        return self

    def unit_vectors(self, features: Features) -> scipy.sparse.csr_array:
        """(n, F) over the training vocabulary."""
        vectors = self.weigh(features.matrix, features.templates)
        vectors.data *= self.rarity[vectors.indices]
        return _unit_rows(vectors)

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        vectors = self.weigh(query.matrix, query.templates)
        vectors.data *= self.rarity[query.columns[vectors.indices]]
        return _unit_rows(vectors), take_columns(self.centroids, query.columns).toarray().T

    def score(self, query: Query) -> Floats:
        return self.constants["sharpness"] * self.sums(query)


def _unit_rows(matrix: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    rows = cell_rows(matrix)
    lengths = np.sqrt(np.bincount(rows, matrix.data**2, minlength=matrix.shape[0]))
    return with_values(matrix, matrix.data / np.where(lengths > 0, lengths, 1)[rows])
