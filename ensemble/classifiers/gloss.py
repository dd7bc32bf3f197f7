"""Each sense as one point, made of its definition, its examples and its training instances."""

from typing import Self

import numpy as np

from corpora.text.arrays import Floats
from ensemble.classifiers.base import Precedent, VectorClassifier, strongest_precedents
from ensemble.combiners.panel import one_hot
from ensemble.features.counts import Query, Training


class Gloss(VectorClassifier):
    """score(s) = -sharpness · |x - c_s|² / 2, where c_s is the mean of the sense's instances, definition and examples.

    So a sense with no training instance can be chosen. With no glosses, this is the nearest centroid. A cosine would
    fail the commonest sense, whose centroid is near the origin of the centred space.
    """

    name = "gloss"
    label = "Glosses and centroids"
    position = 140
    reads_glosses = True
    defaults = {"gloss": 1.0, "sharpness": 10.0}

    def fit(self, training: Training) -> Self:
        super().fit(training)
        # Only this classifier has the training set with glosses, and it has no further use for all the points.
        points = training.space.points(training.features.vectors) if training.glosses else training.points
        sums, counts = training.labels.T @ points, training.sense_counts
        if glosses := training.glosses:
            self.gloss_points = training.space.points(glosses.vectors)
            weights = self.constants["gloss"] * one_hot(glosses.senses, len(sums))
            sums, counts = sums + weights.T @ self.gloss_points, counts + weights.sum(axis=0)
        self.centroids = sums / counts[:, None]
        return self

    def score(self, query: Query) -> Floats:
        nearness = query.points @ self.centroids.T - (self.centroids**2).sum(axis=1) / 2
        return np.asarray(self.constants["sharpness"] * nearness)

    def precedents(self, query: Query, sense: int) -> list[Precedent]:
        found = strongest_precedents(query.cosines[0] * (self.training.labels[:, sense] > 0))
        if glosses := self.training.glosses:
            nearest = strongest_precedents((self.gloss_points @ query.points[0]) * (glosses.senses == sense))
            found += [precedent._replace(is_gloss=True) for precedent in nearest]
        return found
