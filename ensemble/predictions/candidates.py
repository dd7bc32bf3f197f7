"""Lays stored answers side by side, as the senses that each instance could have and what every system says of them."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import scipy

from corpora.models import Sense
from ensemble.learning.blending import Candidates
from ensemble.models import System
from ensemble.predictions import arrays, blocks, cache
from ensemble.predictions.arrays import Floats, Mask
from ensemble.predictions.blocks import Keys
from ensemble.predictions.results import Results

_ROW = 1 << 40  # packs a row and a sense's key into one integer


def candidates_of(results: Results, systems: Sequence[System], rows: Mask, learnt_from: Mask) -> Candidates:
    """For those of the rows that any of the systems answered. No gold is read but that of the rows `learnt_from`."""
    said = [_remembered(results, system, rows) for system in systems]
    named = np.concatenate([pairs for pairs, _ in said])
    answered = np.unique(named // _ROW)
    labelled = answered[learnt_from[answered]].tolist()
    gold = np.array([row * _ROW + sense for row in labelled for sense in results.gold.senses(row)], np.int64)
    pairs = np.unique(np.concatenate([named, gold, _listed(results, answered)]))

    voters = np.repeat(np.arange(len(systems)), [len(own) for own, _ in said])
    entries = np.concatenate([values for _, values in said]), (np.searchsorted(pairs, named), voters)
    answers = [column.rows * _ROW + column.senses for column in map(results.column, systems)]
    firsts = [key for key, sense in results.senses.items() if sense.rank == 1]
    return Candidates(
        instances=pairs // _ROW,
        senses=pairs % _ROW,
        says=scipy.sparse.csr_array(entries, (len(pairs), len(systems))),
        graded=np.array([system.has_distribution for system in systems]),
        chosen=np.isin(pairs, np.concatenate(answers)),
        listed_first=np.isin(pairs % _ROW, firsts),
        gold=np.isin(pairs, gold),
    )


def _remembered(results: Results, system: System, rows: Mask) -> tuple[Keys, Floats]:
    """A key is checked afresh after each decision, and the answers are the same each time."""
    wanted = hashlib.sha256(rows.tobytes()).digest()
    key = ("probabilities", arrays.identity(results.corpus), system.pk, system.updated_at, wanted)
    return cache.get_or_compute(key, lambda: _probabilities(results, system, rows))


def _probabilities(results: Results, system: System, rows: Mask) -> tuple[Keys, Floats]:
    """The pairs to which the system gave any probability, and how much."""
    column = results.column(system)
    own_rows, senses, values = column.rows, column.senses, column.weights
    if system.has_distribution:  # its answers may be only the top of those
        parts = [(own_rows[:0], senses[:0], values[:0])]
        for _, cells in blocks.cells([system.pk]):
            places = results.rows.of(cells.instances)
            wanted = rows[places]
            parts.append((places[wanted], cells.senses[wanted], cells.probabilities[wanted]))
        own_rows, senses, values = map(np.concatenate, zip(*parts, strict=True))
    kept = np.isin(own_rows, np.flatnonzero(rows & results.answered(system))) & (values > 0)
    return own_rows[kept] * _ROW + senses[kept], values[kept]


def _listed(results: Results, rows: Keys) -> Keys:
    """The pairs of each row with its word's senses. One that only labels name may come from a test key."""
    senses = defaultdict(list)
    for key, sense in results.senses.items():
        if sense.origin == Sense.Origin.INVENTORY and sense.is_in_use:
            senses[sense.lexelt_id].append(key)
    words = zip(rows.tolist(), results.rows.lexelts[rows].tolist(), strict=True)
    return np.array([row * _ROW + sense for row, word in words for sense in senses[word]], np.int64)
