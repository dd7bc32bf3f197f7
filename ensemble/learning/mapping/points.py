"""A word's uses and senses, as the points that the mapping compares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corpora.text.arrays import Floats, Ints
from ensemble.combiners.panel import normalised, one_hot

SHARPNESS = (10.0, 5.0)
"""Of the plain likeness of a use and a sense: for the target's vector, and for the window's."""
BIAS = 3.0
"""A use's last coordinate, through which a kind of definition can be likelier in any context."""


@dataclass(frozen=True)
class SensePoints:
    """S senses of one word, by one encoder of d dimensions. What they have in common is taken away."""

    points: Floats
    """(S, 3d) the definition's two vectors, and the mean vector of the target in it and in the examples."""
    origin: Floats
    """(2d,) the mean of the definitions. Uses are measured from it, which takes away the word and its language."""

    @classmethod
    def of(cls, vectors: Floats, owners: Ints) -> Self:
        """From the (G, 2, d) vectors of glosses, with the sense of each, from 0. A sense's first is its definition."""
        _, firsts = np.unique(owners, return_index=True)
        definitions = vectors[firsts].reshape(len(firsts), -1).astype(np.float32)
        means = normalised(one_hot(owners, len(firsts)).T) @ vectors[:, 0]
        points = np.hstack([definitions, means.astype(np.float32)])
        return cls(points - points.mean(axis=0), definitions.mean(axis=0))

    def uses(self, vectors: Floats) -> Floats:
        """(n, 2d + 1) the points of some uses, from their (n, 2, d) vectors."""
        centred = vectors.reshape(len(vectors), len(self.origin)) - self.origin
        return np.hstack([centred, np.full((len(vectors), 1), BIAS, np.float32)])


def plain_weights(senses: Floats) -> Floats:
    """(S, 2d + 1) from (S, 3d) points: a use's product with these is its plain likeness to each sense."""
    _, window, target = np.split(senses, 3, axis=1)
    return np.hstack([SHARPNESS[0] * target, SHARPNESS[1] * window, np.zeros((len(senses), 1), np.float32)])
