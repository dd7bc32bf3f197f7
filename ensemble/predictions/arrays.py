"""A corpus's instances, gold and predictions as arrays that share their rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from corpora.formats.parts.names import key_spelling
from corpora.formats.records import SenseMap
from corpora.gold.history import sense_maps, splits_before_moves
from corpora.gold.revisions import labels_at
from corpora.models import Corpus, Instance, Label, Revision, Sense
from ensemble.evaluation.scorer import credit
from ensemble.models import PredictionBlock, System
from ensemble.predictions import cache
from ensemble.predictions.blocks import ANSWER, Keys

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NONE = -1
_PAIR = 1 << 40  # packs a gold set's number and a sense's key into one integer


@dataclass(frozen=True)
class Rows:
    """A corpus's instances, a row each."""

    instances: Keys
    """Ascending; an instance's position here is its row everywhere."""
    lexelts: Keys
    splits: NDArray[np.str_]
    excluded: Mask
    added: Keys
    """The revision that brought each."""

    def of(self, instances: Any) -> Keys:
        """The rows of these instance keys."""
        return np.asarray(np.searchsorted(self.instances, instances))


@dataclass(frozen=True)
class Gold:
    """The gold senses of each row."""

    sets: list[tuple[int, ...]]
    """The distinct sets of gold senses."""
    set_of: Keys
    """Each row's position in `sets`, or NONE."""
    version: Hashable
    """Names the `sets` among a corpus's golds, for caching what is worked out from them."""

    def senses(self, row: int) -> tuple[int, ...]:
        return self.sets[self.set_of[row]] if self.set_of[row] != NONE else ()

    def differs_from(self, other: "Gold") -> Mask:
        numbers = {senses: number for number, senses in enumerate(self.sets)}
        translated = np.array([*(numbers.get(senses, NONE - 1) for senses in other.sets), NONE])
        return np.asarray(self.set_of != translated[other.set_of])

    def filled_from(self, other: "Gold", rows: Mask) -> "Gold":
        """This gold, with the other's labels in those of the rows that have none here."""
        numbers = {senses: number for number, senses in enumerate(self.sets)}
        translated = np.array([*(numbers.setdefault(senses, len(numbers)) for senses in other.sets), NONE])
        set_of = np.where(rows & (self.set_of == NONE), translated[other.set_of], self.set_of)
        return Gold([*numbers], set_of, (self.version, other.version))

    def without(self, rows: Mask) -> "Gold":
        return replace(self, set_of=np.where(rows, NONE, self.set_of))


@dataclass(frozen=True)
class Credits:
    """What each sense earns against each gold set, where that is anything."""

    pairs: Keys
    values: Floats

    def of(self, gold_sets: Keys, senses: Keys) -> Floats:
        gold_sets, senses = np.broadcast_arrays(gold_sets, senses)
        wanted = gold_sets * _PAIR + senses
        # Most sets credit one sense, which is then their first pair. Searching for the rest is far slower.
        starts = np.searchsorted(self.pairs, np.arange(gold_sets.max(initial=0) + 2) * _PAIR)
        found = starts[gold_sets]
        several = np.diff(starts)[gold_sets] > 1
        found[several] = np.searchsorted(self.pairs, wanted[several])
        return np.where(self.pairs[found] == wanted, self.values[found], 0.0)


@dataclass(frozen=True)
class Column:
    """One system's answers. `best`, `confidence` and `margin` are by row; the rest, by answer."""

    best: Keys
    confidence: Floats
    margin: Floats
    rows: Keys
    senses: Keys
    weights: Floats


def identity(corpus: Corpus) -> tuple[Any, ...]:
    """What names a corpus's present instances in a cache's key."""
    return corpus.pk, corpus.created_at, corpus.edition


def rows_of(corpus: Corpus) -> Rows:
    def load() -> Rows:
        found = Instance.objects.filter(lexelt__corpus=corpus).order_by("id")
        values = found.values_list("id", "lexelt", "split", "excluded", "added")
        return Rows(*map(np.array, zip(*values, strict=True)))

    return cache.get_or_compute(("rows", identity(corpus)), load)


def rows_at(corpus: Corpus, revision: int) -> Rows:
    """The rows, with the splits that they had at that revision."""

    def load() -> Rows:
        rows = rows_of(corpus)
        moved = dict(splits_before_moves(corpus.pk, revision).values_list("instance", "had"))
        if not moved:
            return rows
        splits = rows.splits.astype("U10")
        splits[rows.of([*moved])] = [*moved.values()]
        return replace(rows, splits=splits)

    return cache.get_or_compute(("rows", identity(corpus), revision), load)


