"""Train the members on chosen rows, with the run's treatment of collocational senses."""

from dataclasses import replace

import numpy as np

from corpora.text.arrays import Bools, Ints
from ensemble.combiners.panel import choose, one_hot
from ensemble.features.catalogue import FULL_SET
from ensemble.features.collocations import labelled_senses, restricted_senses
from ensemble.learning.config import Config
from ensemble.learning.members import Members
from ensemble.learning.preparation import PreparedWord


def fit_members(prepared: PreparedWord, config: Config, rows: Ints) -> Members:
    """No label outside `rows` is read."""
    allowed = allowed_senses(prepared, config, rows, prepared)
    if config.collocations != "restrict":
        literal = _without_collocations(prepared, rows)
        if 0 < len(literal) < len(rows) and _better_without(prepared, config, rows, allowed):
            rows = literal
    return Members(prepared, config, rows, allowed)


def allowed_senses(prepared: PreparedWord, config: Config, rows: Ints, asked: PreparedWord) -> Bools:
    """(instances of `asked`, S) the senses that the collocations leave, as judged by these rows of `prepared`."""
    size, sense_count = asked.gold.shape
    if config.collocations == "restrict":
        return restricted_senses(prepared.collocations, rows, prepared.gold[rows], size, asked.collocations)
    return labelled_senses(asked.collocations, size, sense_count)


def _without_collocations(prepared: PreparedWord, rows: Ints) -> Ints:
    collocational = np.zeros(prepared.gold.shape[1], bool)
    for collocation in prepared.collocations:
        collocational |= collocation.senses
    return rows[~prepared.gold[rows][:, collocational].any(axis=1)]


def _better_without(prepared: PreparedWord, config: Config, rows: Ints, allowed: Bools) -> bool:
    """Whether the members do at least as well with no collocational sense in training, by cross-validation in `rows`.

    Each member is tried once on all features, as trying every subset and bag would take thirty times as long.
    """
    trial = replace(config, subsets=(FULL_SET,), bagging=False)
    lead = 0.0
    for fold in np.unique(prepared.folds[rows]):
        held_out, kept = rows[prepared.folds[rows] == fold], rows[prepared.folds[rows] != fold]
        for sign, training in ((1, _without_collocations(prepared, kept)), (-1, kept)):
            members = Members(prepared, trial, training, allowed)
            answers = choose(np.exp(members.scores(config.members, held_out)), members.frequencies)
            lead += sign * (one_hot(answers, allowed.shape[1]) * prepared.gold[held_out]).sum()
    return lead >= 0
