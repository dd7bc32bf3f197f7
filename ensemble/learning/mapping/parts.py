"""The mapping itself: a shipped part, and a part for each fold of a corpus that is large enough to learn its own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from corpora.text.arrays import Floats, pack_flat, unpack_flat
from ensemble.evaluation.folds import NO_FOLD

SHIPPED = NO_FOLD


class Part(NamedTuple):
    """Two linear maps into one space of k dimensions, where a product is a score."""

    uses: Floats
    """(2d + 1, k)"""
    senses: Floats
    """(3d, k)"""

    def weights(self, senses: Floats) -> Floats:
        """(S, 2d + 1) from (S, 3d) points: a use's product with these is its score for each sense."""
        return np.asarray(senses @ self.senses @ self.uses.T)


Parts = Mapping[int, Part]
"""By the place of its encoder among the run's."""


@dataclass(frozen=True)
class GlossMapping:
    """score = plain likeness + the shipped part's + the mean of the folds' parts'.

    Each fold's part is learnt from that fold alone, so the mapping without some folds costs nothing more. Their mean is
    also more accurate than one part learnt from them all.
    """

    by_fold: Mapping[int, Parts] = field(default_factory=dict)
    """The shipped parts are under SHIPPED."""

    def without(self, folds: Collection[int]) -> "GlossMapping":
        kept = {fold: parts for fold, parts in self.by_fold.items() if fold == SHIPPED or fold not in folds}
        return GlossMapping(kept)

    def shares(self, encoder: int) -> list[tuple[int, Part, float]]:
        """The encoder's parts, each with its fold and its share of the score."""
        own = {fold: parts[encoder] for fold, parts in sorted(self.by_fold.items()) if encoder in parts}
        learnt = len(own.keys() - {SHIPPED})
        return [(fold, part, 1.0 if fold == SHIPPED else 1 / learnt) for fold, part in own.items()]


def to_bytes(parts: Parts) -> bytes:
    """In half precision, which is still far finer than what the labels settle."""
    arrays = {
        f"{place}/{side}": matrix.astype(np.float16)
        for place, part in parts.items()
        for side, matrix in part._asdict().items()
    }
    return pack_flat({"encoders": list(parts)}, arrays)


def from_bytes(data: bytes) -> Parts:
    header, arrays = unpack_flat(data)
    return {
        place: Part(*(arrays[f"{place}/{side}"].astype(np.float32) for side in Part._fields))
        for place in header["encoders"]
    }
