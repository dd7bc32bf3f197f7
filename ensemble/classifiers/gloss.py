"""Each sense as one point, made of its definition, its examples and its training instances."""

from typing import Self

import numpy as np

from corpora.text.arrays import Floats
from ensemble.classifiers.base import Precedent, VectorClassifier, strongest_precedents
from ensemble.combiners.panel import one_hot
from ensemble.features.counts import Query, Training


class Gloss(VectorClassifier):
    """score(s) = sharpness · cos(x, Σ_i y_is x_i + gloss · Σ_g x_g), where g are the sense's definition and examples.

    So a sense with no training instance can be chosen. With no glosses, this is the nearest centroid.
    """

    name = "gloss"
    label = "Glosses and centroids"
    position = 140
    reads_glosses = True
    defaults = {"gloss": 1.0, "sharpness": 10.0}

    def fit(self, training: Training) -> Self:
        super().fit(training)
        sums = training.labels.T @ training.points
        if glosses := training.glosses:
            self.gloss_points = training.space.points(glosses.vectors)
            sums += self.constants["gloss"] * one_hot(glosses.senses, len(sums)).T @ self.gloss_points
        self.centroids = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)
        return self

    def score(self, query: Query) -> Floats:
        return np.asarray(self.constants["sharpness"] * (query.points @ self.centroids.T))

    def precedents(self, query: Query, sense: int) -> list[Precedent]:
        found = strongest_precedents(query.cosines[0] * (self.training.labels[:, sense] > 0))
        if glosses := self.training.glosses:
            nearest = strongest_precedents((self.gloss_points @ query.points[0]) * (glosses.senses == sense))
            found += [precedent._replace(is_gloss=True) for precedent in nearest]
        return found
