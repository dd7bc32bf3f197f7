"""Sparse features as vectors for the members that learn a weight for each."""

from __future__ import annotations

import numpy as np
import scipy

from ensemble.features.counts import Query, Training
from ensemble.features.sparse import with_values

DECAY = 0.5


class Scaling:
    """x_f = 1 / distance ** DECAY, scaled so that the training instances' mean square length is 1."""

    def __init__(self, training: Training) -> None:
        matrix = training.features.matrix
        values = matrix.data**DECAY
        self._scale = np.sqrt(matrix.shape[0] / ((values**2).sum() or 1))
        self.training = with_values(matrix, values * self._scale)

    def of(self, query: Query) -> scipy.sparse.csr_array:
        """(m, K)"""
        return with_values(query.matrix, query.matrix.data**DECAY * self._scale)
