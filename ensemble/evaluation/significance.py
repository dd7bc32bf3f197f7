"""How far a score, or a difference between two, can be trusted."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

BOOTSTRAP_RESAMPLES = 2000
# A resample costs one random draw for each distinct score, so beyond this many, close scores are pooled.
MAX_SCORE_LEVELS = 12


@dataclass(frozen=True)
class McNemar:
    """The number of instances that only one of two systems got right, and the two-sided p-value."""

    only_first: int
    only_second: int
    p: float


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


def mcnemar(first: ArrayLike, second: ArrayLike) -> McNemar:
    """Paired test on two boolean vectors (instances,) that say where each system was right.

    With discordant counts b and c, p = min(1, 2 P[Binomial(b + c, 1/2) <= min(b, c)]). That costs no more than the
    chi-squared approximation, so the test is exact at every size.
    """
    first_right, second_right = _right_or_wrong(first), _right_or_wrong(second)
    if first_right.shape != second_right.shape:
        raise ValueError("A paired test needs both systems' results on the same instances.")
    only_first = int(np.count_nonzero(first_right & ~second_right))
    only_second = int(np.count_nonzero(second_right & ~first_right))
    return McNemar(only_first, only_second, mcnemar_p(only_first, only_second))


def mcnemar_p(only_first: int, only_second: int) -> float:
    return min(1.0, 2 * float(scipy.special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's adjusted p-values (tests,), in the order given.

    Of m values, the one with rank i (from 0, smallest first) becomes min(1, max over j <= i of (m - j) p_j).
    """
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1.0)


def bootstrap_interval(
    scores: ArrayLike, level: float = 0.95, resamples: int = BOOTSTRAP_RESAMPLES, seed: int = 0
) -> Interval:
    """Percentile bootstrap interval for the mean of `scores` (instances,); NaN at both ends if there are none.

    A resample's mean depends only on how often it drew each distinct score, so those counts are drawn from a
    multinomial. Where close scores are pooled, the variance lost inside the pools is put back as normal noise.
    """
    values = np.asarray(scores, dtype=np.float64)
    if values.size == 0:
        return Interval(np.nan, np.nan)
    levels, counts, lost_variance = _score_levels(values)
    ends = _bootstrap(tuple(levels.tolist()), tuple(counts.tolist()), lost_variance, level, resamples, seed)
    low, high = np.clip(ends, values.min(), values.max())
    return Interval(float(low), float(high))


@lru_cache(20_000)  # a page of words asks for hundreds, and for the same ones at each visit
def _bootstrap(
    levels: tuple[float, ...], counts: tuple[int, ...], lost_variance: float, level: float, resamples: int, seed: int
) -> tuple[float, ...]:
    random, size = np.random.default_rng(seed), sum(counts)
    means = random.multinomial(size, np.array(counts) / size, size=resamples) @ np.array(levels) / size
    if lost_variance:
        means += random.normal(scale=np.sqrt(lost_variance / size), size=resamples)
    return tuple(np.quantile(means, [(1 - level) / 2, (1 + level) / 2]).tolist())


def _right_or_wrong(results: ArrayLike) -> NDArray[np.bool_]:
    values = np.asarray(results)
    right = values.astype(np.bool_)
    if not np.array_equal(values, right):
        raise ValueError("McNemar's test needs each instance to be right or wrong, not partly right.")
    return right


def _score_levels(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intp], float]:
    """At most MAX_SCORE_LEVELS scores that stand for `values`, their counts, and the variance that this loses."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= MAX_SCORE_LEVELS:
        return distinct, counts, 0.0
    counts, edges = np.histogram(values, MAX_SCORE_LEVELS)
    pool = np.digitize(values, edges[1:-1])
    levels = np.bincount(pool, weights=values) / np.maximum(counts, 1)
    return levels, counts, float(np.mean((values - levels[pool]) ** 2))
