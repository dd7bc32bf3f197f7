"""What the two ways of running an encoder have in common."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from corpora.text.arrays import Floats

DEEPEST_LAYER = 20
"""Layers above this are never run, which spares a sixth of a large model's work."""


class Backend(Protocol):
    def states(self, texts: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
        """For each text of piece ids, in any order: its index, and the (layers, pieces, d) states of `layers_read`."""


def layers_read(depth: int) -> range:
    """The upper half of the layers that are run, counted from 1."""
    deepest = min(depth, DEEPEST_LAYER)
    return range(deepest // 2 + 1, deepest + 1)
