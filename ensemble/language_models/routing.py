"""Chooses the instances that are worth a request. No choice depends on what a label says."""

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints


def doubt_from(confidence: Floats) -> Floats:
    """(n,) from the consensus's confidence, which is NaN where it has no answer: there it is least sure of all."""
    return np.where(np.isnan(confidence), 2.0, 1 - confidence)


def by_doubt(rows: Bools, doubt: Floats, chance: Floats) -> Ints:
    """These rows, the least sure first. `chance` breaks ties."""
    found = np.flatnonzero(rows)
    return found[np.lexsort((chance[found], -doubt[found]))]


def least_sure(rows: Bools, askable: Bools, doubt: Floats, chance: Floats, share: float) -> Ints:
    """A share of these rows, and at least one, taken from those that have a choice to make."""
    count = max(1, round(share * int(rows.sum())))
    return by_doubt(rows & askable, doubt, chance)[:count]


def labelled_sample(labelled: Bools, routed: Ints, doubt: Floats, chance: Floats, size: int) -> Ints:
    """Labelled rows to learn the model's weight from, until there are `size` with those that are routed anyway.

    They are drawn from those that are as doubtful as the routed ones, since that is where the weight is used.
    Where those are too few, the next most doubtful follow.
    """
    if not len(routed):
        return routed
    others = labelled.copy()
    others[routed] = False
    wanted = max(0, size - int(labelled[routed].sum()))
    return by_doubt(others, np.minimum(doubt, doubt[routed].min()), chance)[:wanted]


def interleaved(*lists: Ints) -> Ints:
    """The lists spread evenly through each other, so that a cap leaves the first part of each."""
    places = np.concatenate([np.arange(len(rows)) / max(len(rows), 1) for rows in lists])
    return np.concatenate(lists)[np.argsort(places, kind="stable")]


def chance_of(keys: Ints) -> Floats:
    """(n,) a number in [0, 1) that is fixed for each key, so that a later run draws much the same sample."""
    mixed = keys.astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = mixed * np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    return np.asarray((mixed >> np.uint64(11)) / 2.0**53)
