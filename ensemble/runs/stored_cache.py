"""What the learner keeps between runs: analyses as files, and vectors as rows."""

from collections.abc import Collection
from dataclasses import dataclass

from corpora import files
from corpora.models import Corpus
from ensemble.models import CacheEntry, Vector


@dataclass(frozen=True)
class StoredCache:
    corpus: Corpus
    keeps_analyses: bool = True
    """False in a request that only reads."""

    def get(self, key: str) -> bytes | None:
        entry = CacheEntry.objects.filter(corpus=self.corpus, key=key).first()
        try:
            return files.load(entry.path) if entry else None
        except FileNotFoundError:
            CacheEntry.objects.filter(corpus=self.corpus, key=key).delete()
            return None

    def put(self, key: str, value: bytes) -> None:
        if not self.keeps_analyses:
            return
        entry = CacheEntry(corpus=self.corpus, key=key, path=files.save(f"{self.corpus.folder}/cache/{key}", value))
        CacheEntry.objects.bulk_create([entry], ignore_conflicts=True)

    def get_many(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: bytes(vector.value) for key, vector in Vector.objects.in_bulk(list(keys)).items()}

    def put_many(self, values: dict[str, bytes]) -> None:
        # In order of key, so that two workers with the same texts cannot deadlock.
        rows = [Vector(key=key, corpus=self.corpus, value=values[key]) for key in sorted(values)]
        Vector.objects.bulk_create(rows, batch_size=250, ignore_conflicts=True)
