"""The likelihood ratio of Gale, Church and Yarowsky: each sense against all the others."""

from __future__ import annotations

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.naive_bayes import NaiveBayes
from ensemble.features.counts import Query


class BayesRatio(NaiveBayes):
    """score(s) = prior · log P(s)/P(¬s) + Σ_f W(f, d) log P(f | s)/P(f | ¬s), smoothed as in Naive Bayes."""

    name = "bayes_ratio"
    label = "BayesRatio"
    position = 20
    defaults = {"smoothing": 8.0, "growth": 0.5, "decay": 0.4, "prior": 0.7, "sharpness": 0.15}

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        sizes = self.training.sense_counts
        within = self.likelihoods(query, query.counts, sizes)
        outside = self.likelihoods(query, query.totals[:, None] - query.counts, self.training.size - sizes)
        return self.weigh(query.matrix, query.templates), self.constants["sharpness"] * np.log(within / outside)

    def score(self, query: Query) -> Floats:
        prior = self.training.prior
        return self.sums(query) + self.constants["prior"] * np.log(prior / (1 - prior))
