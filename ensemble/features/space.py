"""The space in which a word's contextual vectors are compared."""

from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Floats, Ints

Vectors = tuple[Floats, ...]
"""For each encoder, (n, 2, d): each text's vector of the target, and of the whole window."""

SHARES = np.array([0.75, 0.25])
"""Of a cosine, for the target and for the window."""


@dataclass(frozen=True)
class Glosses:
    """G definitions and examples, each encoded as a use of the word."""

    vectors: Vectors
    senses: Ints
    """(G,) the sense that each describes."""
    texts: tuple[str, ...]


class Space:
    """Centred on the mean of some uses of the word, which takes away what all its senses have in common."""

    def __init__(self, vectors: Vectors) -> None:
        self._centres = [each.mean(axis=0, dtype=float) for each in vectors]

    def points(self, vectors: Vectors) -> Floats:
        """(n, D) unit vectors, whose products are the weighted mean of each part's cosine."""
        parts = []
        for each, centre in zip(vectors, self._centres, strict=True):
            part = each - centre
            lengths = np.sqrt(np.einsum("npd,npd->np", part, part))
            part *= (np.sqrt(SHARES / len(vectors)) / np.maximum(lengths, 1e-6))[:, :, None]
            parts.append(part.reshape(len(part), centre.size))
        return np.hstack(parts) if len(parts) > 1 else parts[0]
