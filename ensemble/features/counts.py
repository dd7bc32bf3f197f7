"""What the classifiers learn from, and what they are asked. The counting is done here, once for them all."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.features.extract import Features
from ensemble.features.space import Glosses, Space
from ensemble.features.sparse import from_cells, take_columns, take_rows, with_values


@dataclass(frozen=True)
class Training:
    """n labelled instances of S senses, in order of preference in a tie. Each occurs or has a gloss."""

    features: Features
    labels: Floats
    """(n, S) an instance's count, shared equally among its gold senses. The count is 1 except in a bagged sample."""
    glosses: Glosses | None = None
    """Only for a classifier that reads them."""

    @cached_property
    def sense_counts(self) -> Floats:
        """(S,)"""
        counts: Floats = self.labels.sum(axis=0)
        return counts

    @cached_property
    def size(self) -> float:
        return float(self.sense_counts.sum())

    @cached_property
    def prior(self) -> Floats:
        """(S,)"""
        return self.sense_counts / self.size

    @cached_property
    def presence(self) -> scipy.sparse.csr_array:
        """(n, F) 1 where the instance has the feature."""
        return with_values(self.features.matrix, np.ones(self.features.matrix.nnz))

    @cached_property
    def by_feature(self) -> scipy.sparse.csr_array:
        """(F, n) the transpose of `presence`."""
        by_column = self.presence.tocsc()
        return from_cells(by_column.data, by_column.indices, by_column.indptr, len(self.labels))

    @cached_property
    def totals(self) -> Floats:
        """(F,) instances with each feature. Zero for a feature outside the training vocabulary."""
        totals: Floats = self.by_feature @ self.labels.sum(axis=1).round()
        return totals

    @cached_property
    def vocabulary(self) -> Ints:
        """The columns of the features that occur. Their order is the same whatever else was extracted with them."""
        return np.flatnonzero(self.totals)

    @cached_property
    def space(self) -> Space:
        return Space(self.glosses.vectors if self.glosses and not len(self.labels) else self.features.vectors)

    @cached_property
    def points(self) -> Floats:
        """(n, D)"""
        return self.space.points(self.features.vectors)

    def counts(self, columns: Ints) -> Floats:
        """(len(columns), S) instances of each sense with each of these features."""
        counts: Floats = take_rows(self.by_feature, columns) @ self.labels
        return counts


class Query:
    """m instances to classify, cut down to the K features that they share with the training set.

    Most features occur once. Tables over only these K are several times smaller than a model of the whole vocabulary,
    and give the same scores.
    """

    def __init__(self, training: Training, features: Features, allowed: Bools | None = None) -> None:
        """`allowed` (m, S) says which senses each instance may have. Only a rule has to heed it, by not firing."""
        self.training = training
        self.features = features
        self.allowed = np.ones((len(features), training.labels.shape[1]), bool) if allowed is None else allowed
        shared = np.zeros(len(features.keys), bool)
        shared[features.matrix.indices] = True
        self.columns: Ints = np.flatnonzero(shared & (training.totals > 0))
        self.matrix: scipy.sparse.csr_array = take_columns(features.matrix, self.columns)
        self.templates: Ints = features.templates[self.columns]
        self.totals: Floats = training.totals[self.columns]

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def counts(self) -> Floats:
        """(K, S)"""
        return self.training.counts(self.columns)

    @cached_property
    def points(self) -> Floats:
        """(m, D)"""
        return self.training.space.points(self.features.vectors)

    @cached_property
    def cosines(self) -> Floats:
        """(m, n) with the training instances, by their contextual vectors."""
        return self.points @ self.training.points.T