def gold_at(corpus: Corpus, revision: int) -> Gold:
    return _gold(corpus, revision, lambda: labels_at(revision))


def imported_gold(corpus: Corpus, after: int, until: int) -> Gold:
    """The labels that the imports between two revisions brought, whatever has become of them since."""

    def labels() -> QuerySet[Label]:
        imported = Label.objects.filter(revision__source=Revision.Source.IMPORT, sense__isnull=False)
        return imported.filter(number__gt=after, number__lte=until)

    return _gold(corpus, ("imported", after, until), labels)


def _gold(corpus: Corpus, version: Hashable, labels: Callable[[], QuerySet[Label]]) -> Gold:
    """A label that was accepted from a model is left out, as a score against it would be the model's own opinion."""

    def load() -> Gold:
        senses = defaultdict(set)
        by_people = labels().filter(revision__corpus=corpus).exclude(source=Revision.Source.MODEL)
        for instance, sense in by_people.values_list("instance", "sense"):
            senses[instance].add(sense)
        numbers: dict[tuple[int, ...], int] = {}
        rows = rows_of(corpus)
        set_of = np.full(len(rows.instances), NONE)
        set_of[rows.of([*senses])] = [numbers.setdefault(tuple(sorted(own)), len(numbers)) for own in senses.values()]
        return Gold([*numbers], set_of, version)

    return cache.get_or_compute(("gold", identity(corpus), version), load)


def credits_against(corpus: Corpus, against: Gold, grain: str, load_senses: Callable[[], dict[int, Sense]]) -> Credits:
    """What each sense would earn against each of a gold's sets, at this grain."""

    def compute() -> Credits:
        senses = load_senses()
        maps = defaultdict[int, SenseMap](SenseMap) if grain == "fine" else sense_maps(corpus, senses.values())
        family_of = {key: (s.lexelt_id, maps[s.lexelt_id].top(key_spelling(s.name))) for key, s in senses.items()}
        families = defaultdict(list)
        for key, family in family_of.items():
            families[family].append(key)
        earned = {np.iinfo(np.int64).max: 0.0}  # so that a search always lands on an entry
        for number, gold in enumerate(against.sets):
            names = [senses[key].name for key in gold]
            for key in {relative for sense in gold for relative in families[family_of[sense]]}:
                earned[number * _PAIR + key] = credit(senses[key].name, names, grain, maps[senses[key].lexelt_id])
        pairs = sorted(earned)
        return Credits(np.array(pairs), np.array([earned[pair] for pair in pairs]))

    links = grain != "fine" and corpus.sense_links.count()  # a sense map may be added at any time
    senses = Sense.objects.filter(lexelt__corpus=corpus).count()  # an answer file adds some without a revision
    return cache.get_or_compute(("credits", identity(corpus), against.version, grain, senses, links), compute)


def columns_of(corpus: Corpus, systems: Iterable[System]) -> dict[int, Column]:
    """Each system's answers by its key, in one query however many there are."""
    keys = {system.pk: ("column", system.pk, system.updated_at, corpus.edition) for system in systems}
    columns = {system: cache.recall(key) for system, key in keys.items()}
    if missing := [system for system, column in columns.items() if column is None]:
        pieces = defaultdict(list)
        for system, answers in PredictionBlock.objects.filter(system__in=missing).values_list("system", "answers"):
            pieces[system].append(answers)
        for system in missing:
            column = _column(np.frombuffer(b"".join(pieces[system]), ANSWER), rows_of(corpus))
            columns[system] = cache.keep(keys[system], column)
    return columns


def _column(answers: NDArray[np.void], corpus_rows: Rows) -> Column:
    answers = answers[answers["instance"] <= corpus_rows.instances[-1]]  # others came after the rows were read
    rows, size = corpus_rows.of(answers["instance"]), len(corpus_rows.instances)
    first = np.diff(rows, prepend=NONE) != 0
    best, confidence, margin = np.full(size, NONE), np.full(size, np.nan), np.zeros(size)
    for by_row, field in ((best, "sense"), (confidence, "confidence"), (margin, "margin")):
        by_row[rows[first]] = answers[field][first]
    return Column(best, confidence, margin, rows, answers["sense"].copy(), answers["weight"].copy())
