"""What a system's confidence is worth.

`confidence` and `scores` have shape (instances,). A score is the credit earned, from 0 to 1, and a confidence of NaN
marks an instance that the system did not answer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble.evaluation.scorer import Score

# Without a floor, one gold sense given no probability would make the mean infinite. This one costs about 20 bits.
PROBABILITY_FLOOR = 1e-6


@dataclass(frozen=True)
class ReliabilityBin:
    """The answers with low < confidence <= high (0 falls in the first bin), and their means."""

    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


def reliability_bins(confidence: ArrayLike, scores: ArrayLike, bins: int = 10) -> list[ReliabilityBin]:
    """Those of `bins` equal parts of [0, 1] that hold an answer, least confident first."""
    claimed, earned = _answered(confidence, scores)
    # Dividing gives the same 0.6 as three votes of five, where linspace's products can be off in the last bit.
    edges = np.arange(bins + 1) / bins
    bin_of = np.searchsorted(edges[1:-1], claimed)
    counts = np.bincount(bin_of)
    claimed_sums, earned_sums = np.bincount(bin_of, weights=claimed), np.bincount(bin_of, weights=earned)
    return [
        ReliabilityBin(
            low=float(edges[index]),
            high=float(edges[index + 1]),
            count=int(counts[index]),
            confidence=float(claimed_sums[index] / counts[index]),
            accuracy=float(earned_sums[index] / counts[index]),
        )
        for index in np.flatnonzero(counts)
    ]


def expected_calibration_error(bins: Sequence[ReliabilityBin]) -> float:
    """The mean of |accuracy - confidence| over the bins, weighted by their counts; NaN with no answers."""
    if not bins:
        return np.nan
    return sum(each.count * abs(each.accuracy - each.confidence) for each in bins) / sum(each.count for each in bins)


def cross_entropy(gold_probabilities: ArrayLike) -> float:
    """The mean of -log2 p, in bits, where p (instances,) is the probability given to all of an instance's gold senses.

    p is raised to at least PROBABILITY_FLOOR. NaN with no instances.
    """
    probabilities = np.asarray(gold_probabilities, dtype=np.float64)
    if probabilities.size == 0:
        return np.nan
    return float(np.log2(1 / probabilities.clip(PROBABILITY_FLOOR, 1.0)).mean())


def scores_at_thresholds(confidence: ArrayLike, scores: ArrayLike, thresholds: Iterable[float]) -> list[Score]:
    """For each threshold, the score of answering only where confidence >= threshold.

    Confidence may be on any scale, such as the number of classifiers that agree (Florian and Yarowsky's footnote 9).
    Recall and coverage stay relative to all the instances.
    """
    claimed, earned = _answered(confidence, scores)
    kept_at_thresholds = (earned[claimed >= threshold] for threshold in thresholds)
    total = np.size(scores)
    return [Score(float(kept.sum()), float(kept.size), total) for kept in kept_at_thresholds]


def _answered(confidence: ArrayLike, scores: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    claimed, earned = np.asarray(confidence, dtype=np.float64), np.asarray(scores, dtype=np.float64)
    if claimed.shape != earned.shape:
        raise ValueError("Each instance needs both a confidence and a score.")
    answered = ~np.isnan(claimed)
    return claimed[answered], earned[answered]
