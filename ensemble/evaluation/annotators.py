"""Agreement among people, any number of whom judged each instance.

Each coefficient is 1 - observed / expected disagreement. Both are worked out within each word and then added up, as
chance taken over all words would credit people for merely choosing senses of the same word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble.evaluation.agreement import NO_ANSWER

Floats = NDArray[np.float64]
Pair = tuple[int, int]

RESAMPLES = 500
_LEVEL = 0.95


@dataclass(frozen=True)
class Ratings:
    """The judgements of one word."""

    chosen: NDArray[np.int64]
    """(annotators, instances): a position in `answers`, or NO_ANSWER."""
    answers: Sequence[frozenset[object]]
    """Each distinct set of senses, which the nominal measures take as one category."""


class Estimate(NamedTuple):
    """With its 95% interval. NaN where it is undefined, as when everyone always chose one sense."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Coefficients:
    instances: int
    """Those with two judgements or more. The others say nothing of agreement."""
    estimates: dict[str, Estimate]
    """By measure: observed, cohen, fleiss, alpha and masi. A pair of people has the first two."""


@dataclass(frozen=True)
class AnnotatorAgreement:
    overall: Coefficients
    words: list[Coefficients]
    pairs: dict[Pair, Coefficients]


def masi_distance(one: frozenset[object], other: frozenset[object]) -> float:
    """Passonneau's: 1 - Jaccard's index times 1 for equal sets, 2/3 for a subset and 1/3 for an overlap."""
    if one == other:
        return 0.0
    return 1 - len(one & other) / len(one | other) * (2 / 3 if one <= other or other <= one else 1 / 3)


def measure_agreement(words: Sequence[Ratings], resamples: int = RESAMPLES, seed: int = 0) -> AnnotatorAgreement:
    """Intervals come from a Poisson bootstrap of the instances. Cohen's κ of several people adds up their pairs."""
    random, empty = np.random.default_rng(seed), np.zeros((2, resamples + 1))
    overall = dict.fromkeys(("observed", "cohen", "fleiss", "alpha", "masi"), empty)
    pairs: dict[Pair, Floats] = {}
    by_word = []
    for word in words:
        # Instances that were judged alike are resampled together. Row 0 of the weights is the sample itself.
        pairable = word.chosen[:, (word.chosen != NO_ANSWER).sum(axis=0) > 1]
        patterns, counts = np.unique(pairable, axis=1, return_counts=True)
        weights = np.vstack([counts, random.poisson(counts, (resamples, len(counts)))]).astype(float)
        chose = (patterns[:, :, None] == np.arange(len(word.answers))).astype(float)
        sums = _anonymous_sums(chose.sum(axis=0), weights, word.answers) | {"cohen": empty}
        for one, other in combinations(np.flatnonzero(chose.any(axis=(1, 2))).tolist(), 2):
            if (both := (patterns[one] != NO_ANSWER) & (patterns[other] != NO_ANSWER)).any():
                own = _pair_sums(chose[one, both], chose[other, both], weights[:, both])
                pairs[one, other] = pairs.get((one, other), 0) + own
                sums["cohen"] = sums["cohen"] + own[:2]
        overall = {name: total + sums[name] for name, total in overall.items()}
        by_word.append(_coefficients(sums))
    by_pair = {pair: _coefficients({"observed": own[::2], "cohen": own[:2]}) for pair, own in sorted(pairs.items())}
    return AnnotatorAgreement(_coefficients(overall), by_word, by_pair)


def _anonymous_sums(votes: Floats, weights: Floats, answers: Sequence[frozenset[object]]) -> dict[str, Floats]:
    """(2, resamples) observed and expected disagreement, by measure, from `votes` (patterns, answers)."""
    judges, instances = votes.sum(axis=1), weights.sum(axis=1)
    nominal = 1 - np.eye(len(answers))
    masi = np.array([[masi_distance(one, other) for other in answers] for one in answers]).reshape(nominal.shape)

    def apart(counts: Floats, distances: Floats) -> Floats:
        return np.asarray((counts @ distances * counts).sum(axis=1))

    def krippendorff(distances: Floats) -> Floats:
        expected = apart(weights @ votes, distances) / np.maximum(weights @ judges - 1, 1)
        return np.array([weights @ (apart(votes, distances) / (judges - 1)), expected])

    differing = weights @ (apart(votes, nominal) / (judges * (judges - 1)))
    by_chance = apart(weights @ (votes / judges[:, None]), nominal) / np.maximum(instances, 1)
    return {
        "observed": np.array([differing, instances]),
        "fleiss": np.array([differing, by_chance]),
        "alpha": krippendorff(nominal),
        "masi": krippendorff(masi),
    }


def _pair_sums(one: Floats, other: Floats, weights: Floats) -> Floats:
    """(3, resamples): on how many instances two people differ, on how many they would by chance, and of how many."""
    shared = weights.sum(axis=1)
    by_chance = shared - ((weights @ one) * (weights @ other)).sum(axis=1) / np.maximum(shared, 1)
    return np.array([shared - weights @ (one * other).sum(axis=1), by_chance, shared])


def _coefficients(sums: dict[str, Floats]) -> Coefficients:
    return Coefficients(int(sums["observed"][1, 0]), {name: _estimate(name, *own) for name, own in sums.items()})


def _estimate(measure: str, observed: Floats, expected: Floats) -> Estimate:
    defined = expected > 1e-9
    if not defined[0]:
        return Estimate(np.nan, np.nan, np.nan)
    values = 1 - observed[defined] / expected[defined]
    # Resampling a word's few instances lowers its expected disagreement, so the interval is moved back by that bias.
    bounds = np.quantile(values, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2]) + values[0] - np.median(values)
    low, high = bounds.clip(0 if measure == "observed" else -1, 1).tolist()
    return Estimate(float(values[0]), low, high)
