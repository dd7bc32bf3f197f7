"""How long a run will take: from the corpus's size, what earlier runs have left, and the pace that they kept here."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np
from django.db.models import Max

from corpora.models import Amendment, Corpus, Label, Sense
from ensemble.encoders import models
from ensemble.learning.config import DEFINITIONS, Config
from ensemble.learning.cost import Work, seconds_for
from ensemble.models import Run
from ensemble.predictions import arrays, cache
from ensemble.runs.basis import MOST_CHANGED
from ensemble.runs.launching import finished_runs, is_densely_tagged
from ensemble.runs.mappings import FEWEST_WORDS
from jobs.commands import usual_processes
from jobs.models import Job
from jobs.workers import live_slots

_RECENT = 50
_MOST_HEEDED = 5
_ALIKE = 10
"""A run that was expected to take over so many times as long, or as short, says little of this one's pace."""
_TARGETS_A_SENTENCE = 4
"""Where a run reads by sentence, so many targets cost about as much to encode as one does alone."""


@dataclass(frozen=True)
class Estimate:
    seconds: float
    earlier_runs: int
    """How many of this installation's runs set the pace. With none, it is that of the machine in the docs."""
    downloads: tuple[str, ...]
    """The encoders that must be fetched first, whose time is not counted."""


class Estimator:
    """For a corpus's next run. It reads what the presets have in common once."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def estimate(self, config: Config) -> Estimate:
        usual = self.usual_seconds(config)
        alike = [pair for pair in self._timed if usual / _ALIKE <= pair[0] <= usual * _ALIKE]
        nearest = sorted(alike, key=lambda pair: abs(math.log(pair[0] / usual)))[:_MOST_HEEDED]
        # The median, as a run may have shared the workers with others.
        pace = median(took / expected for expected, took in nearest) if nearest else 1.0
        downloads = tuple(name for name in config.encoders if not models.is_local(name))
        return Estimate(usual * pace, len(nearest), downloads)

    def usual_seconds(self, config: Config) -> float:
        """At the pace of the machine in the docs, with this installation's number of workers."""
        return seconds_for(self.work(config), config, self._workers)

    def work(self, config: Config) -> Work:
        rows = arrays.rows_of(self.corpus)
        configs = [(run.revision, Config.from_dict(run.config)) for run in self._earlier]
        # The last revision up to which each kind of work has been done.
        analysed = max((number for number, used in configs if used.reads_features), default=0)
        encoded = max((number for number, used in configs if used.encoders == config.encoders), default=0)
        fitted = max((number for number, used in configs if used == config), default=0)

        keys, sizes = np.unique(rows.lexelts, return_counts=True)
        has_mapping = DEFINITIONS in config.members and len(keys) >= FEWEST_WORDS and self._definitions > len(keys)
        learns_mapping = has_mapping and not (fitted and self._few_changes_since(fitted))
        if fitted and not learns_mapping:
            sizes = sizes[np.isin(keys, self._words_changed_since(fitted))]

        to_encode = int((rows.added > encoded).sum()) if config.encoders else 0
        if to_encode and self._is_dense:
            to_encode = math.ceil(to_encode / _TARGETS_A_SENTENCE)
        if config.encoders and not encoded:
            to_encode += self._definitions
        to_analyse = int((rows.added > analysed).sum())
        return Work(len(rows.instances), sizes.tolist(), to_analyse, to_encode, learns_mapping)

    def _words_changed_since(self, revision: int) -> list[int]:
        if revision >= self.corpus.revision:
            return []
        rows = arrays.rows_of(self.corpus)
        later = self.corpus.revisions.filter(number__gt=revision)
        labelled = Label.objects.filter(revision__in=later).values_list("instance__lexelt", flat=True).distinct()
        amended = Amendment.objects.filter(revision__in=later).values_list("sense__lexelt", "instance__lexelt")
        grown = np.unique(rows.lexelts[rows.added > revision]).tolist()
        return [*labelled, *(of_sense or of_instance for of_sense, of_instance in amended.distinct()), *grown]

    def _few_changes_since(self, revision: int) -> bool:
        """Roughly as `basis.find_basis` has it, without counting all the labels."""
        rows = arrays.rows_of(self.corpus)
        later = self.corpus.revisions.filter(number__gt=revision)
        if (rows.added > revision).any() or Amendment.objects.filter(revision__in=later).exists():
            return False
        return Label.objects.filter(revision__in=later).count() <= MOST_CHANGED * len(rows.instances)

    @cached_property
    def _workers(self) -> int:
        return live_slots() or usual_processes()

    @cached_property
    def _earlier(self) -> list[Run]:
        return list(finished_runs(self.corpus).filter(kind=Run.Kind.TRAINING))

    @cached_property
    def _timed(self) -> list[tuple[float, float]]:
        """What each of the installation's latest runs was expected to take at the usual pace, and what it took."""
        runs = Run.objects.filter(job__state=Job.State.FINISHED, usual_seconds__gt=0, job__started_at__isnull=False)
        found = runs.values_list("usual_seconds", "job__started_at", "job__finished_at")[:_RECENT]
        return [(usual, (end - start).total_seconds()) for usual, start, end in found if usual and start and end]

    @cached_property
    def _definitions(self) -> int:
        senses = Sense.objects.filter(lexelt__corpus=self.corpus)
        key = ("definitions", arrays.identity(self.corpus), Sense.objects.aggregate(last=Max("id"))["last"])
        return cache.get_or_compute(key, senses.exclude(definition="").count)

    @cached_property
    def _is_dense(self) -> bool:
        if self._earlier:
            return self._earlier[0].by_sentence
        key = ("is dense", arrays.identity(self.corpus))
        return cache.get_or_compute(key, lambda: is_densely_tagged(self.corpus, self.corpus.revision))


def usual_seconds_of(run: Run) -> float | None:
    """What a run that is under way was expected to take. None if its time will say nothing of the machine's pace."""
    units = run.job.units
    has_downloaded = units.filter(stage=0).exists()
    is_repeated = run.shared_path or units.filter(attempts__gt=1).exists()
    if has_downloaded or is_repeated:
        return None
    return Estimator(run.corpus).usual_seconds(Config.from_dict(run.config))
