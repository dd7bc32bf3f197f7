"""Doubt for a word with few labels, some of whose senses training has not shown yet."""

from collections.abc import Sequence

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.features.collocations import names_a_phrase
from ensemble.learning.output import Answers
from ensemble.learning.word import Entry

FEW = 20
"""With this many labels, a sense that is still unseen is rare enough to leave to the members."""
MOST_UNSEEN = 4
"""More than these add no doubt: a long inventory is mostly of rare senses."""


def ordinary_senses(entry: Entry, senses: Sequence[str]) -> Bools:
    """(S,) those in the inventory that any context could have, which a phrase's sense cannot."""
    inventory = set(entry.inventory)
    return np.array([sense in inventory and not names_a_phrase(sense, entry.lemma) for sense in senses], bool)


def with_room_for_unseen(consensus: Answers, frequencies: Floats, listed: Bools) -> Answers:
    """The same answers, with at least U / (2n + T + U) of the probability on the U listed senses with no label.

    That is their share under Jeffreys' prior, after n labels of T senses. What they lack is added evenly.
    """
    unseen, labels = listed & (frequencies == 0), frequencies.sum().round(6)
    if not unseen.any() or not 0 < labels < FEW:
        return consensus
    counted = min(unseen.sum(), MOST_UNSEEN)
    due = counted / (2 * labels + np.count_nonzero(frequencies) + counted)
    held = np.minimum(consensus.distribution[:, unseen].sum(axis=1, keepdims=True), due)
    added = (due - held) / (1 - held)
    hedged = (1 - added) * consensus.distribution + added * unseen / unseen.sum()
    still_leads = hedged[np.arange(len(hedged)), consensus.best] > np.where(unseen, hedged, 0).max(axis=1)
    return Answers(np.where(still_leads[:, None], hedged, consensus.distribution), consensus.best)
