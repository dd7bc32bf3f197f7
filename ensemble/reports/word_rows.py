"""A report's rows, word by word, without a pass over the corpus for each of thousands of words."""

import numpy as np

from ensemble.predictions.arrays import Floats, Mask
from ensemble.predictions.blocks import Keys
from ensemble.reports.scope import Scope


class WordRows:
    """The words that have scored instances. A word is known by its place in `names`, which are as imported."""

    def __init__(self, scope: Scope) -> None:
        rows = np.flatnonzero(scope.scored)
        of_word = scope.results.rows.lexelts[rows]
        self._rows = rows[np.argsort(of_word, kind="stable")]
        keys, self.sizes = np.unique(of_word, return_counts=True)
        self._starts = np.cumsum(self.sizes) - self.sizes
        lexelts = scope.results.lexelts
        self.names = [lexelts[key].name for key in keys.tolist()]

    def of(self, place: int) -> Keys:
        return self._rows[self._starts[place] : self._starts[place] + self.sizes[place]]

    def totals(self, values: Floats | Mask) -> Floats:
        """Each word's sum of a value that every row of the corpus has."""
        return np.add.reduceat(values[self._rows].astype(float), self._starts)
