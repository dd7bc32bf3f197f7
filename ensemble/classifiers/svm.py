"""A linear support vector machine, in the manner of IMS (Zhong and Ng, 2010)."""

from __future__ import annotations

import threading
import warnings
from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import AdditiveClassifier
from ensemble.features.counts import Query, Training
from ensemble.features.scaling import Scaling
from ensemble.features.sparse import take_rows

# liblinear has one random generator for the process, so fits at the same time would not be repeatable.
_LIBLINEAR = threading.Lock()
# A word with few instances may well have nearly as many senses.
warnings.filterwarnings("ignore", "The number of unique classes is greater than", module="sklearn")


class Svm(AdditiveClassifier):
    """score(s) = sharpness · (w_s · x + b_s), for each sense against the rest.

    w_s and b_s minimise (|w_s|² + b_s²) / 2 + cost · Σ_i max(0, 1 - y_is (w_s · x_i + b_s))², where y_is is 1 if s is
    among the instance's gold senses and otherwise -1. See `Scaling` for x.
    """

    name = "svm"
    label = "Linear SVM"
    position = 65
    defaults = {"cost": 2.0, "sharpness": 3.0, "tolerance": 0.05}

    def fit(self, training: Training) -> Self:
        from sklearn import config_context
        from sklearn.svm import LinearSVC

        super().fit(training)
        self.scaling = Scaling(training)
        if not training.features.matrix.nnz:
            self.weights, self.biases = np.zeros((len(training.features.keys), len(training.prior))), training.prior
            return self
        machine = LinearSVC(C=self.constants["cost"], tol=self.constants["tolerance"], dual=True, random_state=0)
        # An instance with several senses is given once for each, with its share of the weight.
        rows, senses = np.nonzero(training.labels)
        with _LIBLINEAR, config_context(assume_finite=True, skip_parameter_validation=True):
            machine.fit(take_rows(self.scaling.training, rows), senses, training.labels[rows, senses])
        self.weights, self.biases = machine.coef_.T, machine.intercept_
        if len(self.biases) == 1:
            self.weights, self.biases = self.weights * [-1, 1], self.biases * [-1, 1]
        return self

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        return self.scaling.of(query), self.weights[query.columns]

    def score(self, query: Query) -> Floats:
        return np.asarray(self.constants["sharpness"] * (self.sums(query) + self.biases))
