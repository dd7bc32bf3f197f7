"""The quick queue: what to adjudicate next in a run, with no campaign."""

import numpy as np

from adjudication.campaigns.selection import doubt_of, worth_following
from adjudication.campaigns.suspects import by_suspicion
from adjudication.judging.decisions import standing
from adjudication.models import ORDERS, Origin
from corpora.gold.history import splits_before_moves
from corpora.gold.revisions import reached_by
from corpora.models import Revision
from corpora.split_policy import MODEL_ADVICE
from ensemble.evaluation.ranking import LEAST_CONSENSUS, LIKELIEST_ERROR, highest_first
from ensemble.maps.few_labels import representatives_first, turns_of
from ensemble.predictions import arrays, cache
from ensemble.predictions.blocks import Keys
from ensemble.predictions.disagreements import select
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results

ERRORS_FIRST = "likeliest_error"
QUEUE_ORDERS = [(ERRORS_FIRST, "Likeliest error"), *ORDERS[:2]]


def count_disputed(results: Results) -> int:
    """How many instances wait in the queue of those on which a member differs from the consensus."""
    corpus, consensus = results.corpus, results.consensus
    key = ("disputed", arrays.identity(corpus), corpus.revision, consensus.pk, consensus.updated_at)
    return cache.get_or_compute(key, lambda: len(_undecided(results, Filters(min_dissenters=1))))


def waiting(results: Results, filters: Filters, order: str) -> Keys:
    """The rows that nobody has decided. Of a word with few labels, those that represent its clusters come first."""
    rows = _undecided(results, filters)
    if order == Origin.SUSPECT:
        latest = Results(results.run, "latest")
        return by_suspicion(latest, rows[latest.labelled[rows]])
    measure = LIKELIEST_ERROR if order == ERRORS_FIRST else LEAST_CONSENSUS
    turns = np.where(worth_following(results), np.nan, turns_of(results.corpus))
    return representatives_first(rows[highest_first(doubt_of(results, measure)[rows])], turns)


def _undecided(results: Results, filters: Filters) -> Keys:
    """The matching rows that may still be decided.

    An imported test split is left alone unless it is asked for. One that was set aside here never comes, as it is
    judged blind and no model may choose it.
    """
    rows = select(results, filters)
    advisable = MODEL_ADVICE.mask(results.rows.splits)
    if not filters.split and advisable.any():
        rows = rows[advisable[rows]]
    moved = splits_before_moves(results.corpus.pk, 0)
    barred = (standing(results.corpus), moved.exclude(MODEL_ADVICE.where()))
    keys = [key for each in barred for key in each.values_list("instance", flat=True)]
    keys += reached_by(results.corpus, [Revision.Source.ADJUDICATED, Revision.Source.BULK])  # as a release brings
    return rows[~np.isin(results.rows.instances[rows], keys)]
