"""Combines systems that were trained elsewhere, from few labels and whatever their words.

Such systems make many of the same mistakes, and a development set is too small to show which. So labels settle only
how often each errs, and how alike they are is read from all their answers. Every choice here was made by
cross-validation within `semeval2007`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.combiners.calibrated import FLOOR
from ensemble.combiners.conditional_logit import Likelihood
from ensemble.combiners.weights import least_on_simplex

_RIDGE = 0.1
"""Draws the systems' weights towards each other."""
_EVEN_SHARE = 0.1
"""Of the weight, shared equally, so that even a copy of the key doesn't silence the other systems."""
_OFFSET = 1e4
"""Added to every covariance. It moves no weight, as they add up to 1, and makes the matrix positive definite."""
_USUAL = (3.0, 1.5)
"""The coefficients of the first two traits, where labels say nothing. The others' are 0."""
_STIFFNESS = 0.5
_MOST_LABELS = 20_000
"""The few coefficients need no more."""


@dataclass(frozen=True)
class Candidates:
    """C pairs of an instance and a sense that it could have, in order of instance, and what K systems say of them."""

    instances: Ints
    senses: Ints
    """(C,) numbers that no two words share."""
    says: "scipy.sparse.csr_array"
    """(C, K) each system's probability. That is 1 for the answer of a system that gives nothing more."""
    graded: Bools
    """(K,) the systems that give distributions."""
    chosen: Bools
    """(C,) whether it is any system's answer."""
    listed_first: Bools
    """(C,) whether it is the inventory's first sense."""
    gold: Bools
    """(C,) false throughout for an instance that is not to be learnt from."""

    @cached_property
    def starts(self) -> Ints:
        """Where each instance's candidates begin."""
        return np.flatnonzero(np.diff(self.instances, prepend=-1))

    def total(self, values: Floats | Bools) -> Floats:
        """(C,) for each candidate, the sum over its instance's."""
        return self._spread(np.add.reduceat(values.astype(float), self.starts))

    def highest(self, values: Floats) -> Floats:
        """(C,) for each candidate, the maximum over its instance's."""
        return self._spread(np.maximum.reduceat(values, self.starts))

    def _spread(self, by_instance: Floats) -> Floats:
        return by_instance.repeat(np.diff(self.starts, append=len(self.instances)))

    @cached_property
    def labelled(self) -> Bools:
        return self.total(self.gold) > 0

    def best(self, values: Floats) -> Ints:
        """For each instance, the place of its candidate with the highest value."""
        return np.lexsort((-values, self.instances))[self.starts]


@dataclass(frozen=True)
class Blend:
    weights: Floats
    """(K,) they add up to 1."""
    probabilities: Floats
    """(C,)"""


def blend(candidates: Candidates, with_other_labels: bool = False) -> Blend:
    """P(s | d) ∝ exp(θ · traits(s, d)), fitted to the labelled instances.

    `with_other_labels` adds how often the word's other instances are labelled with the sense. That is for checking a
    key, which has labels throughout.
    """
    weights = system_weights(candidates)
    traits = _traits(candidates, weights)
    if with_other_labels:
        traits.append(_share_elsewhere(candidates, candidates.gold.astype(float), candidates.labelled))
    table = np.column_stack(traits)
    scores = table @ _coefficients(candidates, table)
    odds = np.exp(scores - candidates.highest(scores))
    return Blend(weights, odds / candidates.total(odds))


def system_weights(candidates: Candidates) -> Floats:
    """The weights whose mixture has the least squared error.

    With e_j for a system's error and d_jk for the distance between two systems, their errors' covariance is
    e_j + e_k - d_jk. Only e needs labels. It is rescaled by d, as the labelled instances may be harder than the rest.
    """
    labelled = candidates.says[candidates.labelled]
    labels = max(int(candidates.labelled[candidates.starts].sum()), 1)
    distances = _distances(candidates.says) / len(candidates.starts)
    distances_there = _distances(labelled) / labels
    errors = ((labelled * labelled).sum(axis=0) / 2 - candidates.gold @ candidates.says) / labels
    if distances_there.any():
        errors *= distances.sum() / distances_there.sum()
    covariance = errors[:, None] + errors - distances
    weights = least_on_simplex(covariance + _OFFSET + _RIDGE * np.eye(len(errors)))
    return np.asarray((1 - _EVEN_SHARE) * weights + _EVEN_SHARE / len(weights))


def _distances(says: "scipy.sparse.csr_array") -> Floats:
    """(K, K) half the squared distances. For bare answers, that is the number on which two systems differ."""
    products = (says.T @ says).toarray()
    return np.asarray((products.diagonal()[:, None] + products.diagonal()) / 2 - products)


def _traits(candidates: Candidates, weights: Floats) -> list[Floats]:
    """The first sense's coefficient is usually negative: all systems lean to it, so agreeing on it says less."""
    votes = candidates.says @ weights
    shares = votes / candidates.total(votes)
    elsewhere = _share_elsewhere(candidates, shares, np.ones(len(shares), bool))
    traits = [shares, candidates.chosen.astype(float), candidates.listed_first.astype(float), elsewhere]
    if candidates.graded.any():
        mean = candidates.says @ (candidates.graded / candidates.graded.sum())
        traits.append(np.log1p(mean / FLOOR) / np.log1p(1 / FLOOR))
    return traits


def _share_elsewhere(candidates: Candidates, shares: Floats, counted: Bools) -> Floats:
    """(C,) the sense's mean share in the word's other instances, drawn towards 0 where they are few."""
    _, sense = np.unique(candidates.senses, return_inverse=True)
    others = np.bincount(sense, counted)[sense] - counted
    return np.asarray((np.bincount(sense, shares)[sense] - shares) / (others + 1))


def _coefficients(candidates: Candidates, traits: Floats) -> Floats:
    usual = np.pad(_USUAL, (0, traits.shape[1] - len(_USUAL)))
    labelled = np.unique(candidates.instances[candidates.labelled])
    if not len(labelled):
        return usual
    kept = np.isin(candidates.instances, labelled[:: -(-len(labelled) // _MOST_LABELS)])
    opens = np.diff(candidates.instances[kept], prepend=-1) != 0
    return Likelihood(opens, candidates.gold[kept], traits[kept], usual, _STIFFNESS).maximise()
