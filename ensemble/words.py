"""Hands a stored word to the learner."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from corpora import files
from corpora.gold import gold_of
from corpora.models import Corpus, Instance, Lexelt, Sense
from ensemble.blocks import KEY, Keys
from ensemble.learning.word import Word
from ensemble.models import CacheEntry, Run, Vector


def load_word(run: Run, lexelt_id: int) -> tuple[Word, Keys]:
    """The word as the run sees it, and its instances' keys. A test instance's gold is never read."""
    lexelt = Lexelt.objects.get(pk=lexelt_id)
    instances = list(lexelt.instances.all())
    gold = gold_of(lexelt.instances.exclude(split=Instance.Split.TEST), run.revision)
    word = Word(
        name=lexelt.name,
        lemma=lexelt.lemma,
        pos=lexelt.pos,
        language=run.corpus.language,
        ids=tuple(f"{instance.split}:{instance.name}" for instance in instances),
        contexts=tuple(instance.context for instance in instances),
        gold=tuple(tuple(sense.name for sense in gold.get(instance.pk, [])) for instance in instances),
        inventory=tuple(lexelt.senses.filter(origin=Sense.Origin.INVENTORY).values_list("name", flat=True)),
    )
    return word, np.array([instance.pk for instance in instances], KEY)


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
