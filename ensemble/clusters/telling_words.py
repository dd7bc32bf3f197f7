"""The words that stand near the target in one cluster more often than in the others."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from corpora.text.arrays import Ints
from corpora.text.lemmas import normalise
from corpora.text.tokens import UNSPACED, split_words
from ensemble.encoders.windows import Window

MOST_TELLING = 6
_REACH = 6
"""Tokens on each side of the target."""
_FEWEST_USES = 2
_LEAST_SCORE = 1.5
_COMMON_SHARE = 0.1
"""A word that is near this share of the other clusters' uses is a function word, or goes with every sense."""
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def telling_words(windows: Sequence[Window], clusters: Ints) -> list[list[str]]:
    """For each cluster, the most telling first.

    A word near a of the cluster's n uses and b of the m others scores sqrt(a) · log(((a + ½) / n) / ((b + ½) / m)).
    """
    sizes = np.bincount(clusters).tolist()
    counts = [Counter[str]() for _ in sizes]
    for window, cluster in zip(windows, clusters.tolist(), strict=True):
        counts[cluster].update(_neighbours(window))
    totals = sum(counts, Counter[str]())
    return [_most_telling(own, size, totals, len(windows) - size) for own, size in zip(counts, sizes, strict=True)]


def _most_telling(own: Counter[str], size: int, totals: Counter[str], others: int) -> list[str]:
    scores = {}
    for word, inside in own.items():
        outside = totals[word] - inside
        if inside >= _FEWEST_USES and outside < _COMMON_SHARE * others:
            scores[word] = np.sqrt(inside) * np.log((inside + 0.5) / size * others / (outside + 0.5))
    telling = [word for word in scores if scores[word] >= _LEAST_SCORE]
    return sorted(telling, key=lambda word: (-scores[word], word))[:MOST_TELLING]


def _neighbours(window: Window) -> set[str]:
    """In a script without spaces, pairs of characters stand in for words."""
    sides = " ".join(split_words(window.before)[-_REACH:] + split_words(window.after)[:_REACH])
    words = {normalise(word) for word in _UNSPACED_RUN.sub(" ", sides).split() if word[0].isalpha()}
    for run in _UNSPACED_RUN.findall(f"{window.before[-_REACH:]} {window.after[:_REACH]}"):
        words.update(run[start : start + 2] for start in range(len(run) - 1))
    return words
