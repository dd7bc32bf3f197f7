"""Which of a corpus's instances a system was asked about. Scores and comparisons leave out the others.

A corpus grows, and a system that was made before an instance came has neither answered it nor abstained.
"""

from datetime import datetime

import numpy as np

from corpora.models import Corpus
from ensemble.models import CONSENSUS, PredictionBlock, Run, System
from ensemble.predictions import arrays, cache, fields
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import KEY


def asked_of_system(corpus: Corpus, system: System) -> Mask:
    """The rows that a system was asked about. For an answer file, those that there were at its upload."""
    if system.run:
        return asked_of_run(corpus, system.run)
    later = [number for number, time in _import_times(corpus) if time > system.updated_at]
    return ~np.isin(arrays.rows_of(corpus).added, later)


def _import_times(corpus: Corpus) -> list[tuple[int, datetime]]:
    """When each revision that brought instances was made."""

    def load() -> list[tuple[int, datetime]]:
        numbers = np.unique(arrays.rows_of(corpus).added).tolist()
        return list(corpus.revisions.filter(number__in=numbers).values_list("number", "created_at"))

    return cache.get_or_compute(("import times", arrays.identity(corpus)), load)


def asked_of_run(corpus: Corpus, run: Run) -> Mask:
    """The rows that a run was asked about, which are the same for all of its systems."""
    consensus = run.systems.filter(name=CONSENSUS).first()
    if consensus is None:  # the run is still being made, of all that there is
        return np.ones(len(arrays.rows_of(corpus).instances), bool)
    find = _asked_in_training if run.kind == Run.Kind.TRAINING else _asked_in_combining
    key = ("asked", arrays.identity(corpus), consensus.pk, consensus.updated_at)
    return cache.get_or_compute(key, lambda: find(corpus, run, consensus))


def _asked_in_training(corpus: Corpus, run: Run, consensus: System) -> Mask:
    rows = arrays.rows_of(corpus)
    stored = PredictionBlock.objects.filter(system=consensus).values_list("instances", flat=True)
    was_read = np.isin(rows.instances, np.frombuffer(b"".join(stored), KEY))
    # A word that failed to train has nothing stored, and leaving it out would flatter the run.
    trained = list(run.words.values_list("lexelt", flat=True))
    has_failed = ~np.isin(rows.lexelts, trained) & (rows.added <= run.revision)
    return np.asarray(was_read | has_failed)


def _asked_in_combining(corpus: Corpus, run: Run, consensus: System) -> Mask:
    """What it answered, and what all the systems that it combines abstained on."""
    sources = list(run.sources.select_related("run").defer("run__weights"))
    columns = arrays.columns_of(corpus, [consensus, *sources])
    asked = np.any([asked_of_system(corpus, source) for source in sources], axis=0)
    answered = np.any([columns[source.pk].best != NONE for source in sources], axis=0)
    return np.asarray((columns[consensus.pk].best != NONE) | (asked & ~answered & ~learnt_on(corpus, run)))


def learnt_on(corpus: Corpus, run: Run) -> Mask:
    """The rows of the set that a combination learnt its weights on, if it has one."""
    if written := run.config.get("learn_on"):
        return fields.matching(corpus, written)
    return np.zeros(len(arrays.rows_of(corpus).instances), bool)
