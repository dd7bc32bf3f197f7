"""A word's map with today's gold on it. The page and the API both ask here."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.core.exceptions import ValidationError

from corpora.formats.parts.errors import counted, quote
from corpora.gold.revisions import labels_at
from corpora.models import Corpus, Instance, Lexelt, Sense, prefetch_text
from corpora.text.arrays import Bools, Floats, Ints
from ensemble.clusters.missing_senses import fit_no_sense
from ensemble.clusters.word_map import WordMap
from ensemble.maps.sources import Source, listed_senses, sources_of
from ensemble.models import StoredMap
from ensemble.predictions.blocks import KEY
from jobs.models import Job

TYPICAL = 3
STATES = {
    "ready": "The map is there.",
    "missing": "It has not been drawn since the word's uses last changed.",
    "drawing": "A job is drawing it.",
    "failed": "Its job failed or was cancelled.",
    "none": "The word has no use to map.",
}


@dataclass(frozen=True)
class Cluster:
    number: int
    """From 1, the largest first."""
    rows: Ints
    """Its uses, the most typical first."""
    typical: list[Instance]
    neighbours: list[str]
    senses: list[tuple[Sense, int]]
    """The gold of its uses, the commonest first."""
    possible_missing_sense: bool

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def shares(self) -> list[tuple[Sense, float]]:
        """Of all its uses, so that those with no gold leave a gap."""
        total = max(self.size, sum(count for _, count in self.senses))
        return [(sense, count / total) for sense, count in self.senses]


class ShownMap:
    """The uses of a word that have a place on its map, a row each."""

    def __init__(self, lexelt: Lexelt, stored: StoredMap, source: Source) -> None:
        self.lexelt, self._source = lexelt, source
        self.instances = np.frombuffer(stored.instances, KEY)
        self.drawing = WordMap.from_bytes(bytes(stored.drawing))
        self.has_old_definitions = stored.glosses_digest != source.glosses_digest

    @cached_property
    def version(self) -> str:
        """Differs whenever a cluster's number or an area may stand for other uses."""
        return hashlib.sha256(self.instances.tobytes() + self.drawing.places.tobytes()).hexdigest()[:16]

    @cached_property
    def senses(self) -> dict[int, Sense]:
        return self.lexelt.senses.defer("examples").in_bulk()

    @cached_property
    def listed(self) -> list[Sense]:
        return list(listed_senses().filter(lexelt=self.lexelt))

    @cached_property
    def gold(self) -> list[list[Sense]]:
        """By row."""
        labels = labels_at(self.lexelt.corpus.revision).filter(instance__lexelt=self.lexelt).order_by("id")
        by_instance = defaultdict(list)
        for instance, sense in labels.values_list("instance", "sense"):
            by_instance[instance].append(self.senses[sense])
        return [by_instance[key] for key in self.instances.tolist()]

    @cached_property
    def clusters(self) -> list[Cluster]:
        drawing, missing = self.drawing, self._fit_no_sense()
        order = np.argsort(-drawing.typicality, kind="stable")
        members = [order[drawing.clusters[order] == cluster] for cluster in range(len(drawing.telling))]
        typical = [self._without_copies(rows)[:TYPICAL] for rows in members]
        fetched = self.fetch(np.concatenate(typical))
        return [
            Cluster(
                number=place + 1,
                rows=rows,
                typical=[fetched[row] for row in typical[place].tolist()],
                neighbours=drawing.telling[place],
                senses=Counter(sense for row in rows.tolist() for sense in self.gold[row]).most_common(),
                possible_missing_sense=bool(missing[place]),
            )
            for place, rows in enumerate(members)
        ]

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know of an unusual word, in plain sentences."""
        size, name, notes = len(self.instances), self.lexelt.name, []
        if size == 1:
            notes.append(f"{name} has one use, so there is nothing to compare it with.")
        elif self.drawing.distinct == 1:
            notes.append(f"All {size:,} uses of {name} have the same context, so nothing tells them apart.")
        elif len(self.drawing.telling) == 1:
            contexts = counted(self.drawing.distinct, "different context")
            notes.append(f"{name} has only {contexts}, which is too few to divide into clusters.")
        elif size < len(self._source.instances):
            notes.append(f"The map shows {size:,} of the {len(self._source.instances):,} uses, drawn at random.")
        if not self.listed:
            notes.append(f"{name} has no senses yet. Choose a cluster, read its lines and name the sense.")
        elif unknown := [each.name for each in self.listed if each.name not in {*self._source.glosses, *self._rows}]:
            which = ", ".join(unknown[:3]) + (" and others" if len(unknown) > 3 else "")
            notes.append(f"With no definition or labelled use of {which}, a missing sense can't be told from those.")
        return notes

    def fetch(self, rows: Ints) -> dict[int, Instance]:
        """By row, with their text."""
        found = Instance.objects.prefetch_related(prefetch_text()).in_bulk(self.instances[rows].tolist())
        return {row: found[int(self.instances[row])] for row in rows.tolist()}

    def within(self, corners: Floats) -> Ints:
        """The rows inside a polygon of (m, 2) corners, the most typical of them first."""
        x, y = self.drawing.places.T
        inside = np.zeros(len(x), bool)
        for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            if y1 != y2:  # a ray from a point inside crosses an odd number of sides
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        rows = np.flatnonzero(inside)
        points = self.drawing.points[rows]
        return rows[np.argsort(-points @ points.sum(axis=0), kind="stable")]

    def _without_copies(self, rows: Ints) -> Ints:
        return rows[np.sort(np.unique(self.drawing.places[rows], axis=0, return_index=True)[1])]

    @cached_property
    def _rows(self) -> dict[str, Ints]:
        """By the name of each gold sense."""
        rows = defaultdict(list)
        for row, senses in enumerate(self.gold):
            for sense in senses:
                rows[sense.name].append(row)
        return {name: np.array(own) for name, own in rows.items()}

    def _fit_no_sense(self) -> Bools:
        labelled = dict(self._rows)
        unassignable = labelled.pop("U", np.zeros(0, int))
        return fit_no_sense(self.drawing, [sense.name for sense in self.listed], labelled, unassignable)


@dataclass(frozen=True)
class MapStatus:
    state: str
    """One of `STATES`."""
    notes: list[str]
    job: Job | None = None
    map: ShownMap | None = None


def word_named(corpus: Corpus, name: str) -> Lexelt:
    if lexelt := corpus.lexelts.filter(name=name).first():
        return lexelt
    raise ValidationError(f"{corpus.name} has no word {quote(name)}.")


def map_of(lexelt: Lexelt) -> MapStatus:
    """The word's map, or why there is none. A map of other uses is never shown: some may be test instances by now."""
    source = sources_of(lexelt.corpus, [lexelt.pk]).get(lexelt.pk)
    if source is None:
        return MapStatus("none", [f"{lexelt.name} has no use to map. Test and excluded instances are on no map."])
    stored = StoredMap.objects.filter(lexelt=lexelt).select_related("job").first()
    job = stored.job if stored else None
    if stored and stored.uses_digest == source.uses_digest:
        shown = ShownMap(lexelt, stored, source)
        return MapStatus("ready", shown.notes, job, shown)
    if job and job.active:
        return MapStatus("drawing", [], job)
    if job and not job.finished:
        return MapStatus("failed", [job.error or "The job was cancelled."], job)
    return MapStatus("missing", [])
