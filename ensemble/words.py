"""Hands a stored word to the learner."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from corpora import files
from corpora.gold import labels_at
from corpora.history import as_of
from corpora.models import Corpus, Instance, Lexelt, Sense
from ensemble.blocks import KEY, Keys
from ensemble.learning.word import Word
from ensemble.models import CacheEntry, Run, Vector


def load_word(run: Run, lexelt_id: int, only_labelled: bool = False) -> tuple[Word, Keys]:
    """The word as it was at the run's revision, and its instances' keys. A test instance's gold is never passed on.

    `only_labelled` leaves out the instances that no model learns from, which may be many.
    """
    lexelt = Lexelt.objects.get(pk=lexelt_id)
    senses = {sense.pk: sense for sense in as_of(lexelt.senses.all(), run.corpus_id, run.revision) if not sense.retired}
    labels = labels_at(run.revision).filter(instance__lexelt=lexelt, sense__in=senses)
    gold = defaultdict(list)
    for instance, sense in labels.order_by("id").values_list("instance", "sense"):
        gold[instance].append(senses[sense].name)
    found = lexelt.instances.filter(pk__in=labels.values("instance")) if only_labelled else lexelt.instances.all()
    instances = [each for each in as_of(found, run.corpus_id, run.revision) if not each.excluded]
    training = tuple(() if each.split == Instance.Split.TEST else tuple(gold[each.pk]) for each in instances)
    inventory = sorted(sense.name for sense in senses.values() if sense.origin == Sense.Origin.INVENTORY)
    known = set(inventory).union(*training)
    word = Word(
        name=lexelt.name,
        lemma=lexelt.lemma,
        pos=lexelt.pos,
        language=run.corpus.language,
        ids=tuple(f"{instance.split}:{instance.name}" for instance in instances),
        contexts=tuple(instance.context for instance in instances),
        gold=training,
        inventory=tuple(inventory),
        glosses={
            sense.name: (sense.definition, tuple(sense.examples))
            for sense in sorted(senses.values(), key=lambda sense: (sense.position, sense.pk))
            if sense.name in known and (sense.definition or sense.examples)
        },
    )
    return word, np.array([instance.pk for instance in instances], KEY)


def sense_keys(lexelt_id: int, names: Iterable[str]) -> Keys:
    keys = dict(Sense.objects.filter(lexelt=lexelt_id).values_list("name", "id"))
    return np.array([keys[name] for name in names], KEY)


@dataclass(frozen=True)
class StoredCache:
    corpus: Corpus

    def get(self, key: str) -> bytes | None:
        entry = CacheEntry.objects.filter(corpus=self.corpus, key=key).first()
        try:
            return files.load(entry.path) if entry else None
        except FileNotFoundError:
            CacheEntry.objects.filter(corpus=self.corpus, key=key).delete()
            return None

    def put(self, key: str, value: bytes) -> None:
        entry = CacheEntry(corpus=self.corpus, key=key, path=files.save(f"{self.corpus.folder}/cache/{key}", value))
        CacheEntry.objects.bulk_create([entry], ignore_conflicts=True)

    def get_many(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: bytes(vector.value) for key, vector in Vector.objects.in_bulk(list(keys)).items()}

    def put_many(self, values: dict[str, bytes]) -> None:
        # In order of key, so that two workers with the same texts cannot deadlock.
        rows = [Vector(key=key, corpus=self.corpus, value=values[key]) for key in sorted(values)]
        Vector.objects.bulk_create(rows, batch_size=250, ignore_conflicts=True)
