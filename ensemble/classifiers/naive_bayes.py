"""Florian and Yarowsky's enhanced Naive Bayes."""

from __future__ import annotations

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import AdditiveClassifier
from ensemble.features.counts import Query


class NaiveBayes(AdditiveClassifier):
    """score(s) = prior · log P(s) + Σ_f W(f, d) log P(f | s)

    W is the weight of the feature's type, falling with distance for the bag of words. See `likelihoods` for P(f | s).
    """

    name = "naive_bayes"
    label = "Naive Bayes"
    position = 10
    defaults = {"smoothing": 10.0, "growth": 0.5, "decay": 0.4, "prior": 1.2, "sharpness": 0.2}

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        says = np.log(self.likelihoods(query, query.counts, self.training.sense_counts))
        return self.weigh(query.matrix, query.templates), self.constants["sharpness"] * says

    def score(self, query: Query) -> Floats:
        return self.sums(query) + self.constants["prior"] * np.log(self.training.prior)

    def likelihoods(self, query: Query, counts: Floats, sizes: Floats) -> Floats:
        """P(f | s) = (c(f, s) + m P(f)) / (c(s) + m), where m = smoothing · c(s) ** growth.

        Growth 0 is a Dirichlet prior, which favours frequent senses, and 1 is Jelinek-Mercer, which favours rare ones.
        """
        strength = self.constants["smoothing"] * sizes ** self.constants["growth"]
        return (counts + np.outer(query.totals / self.training.size, strength)) / (sizes + strength)
