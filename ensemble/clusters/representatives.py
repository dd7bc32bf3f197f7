"""Which uses of a word to label first, when nothing is known of their senses."""

import numpy as np

from corpora.text.arrays import Floats, Ints

MOST_REPRESENTATIVES = 100
_MOST_COMPARED = 2000
"""A larger word is represented as well by a sample, and the comparison is of every pair."""
_LEAST_GAIN = 1e-3


def representatives(points: Floats) -> Ints:
    """The rows of some of the (n, d) unit vectors, in an order of which every beginning stands for all the uses.

    The first is the most typical use. Each later one most raises the sum, over all uses, of the cosine with the nearest
    that is chosen (greedy facility location). So each is the middle of a cluster that the earlier ones miss, large
    clusters come before small ones, and no copy of a chosen use is chosen.
    """
    sample = np.sort(np.random.default_rng(0).permutation(len(points))[:_MOST_COMPARED])
    cosines = points[sample] @ points[sample].T
    # The points are centred, so the plain sum of a use's cosines says nothing: those with its near uses do.
    chosen = [int(np.maximum(cosines, 0).sum(axis=1).argmax())]
    covered = cosines[chosen[0]]
    while len(chosen) < min(MOST_REPRESENTATIVES, len(sample)):
        gains = np.maximum(cosines - covered, 0).sum(axis=1)
        gains[chosen] = 0
        if gains.max() < _LEAST_GAIN:
            break
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, cosines[chosen[-1]])
    return np.asarray(sample[chosen])
