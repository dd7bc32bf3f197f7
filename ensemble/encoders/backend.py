"""What the ways of running an encoder have in common."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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


def states_by_length(
    texts: Sequence[list[int]], run: Callable[[list[list[int]]], Floats], pieces_a_batch: int
) -> Iterator[tuple[int, Floats]]:
    """`Backend.states`, from batches of texts of equal length, so that nothing is padded."""
    by_length = defaultdict(list)
    for index, text in enumerate(texts):
        by_length[len(text)].append(index)
    for length, indexes in by_length.items():
        size = max(1, pieces_a_batch // length)
        for start in range(0, len(indexes), size):
            batch = indexes[start : start + size]
            yield from zip(batch, run([texts[index] for index in batch]), strict=True)
