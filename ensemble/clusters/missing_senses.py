"""Finds the clusters that no listed sense fits."""

from collections.abc import Collection, Mapping

import numpy as np

from corpora.text.arrays import Bools, Ints
from ensemble.clusters.word_map import WordMap

FEWEST_USES = 3
_FITTING_DEFINITION = 0.05
_LIKE_LABELLED_USE = 0.35
"""This and the one before are cosines with a cluster's centre. Definitions lie further from any use than uses do."""


def fit_no_sense(word_map: WordMap, senses: Collection[str], labelled: Mapping[str, Ints], unassignable: Ints) -> Bools:
    """For each cluster, whether it may be a sense that the list lacks.

    `labelled` has the rows of each sense that has any, and `unassignable` those that people found no sense for.
    A cluster's own labels decide. One with none must be far from every sense's definition and labelled uses, which
    can't be said while a sense has neither.
    """
    count = len(word_map.telling)
    given = np.concatenate([np.zeros(0, int), *labelled.values()])
    with_sense, without = (np.bincount(word_map.clusters[rows], minlength=count) for rows in (given, unassignable))
    missing = without > with_sense
    if senses and count > 1 and {*senses} <= {*word_map.defined, *labelled}:
        fits = word_map.fits[:, [sense in senses for sense in word_map.defined]]
        likeness = word_map.centres @ word_map.points[given].T
        far = (fits < _FITTING_DEFINITION).all(axis=1) & (likeness < _LIKE_LABELLED_USE).all(axis=1)
        missing |= far & (with_sense == 0) & (np.bincount(word_map.clusters) >= FEWEST_USES)
    return np.asarray(missing)
