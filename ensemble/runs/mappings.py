"""The stages that give a run its mapping between contexts and definitions, and the reading of it afterwards."""

import hashlib
import threading
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached
from django.db import transaction
from django.db.models import Count, Q

from corpora import files
from corpora.gold.revisions import labels_at
from corpora.models import Instance, Sense
from corpora.split_policy import LEARNING
from ensemble.evaluation.folds import FOLDS
from ensemble.learning.config import DEFINITIONS, Config
from ensemble.learning.mapping import parts, shipped
from ensemble.learning.mapping.parts import SHIPPED, GlossMapping
from ensemble.models import MappingPart, Run
from ensemble.runs.basis import find_basis, learning_fingerprint
from ensemble.runs.launching import run_of
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import load_words, plan_batches
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job, Unit

if TYPE_CHECKING:
    from ensemble.learning.mapping.examples import Examples

FEWEST_WORDS = 300
"""A corpus with fewer labelled words that have a choice of definitions learns no mapping of its own."""
_SAMPLE = 900
"""Instances, among which SemCor's sentences are looked for."""


def plan_choice(job: Job) -> list[Planned]:
    return [Planned("Choosing the mapping")] if DEFINITIONS in run_of(job).config["members"] else []


def choose(task: Assignment) -> Commit:
    """Keeps an earlier run's mapping, or else starts from the shipped one. Each run has its own copies."""
    run = run_of(task.job)
    own: dict[int, bytes] = {}
    if _has_enough_words(run):
        run.learnt_at, run.learnt_with = run.revision, learning_fingerprint(run)
        run.basis = find_basis(run)
    if run.basis:
        run.learnt_at = run.basis.learnt_at
        own = {part.fold: files.load(part.path) for part in run.basis.mapping_parts.all()}
    elif (given := shipped.shipped_parts(Config.from_dict(run.config))) and not _has_semcor(run):
        own = {SHIPPED: parts.to_bytes(given)}
    saved = [_save(run, fold, data) for fold, data in own.items()]

    def commit() -> None:
        run.save(update_fields=["basis", "learnt_at", "learnt_with"])
        run.mapping_parts.all().delete()
        MappingPart.objects.bulk_create(saved)

    return commit


def _has_enough_words(run: Run) -> bool:
    defined = Sense.objects.filter(~Q(definition=""), lexelt__corpus=run.corpus_id, origin=Sense.Origin.INVENTORY)
    with_choice = defined.order_by().values("lexelt").annotate(size=Count("id")).filter(size__gt=1)
    labels = labels_at(run.revision).filter(LEARNING.where(), revision__corpus=run.corpus_id)
    labelled = set(labels.values_list("instance__lexelt", flat=True).distinct())
    return len(labelled.intersection(with_choice.values_list("lexelt", flat=True))) >= FEWEST_WORDS


def _has_semcor(run: Run) -> bool:
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id, added__lte=run.revision)
    keys = list(instances.values_list("id", flat=True))
    sample = Instance.objects.filter(pk__in=keys[:: len(keys) // _SAMPLE + 1]).prefetch_related("passage")
    return shipped.has_semcor([instance.context for instance in sample])


def _save(run: Run, fold: int, data: bytes) -> MappingPart:
    path = files.save(f"{run.folder}/mapping-{fold}", data)
    return MappingPart(run=run, fold=fold, path=path, digest=hashlib.sha256(data).hexdigest())


def _is_to_learn(run: Run) -> bool:
    return run.learnt_at is not None and not run.mapping_parts.exclude(fold=SHIPPED).exists()


def plan_examples(job: Job) -> list[Planned]:
    run = run_of(job)
    return plan_batches(run) if _is_to_learn(run) else []


def collect_examples(task: Assignment) -> Commit:
    """Files a batch of words' examples. The unit's result lists the files, each with its fold and encoder."""
    from ensemble.learning.mapping import examples

    run, lexelts = run_of(task.job), task.payload["lexelts"]
    saved = [
        {"fold": fold, "encoder": encoder, "path": files.save(f"{_examples_folder(run)}/{lexelts[0]}-{fold}", data)}
        for (fold, encoder), found in examples_of(run, lexelts).items()
        for data in [examples.to_bytes(found)]
    ]
    return lambda: {"examples": saved}


def examples_of(run: Run, lexelts: list[int]) -> "Examples":
    from ensemble.learning.dataset import Dataset
    from ensemble.learning.mapping import examples

    counted = Sense.objects.filter(lexelt__in=lexelts).order_by().values("lexelt").annotate(size=Count("id"))
    with_choice = list(counted.filter(size__gt=1).values_list("lexelt", flat=True))
    words = [each.word for each in load_words(run, with_choice)]
    return examples.collect(Dataset.of(words, Config.from_dict(run.config), StoredCache(run.corpus)).words.values())


def _examples_folder(run: Run) -> str:
    return f"{run.folder}/examples"


def plan_parts(job: Job) -> list[Planned]:
    folds = range(FOLDS) if _is_to_learn(run_of(job)) else ()
    return [Planned(f"fold {fold + 1}", {"fold": fold}) for fold in folds]


def learn_fold(task: Assignment) -> Commit:
    from ensemble.learning.mapping import examples
    from ensemble.learning.mapping.training import learn_part

    run, fold = run_of(task.job), task.payload["fold"]
    collected = task.job.units.filter(state=Unit.State.DONE, result__has_key="examples").order_by("id")
    found: dict[int, list[examples.Example]] = {}
    for listed in collected.values_list("result__examples", flat=True):
        for file in listed:
            if file["fold"] == fold:
                found.setdefault(file["encoder"], []).extend(examples.from_bytes(files.load(file["path"])))
    given = _read(run).by_fold.get(SHIPPED, {})
    learnt = {encoder: learn_part(own, given.get(encoder)) for encoder, own in found.items()}
    part = _save(run, fold, parts.to_bytes(learnt))

    def commit() -> None:
        part.save()
        if run.mapping_parts.exclude(fold=SHIPPED).count() == FOLDS:
            transaction.on_commit(lambda: files.delete_folder(_examples_folder(run)), robust=True)

    return commit


@cached(LRUCache(4), key=lambda run: (run.pk, run.created_at), lock=threading.Lock())
def mapping_of(run: Run) -> GlossMapping:
    """Of a run that is past these stages."""
    return _read(run) if DEFINITIONS in run.config["members"] else GlossMapping()


def _read(run: Run) -> GlossMapping:
    return GlossMapping({part.fold: parts.from_bytes(files.load(part.path)) for part in run.mapping_parts.all()})


def describe_mapping(run: Run) -> str:
    """A sentence on where the run's mapping came from."""
    sources = ["SemCor"] if uses_shipped_mapping(run) else []
    if run.learnt_at is not None:
        sources.append("this corpus")
    if not sources:
        return "Definitions are matched by plain likeness, with no learnt mapping."
    sentence = f"Definitions are matched through a mapping learnt on {' and '.join(sources)}."
    if run.learnt_at not in (None, run.revision):
        sentence += f" It and the weights are kept from gold revision {run.learnt_at}, as few labels have changed."
    return sentence


def uses_shipped_mapping(run: Run) -> bool:
    return run.mapping_parts.filter(fold=SHIPPED).exists()
