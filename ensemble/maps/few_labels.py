"""The words that have too few labels for a run's doubts to be worth following, and which uses to label first."""

from collections import defaultdict

import numpy as np

from corpora.models import Corpus
from corpora.split_policy import LEARNING, MODEL_ADVICE
from corpora.text.arrays import Floats
from ensemble.evaluation.ranking import ENOUGH_GOLD, has_enough_gold
from ensemble.models import StoredMap
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import KEY, Keys


def with_enough_gold(corpus: Corpus, revision: int) -> Mask:
    """The rows whose word had enough gold at a revision."""

    def find() -> Mask:
        rows, gold = arrays.rows_of(corpus), arrays.gold_at(corpus, revision).set_of
        learned = (gold != NONE) & LEARNING.mask(rows.splits)
        labels = defaultdict(list)
        for lexelt, label in zip(rows.lexelts[learned].tolist(), gold[learned].tolist(), strict=True):
            labels[lexelt].append(label)
        return np.isin(rows.lexelts, [lexelt for lexelt, own in labels.items() if has_enough_gold(own)])

    return cache.get_or_compute(("enough gold", arrays.identity(corpus), revision), find)


def words_to_represent(corpus: Corpus) -> set[int]:
    """Those that lack enough gold, and have so many uses without any that it matters which are labelled first."""
    rows = arrays.rows_of(corpus)
    lexelts, sizes = np.unique(rows.lexelts[_open_to_labels(corpus)], return_counts=True)
    roomy = np.isin(rows.lexelts, lexelts[sizes > ENOUGH_GOLD])
    return set(rows.lexelts[roomy & ~with_enough_gold(corpus, corpus.revision)].tolist())


def turns_of(corpus: Corpus) -> Floats:
    """For each row, its place among its word's representatives, from 0.

    It is infinite for any other use of a mapped word, as for one that has its label, and NaN where there is no map.
    """
    rows = arrays.rows_of(corpus)
    maps = StoredMap.objects.filter(lexelt__corpus=corpus).exclude(uses_digest="")
    chosen = dict(maps.values_list("lexelt", "representatives"))
    turns = np.where(np.isin(rows.lexelts, list(chosen)), np.inf, np.nan)
    for stored in chosen.values():
        keys = np.frombuffer(stored, KEY)
        known = keys <= rows.instances[-1]  # a map may be newer than the rows
        turns[rows.of(keys[known])] = np.flatnonzero(known)
    if chosen:
        turns[np.isfinite(turns) & ~_open_to_labels(corpus)] = np.inf
    return turns


def representatives_first(order: Keys, turns: Floats) -> Keys:
    """The rows in `order`, with the places of those that have a turn dealt again: each word's first, then its second.

    Rows whose turn is NaN stay where they are, so the other words keep their share of every stretch.
    """
    places = np.flatnonzero(~np.isnan(turns[order]))
    dealt = order.copy()
    dealt[places] = order[places[np.argsort(turns[order[places]], kind="stable")]]
    return dealt


def _open_to_labels(corpus: Corpus) -> Mask:
    rows, gold = arrays.rows_of(corpus), arrays.gold_at(corpus, corpus.revision)
    return np.asarray((gold.set_of == NONE) & MODEL_ADVICE.mask(rows.splits) & ~rows.excluded)
