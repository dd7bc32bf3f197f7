"""What has happened to the gold that a model may learn from, since some revision."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from corpora.gold.revisions import rulings_at
from corpora.models import Corpus, Label, Revision
from corpora.split_policy import LEARNING

BY_PEOPLE = (
    Revision.Source.JUDGED,
    Revision.Source.AGREED,
    Revision.Source.ESTIMATED,
    Revision.Source.ADJUDICATED,
    Revision.Source.BULK,
)
"""The ways in which people's answers become gold. The pages call any of them a decision."""


@dataclass(frozen=True)
class Changes:
    """Counts of instances."""

    decisions: int = 0
    """Settled by people: by agreement, by an adjudicator, in bulk or from an estimate."""
    others: int = 0
    """Imported, accepted from a model, renamed by a merge, or left without their label."""

    @property
    def total(self) -> int:
        return self.decisions + self.others


def changes_since(corpus: Corpus, revision: int) -> Changes:
    """The instances outside the test split whose label is not what it was at a revision, such as a run's.

    An instance counts once, however often it changed, and not at all if the change was undone.
    """
    if revision >= corpus.revision:
        return Changes()
    later = Label.objects.filter(LEARNING.where(), revision__corpus=corpus, revision__number__gt=revision)
    gained = _lacking(corpus.revision, revision).filter(pk__in=later.values("pk"))
    lost = _lacking(revision, corpus.revision).filter(instance__in=later.values("instance"))
    decided = later.filter(revision__source__in=BY_PEOPLE).values("instance")
    decisions = gained.filter(source__in=BY_PEOPLE, instance__in=decided).values("instance").distinct().count()
    total = gained.values("instance").union(lost.values("instance")).count()
    return Changes(decisions, total - decisions)


def _lacking(number: int, other: int) -> QuerySet[Label]:
    """The labels at one revision that another lacks. “Not this word” is a label, though it has no sense."""
    of_instance = rulings_at(other).filter(instance=OuterRef("instance"), source=OuterRef("source"))
    same = of_instance.filter(Exact(Coalesce("sense", 0), Coalesce(OuterRef("sense"), 0)))
    return rulings_at(number).filter(~Exists(same))
