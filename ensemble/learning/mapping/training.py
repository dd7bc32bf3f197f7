"""Learns a part of the mapping, by a softmax over each word's definitions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import scipy

from corpora.text.arrays import Floats
from ensemble.learning.dataset import Dataset
from ensemble.learning.mapping import examples
from ensemble.learning.mapping.examples import Example
from ensemble.learning.mapping.parts import SHIPPED, GlossMapping, Part
from ensemble.learning.mapping.points import plain_weights

# Chosen on SemCor, with some documents and some words held out.
DIMENSIONS = 700
STIFFNESS = 15_000.0
STEPS = 8
WHITENING = 0.25
"""An axis is divided by its variance to this power; 0.5 would make all axes alike."""


def learn_mapping(dataset: Dataset) -> GlossMapping:
    """The dataset's mapping, with a part for each of its folds. A run does the same in stages."""
    shipped = dataset.mapping.by_fold.get(SHIPPED, {})
    by_fold: dict[int, dict[int, Part]] = {SHIPPED: dict(shipped)}
    for (fold, encoder), found in examples.collect(dataset.words.values()).items():
        by_fold.setdefault(fold, {})[encoder] = learn_part(found, shipped.get(encoder))
    return GlossMapping(by_fold)


def learn_part(words: Sequence[Example], shipped: Part | None, dimensions: int = DIMENSIONS) -> Part:
    """What these examples add to the plain likeness and the shipped part.

    It maximises Σ log P(gold sense) - STIFFNESS · |W|² / 2, for a matrix W between the principal axes of the uses and
    those of the senses.
    """
    uses = np.vstack([word.uses for word in words]).astype(np.float32)
    senses = np.vstack([word.senses for word in words]).astype(np.float32)
    given = plain_weights(senses) + (shipped.weights(senses) if shipped else 0)
    # The bias stays an axis of its own.
    use_axes = scipy.linalg.block_diag(_principal_axes(uses[:, :-1], dimensions), np.ones((1, 1), np.float32))
    sense_axes = _principal_axes(senses, dimensions)
    objective = _Objective(words, uses, given, uses @ use_axes, senses @ sense_axes)
    shape = (sense_axes.shape[1], use_axes.shape[1])
    options = {"maxiter": STEPS, "maxcor": 5}
    found = scipy.optimize.minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return Part(use_axes @ found.x.reshape(shape).T.astype(np.float32), sense_axes)


def _principal_axes(points: Floats, dimensions: int) -> Floats:
    """(D, k) on which the points' mean square is 1."""
    variances, axes = np.linalg.eigh((points.T @ points).astype(float) / len(points))
    variances, axes = variances[::-1][:dimensions], axes[:, ::-1][:, :dimensions]
    # Few points leave some axes with no variance at all.
    variances = np.maximum(variances, 1e-4 * variances[0] + 1e-9)
    scale = np.sqrt((variances ** (1 - 2 * WHITENING)).mean())
    return np.asarray(axes / variances**WHITENING / scale, np.float32)


class _Objective:
    """The loss of W and its gradient, for each 100 uses. At that scale the optimiser's first step is about right."""

    def __init__(self, words: Sequence[Example], points: Floats, given: Floats, uses: Floats, senses: Floats) -> None:
        """`given` are the weights that W adds to, for `points`. `uses` and `senses` are on their principal axes."""
        self._senses = senses
        self._scale = 100 / len(uses)
        rows = _slices([len(word.uses) for word in words])
        columns = _slices([len(word.senses) for word in words])
        self._words = [
            (uses[own], their, points[own] @ given[their].T, word.labels.astype(np.float32))
            for word, own, their in zip(words, rows, columns, strict=True)
        ]

    def __call__(self, flat: Floats) -> tuple[float, Floats]:
        weights = self._senses @ flat.reshape(self._senses.shape[1], -1).astype(np.float32)
        slopes = np.empty_like(weights)
        loss = STIFFNESS * float(flat @ flat) / 2
        for uses, columns, given, labels in self._words:
            scores = given + uses @ weights[columns].T
            scores -= scores.max(axis=1, keepdims=True)
            odds = np.exp(scores)
            totals = odds.sum(axis=1, keepdims=True)
            loss += float(np.log(totals).sum() - (scores * labels).sum())
            slopes[columns] = (odds / totals - labels).T @ uses
        return self._scale * loss, self._scale * ((self._senses.T @ slopes).ravel() + STIFFNESS * flat)


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(start, end) for start, end in pairwise(accumulate(sizes, initial=0))]


def merged(parts: Sequence[Part], dimensions: int) -> Part:
    """The one part of so many dimensions that is nearest to the mean of these."""
    mean = sum(part.uses @ part.senses.T for part in parts) / len(parts)
    left, sizes, right = np.linalg.svd(mean, full_matrices=False)
    roots = np.sqrt(sizes[:dimensions])
    return Part(left[:, :dimensions] * roots, right[:dimensions].T * roots)
