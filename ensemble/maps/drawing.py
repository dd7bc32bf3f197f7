"""Drawing maps: a job of its own, and a stage of training, which has made the vectors anyway."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
from django.db import transaction
from django.db.models import Count

from corpora.gold import revisions
from corpora.models import Corpus, Instance, Lexelt
from ensemble.clusters.word_map import draw_map
from ensemble.encoders import models
from ensemble.encoders.vectors import VectorSource
from ensemble.encoders.windows import Window, window_to_encode
from ensemble.learning.word import Entry
from ensemble.maps.few_labels import words_to_represent
from ensemble.maps.sources import Source, encoder_of, in_parts, mappable, outdated, sources_of
from ensemble.models import StoredMap
from ensemble.predictions.blocks import KEY
from ensemble.runs.launching import is_densely_tagged, run_of
from ensemble.runs.stored_cache import StoredCache
from jobs import lifecycle
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job

MOST_USES = 10_000
"""On one map. A word with more shows a sample."""
_SLOW_TO_DRAW = 1000
"""Uses. Training draws the map of such a word, so that nobody waits for it."""
_USES_AN_ENCODING = 300
_USES_A_DRAWING = 1000


@transaction.atomic
def request_maps(corpus: Corpus, lexelts: Collection[int]) -> list[Job]:
    """Have these words' maps drawn, unless they are up to date. Gives the jobs that are drawing any of them."""
    corpus = revisions.lock(corpus.pk)
    busy = StoredMap.objects.filter(lexelt__corpus=corpus, job__state__in=Job.ACTIVE).values_list("lexelt", "job")
    under_way = {lexelt: job for lexelt, job in busy if lexelt in lexelts}
    jobs = list(Job.objects.filter(pk__in=set(under_way.values())))
    if wanted := outdated(corpus, set(lexelts) - under_way.keys()):
        with lifecycle.starting("maps", corpus.folder) as job:
            _store([StoredMap(lexelt_id=lexelt, job=job) for lexelt in wanted], ["job"])
        jobs.append(job)
    return jobs


def corpus_of(job: Job) -> Corpus:
    return Corpus.objects.get(pk=job.scope.rpartition("/")[2])


def plan_download(job: Job) -> list[Planned]:
    name = encoder_of(corpus_of(job))
    return [] if models.is_local(name) else [Planned(name, {"name": name})]


def plan_encoding(job: Job) -> list[Planned]:
    """Small units, for the workers to share. They go by passage, so that a sentence's targets are encoded together."""
    corpus = corpus_of(job)
    drawn = {key for source in _sources_for(job).values() for key in _shown(source)}
    in_order = mappable().filter(lexelt__map__job=job).order_by("passage_id", "start").values_list("id", flat=True)
    keys, size = [key for key in in_order if key in drawn], _USES_AN_ENCODING
    by_sentence = is_densely_tagged(corpus, corpus.revision)
    parts = [keys[start : start + size] for start in range(0, len(keys), size)]
    return [
        Planned(f"part {number:,} of {len(parts):,}", {"instances": part, "by_sentence": by_sentence}, len(part))
        for number, part in enumerate(parts, start=1)
    ]


def encode_uses(task: Assignment) -> Commit:
    corpus = corpus_of(task.job)
    _vectors_of(corpus).vectors(_windows(task.payload["instances"], task.payload["by_sentence"]))
    return lambda: None


def plan_drawing(job: Job) -> list[Planned]:
    corpus = corpus_of(job)
    return list(_batches(_sources_for(job), is_densely_tagged(corpus, corpus.revision)))


def plan_after_training(job: Job) -> list[Planned]:
    """The maps that the run's queue needs and those that are slow to draw, if the run has made their vectors."""
    run = run_of(job)
    if encoder_of(run.corpus) not in run.config["encoders"]:
        return []
    sizes = mappable().filter(lexelt__corpus=run.corpus).order_by().values("lexelt").annotate(size=Count("id"))
    large = sizes.filter(size__gte=_SLOW_TO_DRAW).values_list("lexelt", flat=True)
    return list(_batches(outdated(run.corpus, words_to_represent(run.corpus).union(large)), run.by_sentence))


def draw_maps(task: Assignment) -> Commit:
    corpus = corpus_of(task.job)
    vectors, lexelts = _vectors_of(corpus), corpus.lexelts.in_bulk(task.payload["lexelts"])
    drawn = [
        _draw(lexelts[lexelt], source, vectors, task.payload["by_sentence"])
        for lexelt, source in sources_of(corpus, lexelts).items()
    ]
    return lambda: _store(drawn, ["uses_digest", "glosses_digest", "instances", "representatives", "drawing"])


def _draw(lexelt: Lexelt, source: Source, vectors: VectorSource, by_sentence: bool) -> StoredMap:
    keys = np.array(_shown(source), KEY)
    entry = Entry(lexelt.name, lexelt.lemma, lexelt.pos, lexelt.corpus.language, glosses=source.glosses)
    word_map = draw_map(entry, _windows(keys.tolist(), by_sentence), vectors.vectors)
    return StoredMap(
        lexelt=lexelt,
        uses_digest=source.uses_digest,
        glosses_digest=source.glosses_digest,
        instances=keys.tobytes(),
        representatives=keys[word_map.representatives].tobytes(),
        drawing=word_map.to_bytes(),
    )


def _store(maps: list[StoredMap], fields: list[str]) -> None:
    # In order of key, so that two jobs with the same words cannot deadlock.
    maps = sorted(maps, key=lambda each: each.lexelt_id)
    StoredMap.objects.bulk_create(maps, 100, update_conflicts=True, unique_fields=["lexelt"], update_fields=fields)


def _sources_for(job: Job) -> dict[int, Source]:
    lexelts = StoredMap.objects.filter(job=job).values_list("lexelt", flat=True)
    return sources_of(corpus_of(job), list(lexelts))


def _batches(sources: Mapping[int, Source], by_sentence: bool) -> Iterator[Planned]:
    batches: list[dict[int, int]] = []
    for lexelt, source in sources.items():
        if not batches or sum(batches[-1].values()) >= _USES_A_DRAWING:
            batches.append({})
        batches[-1][lexelt] = min(len(source.instances), MOST_USES)
    for number, batch in enumerate(batches, start=1):
        payload = {"lexelts": list(batch), "by_sentence": by_sentence}
        yield Planned(f"part {number:,} of {len(batches):,}", payload, sum(batch.values()))


def _shown(source: Source) -> list[int]:
    """The instances on the word's map, in order of key."""
    return sorted(np.random.default_rng(0).permutation(source.instances)[:MOST_USES].tolist())


def _vectors_of(corpus: Corpus) -> VectorSource:
    return VectorSource(encoder_of(corpus), StoredCache(corpus))


def _windows(keys: list[int], by_sentence: bool) -> list[Window]:
    """The same that a run would encode."""
    windows = {}
    for part in in_parts(keys):
        for instance in Instance.objects.filter(pk__in=part).prefetch_related("passage"):
            context = instance.context
            windows[instance.pk] = window_to_encode(replace(context, shared=context.shared and by_sentence))
    return [windows[key] for key in keys]
