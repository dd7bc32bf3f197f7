"""Who agrees with whom: pairwise measures between systems, and their maximum-linkage clustering."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

NO_ANSWER = -1


@dataclass(frozen=True)
class Agreement:
    """Symmetric (systems, systems) matrices, each cell taken over the instances that both systems answered."""

    shared: NDArray[np.int64]
    agreed: NDArray[np.int64]
    raw: NDArray[np.float64]
    kappa: NDArray[np.float64]


@dataclass(frozen=True)
class Merge:
    """Two clusters joined. Of n systems, system i is cluster i, and merge k makes cluster n + k."""

    left: int
    right: int
    height: float


@dataclass(frozen=True)
class Dendrogram:
    """The systems in an order that lets the merges, lowest first, be drawn with no lines crossing."""

    order: tuple[int, ...]
    merges: tuple[Merge, ...]


def pairwise_agreement(choices: ArrayLike, words: ArrayLike) -> Agreement:
    """Agreement from sense codes `choices` (systems, instances), or NO_ANSWER, and each instance's word (instances,).

    raw = agreed / shared, and kappa = (agreed - chance) / (shared - chance). Chance is taken within each word, as
    pooled marginals would credit two systems for merely choosing senses of the same word. Undefined cells are NaN.
    """
    senses, word_of = np.asarray(choices, dtype=np.int32), np.asarray(words)
    if senses.ndim != 2 or senses.shape[1:] != word_of.shape:
        raise ValueError("Agreement needs a row of choices for each system, and a word for each column.")
    word_of = np.unique(word_of, return_inverse=True)[1]
    is_partial = _in_partly_answered_words(senses, word_of)
    shared, chance = _in_whole_words(senses[:, ~is_partial], word_of[~is_partial])
    for word_senses in _split_by_word(senses[:, is_partial], word_of[is_partial]):
        word_shared, word_chance = _shared_and_chance(word_senses)
        shared += word_shared
        chance += word_chance
    agreed = _count_agreements(senses)
    return Agreement(shared.astype(np.int64), agreed, _ratio(agreed, shared), _ratio(agreed - chance, shared - chance))


def error_correlation(correct: ArrayLike) -> NDArray[np.float64]:
    """Pearson correlation (systems, systems) of the rows of `correct` (systems, instances): phi, for booleans.

    A system that scores the same on every instance has NaN throughout.
    """
    scores = np.array(correct, dtype=np.float64)
    # Shifting by the first score makes a constant row exactly zero, which subtracting a rounded mean does not.
    scores -= scores[:, :1].copy()
    scores -= scores.sum(axis=1, keepdims=True) / max(scores.shape[1], 1)
    covariance = scores @ scores.T
    variance = covariance.diagonal()
    return _ratio(covariance, np.sqrt(np.outer(variance, variance))).clip(-1.0, 1.0)


def maximum_linkage(similarity: ArrayLike) -> Dendrogram:
    """Cluster by a symmetric (systems, systems) similarity of at most 1.

    A merge's height is 1 minus the lowest similarity across its two clusters. A pair whose similarity is NaN counts
    as unrelated: 0, or the lowest similarity known where that is negative.
    """
    matrix = np.asarray(similarity, dtype=np.float64)
    if len(matrix) < 2:
        return Dendrogram(tuple(range(len(matrix))), ())
    distances = np.maximum(1 - matrix[np.triu_indices(len(matrix), k=1)], 0.0)
    unknown = np.isnan(distances)
    distances[unknown] = distances[~unknown].max(initial=1.0)
    tree = scipy.cluster.hierarchy.linkage(distances, method="complete")
    merges = tuple(Merge(int(left), int(right), float(height)) for left, right, height, _size in tree)
    return Dendrogram(tuple(scipy.cluster.hierarchy.leaves_list(tree).tolist()), merges)


def _split_by_word(senses: NDArray[np.int32], words: NDArray[Any]) -> Iterator[NDArray[np.int32]]:
    order = np.argsort(words, kind="stable")
    _, starts = np.unique(words[order], return_index=True)
    yield from np.split(senses[:, order], starts[1:], axis=1)


def _in_partly_answered_words(senses: NDArray[np.int32], words: NDArray[np.intp]) -> NDArray[np.bool_]:
    """The instances of words that some system answered only in part."""
    sizes = np.bincount(words)
    is_partial = np.zeros(len(sizes), bool)
    for own in senses:
        answers = np.bincount(words[own != NO_ANSWER], minlength=len(sizes))
        is_partial |= (answers > 0) & (answers < sizes)
    return is_partial[words]


def _in_whole_words(senses: NDArray[np.int32], words: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    """`_shared_and_chance`, summed over thousands of words at once, where each system answered all of a word or none.

    Then n[s, a, b] is how often a chose s, whichever b is, and the sum is a product of sparse matrices.
    """
    answered = senses != NO_ANSWER
    size, span = len(senses), int(senses.max(initial=0)) + 1
    # Each system's counts by word and sense, which are packed into one number.
    tallies = [
        np.unique((words * span + own)[has], return_counts=True) for own, has in zip(senses, answered, strict=True)
    ]
    packed, columns = np.unique(np.concatenate([[], *(pairs for pairs, _ in tallies)]).astype(int), return_inverse=True)
    systems = np.repeat(np.arange(size), [len(pairs) for pairs, _ in tallies])
    uses = np.concatenate([[], *(uses for _, uses in tallies)])
    counts = scipy.sparse.csr_array((uses, (systems, columns)), shape=(size, len(packed)))
    shares = scipy.sparse.csr_array(
        (uses / np.bincount(words)[packed // span][columns], (systems, columns)), counts.shape
    )
    flags = answered.astype(np.float64)
    return flags @ flags.T, (shares @ counts.T).toarray()


def _shared_and_chance(senses: NDArray[np.int32]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For one word: how many instances each pair both answered, and on how many they would agree by chance.

    chance[a, b] = sum over senses s of n[s, a, b] n[s, b, a] / shared[a, b], where n[s, a, b] counts the instances on
    which a chose s and b answered.
    """
    answered = senses != NO_ANSWER
    inventory = np.unique(senses[answered])
    chose = (senses == inventory[:, None, None]).astype(np.float32)
    counts = (chose @ answered.T.astype(np.float32)).astype(np.float64)
    shared = counts.sum(axis=0)
    return shared, np.einsum("sab,sba->ab", counts, counts) / np.maximum(shared, 1)


def _count_agreements(senses: NDArray[np.int32]) -> NDArray[np.int64]:
    agreed = np.zeros((len(senses), len(senses)), dtype=np.int64)
    for system, row in enumerate(senses):
        # Two abstentions are not an agreement, so this side's get a code that nothing has.
        same = senses[system:] == np.where(row == NO_ANSWER, NO_ANSWER - 1, row)
        agreed[system, system:] = agreed[system:, system] = np.bitwise_count(np.packbits(same, axis=1)).sum(axis=1)
    return agreed


def _ratio(numerator: NDArray[Any], denominator: NDArray[np.float64]) -> NDArray[np.float64]:
    ratio = np.full(denominator.shape, np.nan)
    np.divide(numerator, denominator, out=ratio, where=denominator > 0)
    return ratio
