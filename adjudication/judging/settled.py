"""Every label that people have settled, whether by agreeing, deciding or having an estimate accepted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from adjudication.models import Decision
from corpora.gold.changes import BY_PEOPLE
from corpora.gold.revisions import last_labels
from corpora.models import Corpus, Instance, Label, Revision, Sense, prefetch_text
from corpora.split_policy import LEARNING
from ensemble.models import Run

Key = tuple[int, int]
"""A revision's number and an instance's key."""


@dataclass(frozen=True)
class Settled:
    revision: Revision
    instance: Instance
    senses: list[Sense]
    decision: Decision | None
    """If an adjudicator made it."""
    stands: bool


def ever_settled(corpus: Corpus) -> QuerySet[Any, Key]:
    """Newest first, with those that have been undone or replaced."""
    return _keys(_labels(corpus))


def used_by(run: Run) -> QuerySet[Any, Key]:
    """Those that stood when the run read the gold, on instances that it could learn from."""
    return _keys(_standing(run.corpus, run.revision).filter(LEARNING.where()))


def describe(corpus: Corpus, keys: Sequence[Key]) -> list[Settled]:
    """What to show of a page of them."""
    numbers, instance_keys = {number for number, _ in keys}, {instance for _, instance in keys}
    revisions = {each.number: each for each in corpus.revisions.filter(number__in=numbers).select_related("author")}
    instances = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text("passage"))
    by_key = instances.in_bulk(instance_keys)
    senses = defaultdict(list)
    for label in Label.objects.filter(instance__in=instance_keys, number__in=numbers).select_related("sense"):
        if label.sense:
            senses[label.number, label.instance_id].append(label.sense)
    made = Decision.objects.filter(instance__in=instance_keys).select_related("revision", "undone_by")
    decisions = {(each.revision.number, each.instance_id): each for each in made}
    standing = set(_keys(_standing(corpus, corpus.revision).filter(instance__in=instance_keys)))
    return [
        Settled(revisions[key[0]], by_key[key[1]], senses[key], decisions.get(key), key in standing) for key in keys
    ]


def _labels(corpus: Corpus) -> QuerySet[Label]:
    return Label.objects.filter(revision__corpus=corpus, revision__source__in=BY_PEOPLE)


def _standing(corpus: Corpus, number: int) -> QuerySet[Label]:
    """Those behind the gold at a revision. An undo or a merge repeats a label, and keeps only its source."""
    undone = Decision.objects.filter(
        instance=OuterRef("instance"), revision=OuterRef("revision"), undone_by__number__lte=number
    )
    made = _labels(corpus).filter(~Exists(undone), number__lte=number)
    alike = {"instance": OuterRef("instance"), "source": OuterRef("source")}
    is_latest = ~Exists(made.filter(**alike, number__gt=OuterRef("number")))
    return made.filter(is_latest, Exists(last_labels(number).filter(**alike)))


def _keys(labels: QuerySet[Label]) -> QuerySet[Any, Key]:
    return labels.order_by("-number", "-instance_id").values_list("number", "instance_id").distinct()
