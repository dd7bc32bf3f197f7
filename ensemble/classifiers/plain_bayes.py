"""Textbook multinomial Naive Bayes, as Swarthmore used it."""

from __future__ import annotations

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import AdditiveClassifier
from ensemble.features.counts import Query


class PlainBayes(AdditiveClassifier):
    """score(s) = log P(s) + Σ_f log P(f | s), where P(f | s) = (c(f, s) + 1) / (Σ_g c(g, s) + |vocabulary|)."""

    name = "plain_bayes"
    label = "Plain Naive Bayes"
    position = 80

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        training = self.training
        lengths = np.diff(training.features.matrix.indptr) @ training.labels
        says = np.log((query.counts + 1) / (lengths + np.count_nonzero(training.totals)))
        return self.weigh(query.matrix, query.templates), says

    def score(self, query: Query) -> Floats:
        return self.sums(query) + np.log(self.training.prior)
