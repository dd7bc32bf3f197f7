"""How sure a run is of each target, in the bands that pages shade by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adjudication.editing.splits import kept_from_models
from corpora.models import Corpus, Instance
from corpora.split_policy import EARLY_SCORES
from ensemble.models import CONSENSUS, Run
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Floats, Mask
from ensemble.predictions.blocks import Keys

BANDS = {"torn": "Under 50%", "unsure": "50–70%", "likely": "70–90%", "sure": "90% or more"}
"""By the consensus's confidence."""
_EDGES = (0.5, 0.7, 0.9)
_DOUBTFUL = 2
"""How many of the bands are worth a look."""


@dataclass(frozen=True)
class Summary:
    """Of one document."""

    targets: int
    bands: dict[str, float]
    """The share of its targets in each."""
    doubtful: int

    @property
    def is_answered(self) -> bool:
        return any(self.bands.values())


class Shading:
    """A run's consensus on a corpus's rows. It says nothing of those on which no model may advise."""

    def __init__(self, corpus: Corpus, run: Run | None) -> None:
        self.corpus, self.run = corpus, run
        self.rows = arrays.rows_of(corpus)
        self.blind: Mask = np.isin(self.rows.instances, list(kept_from_models(corpus)))
        self.best: Keys = np.full(len(self.blind), NONE)
        self.confidence: Floats = np.zeros(len(self.blind))
        if run:
            system = run.systems.get(name=CONSENSUS)
            column = arrays.columns_of(corpus, [system])[system.pk]
            self.best, self.confidence = np.where(self.blind, NONE, column.best), column.confidence

    @cached_property
    def bands(self) -> Keys:
        """For each row, its place among `BANDS`, or NONE."""
        return np.where((self.best == NONE) | self.rows.excluded, NONE, np.digitize(self.confidence, _EDGES))

    def may_compare(self, row: int) -> bool:
        """Whether the row's gold may be set against the consensus. Counting those marks would give a hidden score."""
        return not self.run or not self.run.hides_test or EARLY_SCORES.allows(self.rows.splits[row])

    def summarise(self, names: Sequence[str], wanted: Mask) -> dict[str, Summary]:
        """For each of the corpus's documents that has any wanted row."""
        places = self._places(names)
        kept = wanted & ~self.rows.excluded & (places != NONE)
        sizes = np.bincount(places[kept], minlength=len(names))
        counts = [np.bincount(places[kept & (self.bands == band)], minlength=len(names)) for band in range(len(BANDS))]
        return {
            name: Summary(size, {band: n / size for band, n in zip(BANDS, own, strict=True)}, sum(own[:_DOUBTFUL]))
            for name, size, own in zip(names, sizes.tolist(), np.transpose(counts).tolist(), strict=True)
            if size
        }

    def _places(self, names: Sequence[str]) -> Keys:
        """For each row, the place of its document."""

        def load() -> Keys:
            place_of = {name: place for place, name in enumerate(names)}
            stored = dict(Instance.objects.filter(passage__corpus=self.corpus).order_by().values_list("id", "document"))
            return np.array([place_of.get(stored[key], NONE) for key in self.rows.instances.tolist()], np.int64)

        return cache.get_or_compute(("documents", arrays.identity(self.corpus)), load)
