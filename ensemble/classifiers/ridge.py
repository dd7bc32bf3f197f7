"""Kernel ridge regression on contextual vectors, alone and joined with the sparse features."""

from __future__ import annotations

from functools import cached_property
from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.classifiers.base import (
    AdditiveClassifier,
    Clue,
    Learnt,
    Precedent,
    VectorClassifier,
    strongest_precedents,
)
from ensemble.features.counts import Query, Training
from ensemble.features.scaling import Scaling

LARGEST_GRAM = 2000


class Ridge(VectorClassifier):
    """score(s) = sharpness · Σ_i a_is k(x, x_i), where a = (K + ridge · I)⁻¹ Y.

    k(x, z) = bias + exp(width · (cos(x, z) - 1)), a Gaussian kernel. Above LARGEST_GRAM instances, the training set is
    dealt into equal parts and their models are averaged (Zhang, Duchi and Wainwright, 2015), so that time and memory
    grow only in proportion to its size.
    """

    name = "ridge"
    label = "Kernel ridge"
    position = 120
    defaults = {"width": 1.0, "bias": 0.1, "ridge": 0.2, "sharpness": 6.0}

    def fit(self, training: Training) -> Self:
        super().fit(training)
        parts = -(-len(training.labels) // LARGEST_GRAM)
        self.duals = np.empty_like(training.labels)
        for part in range(parts):
            rows = slice(part, None, parts)
            gram = self.gram(rows)
            gram[np.diag_indices_from(gram)] += self.constants["ridge"] / parts
            self.duals[rows] = np.linalg.solve(gram, training.labels[rows]) / parts
        return self

    def learnt(self) -> Learnt:
        return {"duals": self.duals}

    def restore(self, training: Training, learnt: Learnt) -> Self:
        self.training = training
        self.duals = learnt["duals"]
        return self

    def gram(self, rows: slice) -> Floats:
        points = self.training.points[rows]
        return self._kernel(points @ points.T)

    def score(self, query: Query) -> Floats:
        return self.constants["sharpness"] * self.estimates(query)

    def estimates(self, query: Query) -> Floats:
        """(m, S) of the labels."""
        return self._kernel(query.cosines) @ self.duals

    def precedents(self, query: Query, sense: int) -> list[Precedent]:
        return strongest_precedents(query.cosines[0] * (self.training.labels[:, sense] > 0))

    def _kernel(self, cosines: Floats) -> Floats:
        return np.asarray(self.constants["bias"] + np.exp(self.constants["width"] * (cosines - 1)))


class JointRidge(Ridge, AdditiveClassifier):
    """Kernel ridge with `sparse` · (the product of the sparse features, see `Scaling`) added to the kernel."""

    name = "joint_ridge"
    label = "Kernel ridge with sparse features"
    position = 130
    reads_features = True
    defaults = {**Ridge.defaults, "sparse": 0.7, "ridge": 0.1}

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(self.training)

    @cached_property
    def weights(self) -> Floats:
        """(F, S) the duals' sum over each sparse feature."""
        return np.asarray(self.constants["sparse"] * (self.scaling.training.T @ self.duals))

    def gram(self, rows: slice) -> Floats:
        features = self.scaling.training[rows]
        return np.asarray(super().gram(rows) + self.constants["sparse"] * (features @ features.T).toarray())

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        return self.scaling.of(query), self.weights[query.columns]

    def estimates(self, query: Query) -> Floats:
        return super().estimates(query) + self.sums(query)

    def explain(self, query: Query, sense: int) -> list[Clue]:
        return AdditiveClassifier.explain(self, query, sense)
