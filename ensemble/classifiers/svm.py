"""A linear support vector machine, in the manner of IMS (Zhong and Ng, 2010)."""

from __future__ import annotations

import threading
import warnings
from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import AdditiveClassifier, Learnt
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
            self.weights, self.biases = np.zeros((0, len(training.prior)), np.float16), training.prior
            return self
        machine = LinearSVC(C=self.constants["cost"], tol=self.constants["tolerance"], dual=True, random_state=0)
        # An instance with several senses is given once for each, with its share of the weight.
        rows, senses = np.nonzero(training.labels)
        with _LIBLINEAR, config_context(assume_finite=True, skip_parameter_validation=True):
            machine.fit(take_rows(self.scaling.training, rows), senses, training.labels[rows, senses])
        weights, self.biases = machine.coef_.T[training.vocabulary], machine.intercept_
        if len(self.biases) == 1:
            weights, self.biases = weights * [-1, 1], self.biases * [-1, 1]
        # A run keeps these for every fold. Half precision is still far finer than the solver's tolerance.
        self.weights = weights.astype(np.float16)
        return self

    def learnt(self) -> Learnt:
        # Most features are in one instance only, and those of the same instance have the same weights.
        as_bytes = np.ascontiguousarray(self.weights).view(f"V{2 * len(self.biases)}").ravel()
        _, firsts, row_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        row_of = row_of.astype(np.min_scalar_type(len(firsts)))
        return {"distinct": self.weights[firsts], "rows": row_of, "biases": self.biases}

    def restore(self, training: Training, learnt: Learnt) -> Self:
        self.training = training
        self.scaling = Scaling(training)
        self.weights, self.biases = learnt["distinct"][learnt["rows"]], learnt["biases"]
        return self

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        return self.scaling.of(query), self.weights[self.training.vocabulary.searchsorted(query.columns)].astype(float)

    def score(self, query: Query) -> Floats:
        return np.asarray(self.constants["sharpness"] * (self.sums(query) + self.biases))
