"""Finds the words that an earlier run trained on the very same data, without reading their text."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any

from django.db.models import Count, Max, Q

from corpora.gold.history import as_of
from corpora.gold.revisions import labels_at
from corpora.inventories import inventories_of
from corpora.models import Amendment, Instance, Lexelt, Sense
from ensemble.learning.config import Config
from ensemble.learning.fingerprint import learner_identity
from ensemble.learning.weighing import sampling_step
from ensemble.models import Run, TrainedWord
from ensemble.runs import outputs
from ensemble.runs.words import folds_of_documents, training_size

_OF_A_SENSE = attrgetter("pk", "name", "origin", "rank", "retired", "definition", "examples")


def fingerprints(run: Run, lexelts: Collection[int]) -> dict[int, str]:
    """By lexelt, a digest of everything that training it depends on."""
    facts = defaultdict(list)
    for lexelt, *values in _facts(run, lexelts):
        facts[lexelt].append(values)
    learner = learner_identity(Config.from_dict(run.config), run.corpus.language)
    mapping = list(run.mapping_parts.values_list("fold", "digest"))
    wordnets = [inventory.digest for inventory in inventories_of(run.corpus_id)]
    sampling = sampling_step(training_size(run))
    facts_of_run = (learner, run.by_sentence, folds_of_documents(run), mapping, wordnets, sampling)
    common = hashlib.sha256(ascii(facts_of_run).encode()).digest()
    return {lexelt: hashlib.sha256(common + ascii(own).encode()).hexdigest() for lexelt, own in facts.items()}


def _facts(run: Run, lexelts: Collection[int]) -> Iterator[tuple[Any, ...]]:
    """Rows that each begin with a lexelt. An instance changes only by an amendment, so counts stand for the text."""
    yield from Lexelt.objects.filter(pk__in=lexelts).values_list("id", "name", "lemma", "pos")
    for sense in as_of(Sense.objects.filter(lexelt__in=lexelts).order_by("id"), run.corpus_id, run.revision):
        yield sense.lexelt_id, _OF_A_SENSE(sense)
    instances = Instance.objects.filter(lexelt__in=lexelts).order_by().values_list("lexelt")
    yield from instances.annotate(Max("id"), then=Count("id", filter=Q(added__lte=run.revision)))
    amendments = Amendment.objects.filter(instance__lexelt__in=lexelts, revision__number__lte=run.revision)
    yield from amendments.order_by().values_list("instance__lexelt").annotate(Max("id"))
    labels = labels_at(run.revision).filter(instance__lexelt__in=lexelts)
    yield from labels.order_by("instance", "sense").values_list("instance__lexelt", "instance", "sense")


def earlier_words(digests: Mapping[int, str]) -> list[tuple[TrainedWord, bytes]]:
    """Those of the words that some run has trained to the same fingerprint, each with its output."""
    same = TrainedWord.objects.filter(lexelt__in=digests, fingerprint__in=digests.values())
    latest = {word.lexelt_id: word for word in same.order_by("id")}
    with suppress(FileNotFoundError):  # that run has just been deleted
        return list(outputs.read(sorted(latest.values(), key=attrgetter("path"))))
    return []
