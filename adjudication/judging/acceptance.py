"""Accepting a run's confident answers in bulk, as model-labelled gold, and taking that back.

Such a label is trained on and exported. It is nobody's judgement: it is never scored against, never shown as an
example, and gives way to any person's answer.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import User
from adjudication.models import Campaign, Item
from corpora.access import Role, require, visible_corpora
from corpora.formats.records import LABEL_SOURCES
from corpora.gold import revisions
from corpora.models import SHARED_SENSES, Amendment, Corpus, Label, Revision, Sense
from corpora.split_policy import BULK_LABELS
from ensemble.models import Run
from ensemble.predictions import arrays
from ensemble.predictions.arrays import Mask
from ensemble.predictions.results import Results, require_finished

THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
FEWEST_CHECKED = 20
"""A precision from fewer labelled instances says next to nothing."""
_Z_95 = 1.96
_SEEN_WITHIN = 0.001


@dataclass(frozen=True)
class Offer:
    """What accepting at one confidence would label, and how much of that is likely to be right."""

    min_confidence: float
    instances: int
    mean_confidence: float | None
    checked: int
    """Held-out answers, as confident as these, for instances that people labelled."""
    right: int

    @property
    def is_measured(self) -> bool:
        return self.checked >= FEWEST_CHECKED

    @property
    def precision(self) -> float | None:
        """As measured or else, with too few labels, as the run itself claims."""
        return self.right / self.checked if self.is_measured else self.mean_confidence

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        if not self.is_measured:
            return None
        size = self.checked + _Z_95**2
        middle = (self.right + _Z_95**2 / 2) / size
        half = _Z_95 * math.sqrt(self.right * (self.checked - self.right) / self.checked + _Z_95**2 / 4) / size
        return max(0.0, middle - half), min(1.0, middle + half)

    def __str__(self) -> str:
        found = f"Answers with a confidence of at least {self.min_confidence:g}: {self.instances:,}."
        if self.precision is None:
            return found
        if self.interval is None:
            basis = "the run's own mean confidence, which too few people's labels exist to check"
        else:
            low, high = self.interval
            basis = f"95% interval {low:.1%} to {high:.1%}, on {self.checked:,} held-out instances that people labelled"
        return f"{found} Estimated precision: {self.precision:.1%} ({basis})."


class Candidates:
    """The answers of a run that could be accepted now."""

    def __init__(self, run: Run) -> None:
        require_finished(run)
        self._results = results = Results(run, "latest")
        self._column = results.column(results.consensus)
        now = arrays.rows_of(run.corpus)
        outside_test = BULK_LABELS.mask(now.splits) & BULK_LABELS.mask(results.rows.splits)
        self._answered = results.learned & outside_test & ~now.excluded

    @cached_property
    def _open(self) -> Mask:
        """The rows that have no label, wait for no judge, and whose answer can still be chosen."""
        corpus = self._results.corpus
        live = Item.objects.filter(campaign__corpus=corpus).exclude(campaign__state=Campaign.State.CLOSED)
        waiting = live.filter(state=Item.State.OPEN) | Item.objects.filter(
            campaign__corpus=corpus, state=Item.State.CONFLICT
        )
        labelled = revisions.labels_at(corpus.revision).filter(revision__corpus=corpus)
        not_this_word = revisions.reached_by(corpus, LABEL_SOURCES.keys() - {Revision.Source.IMPORT})
        taken = [*waiting.values_list("instance", flat=True), *labelled.values_list("instance", flat=True)]
        in_use = Sense.objects.filter(lexelt__corpus=corpus, retired=False).exclude(origin=Sense.Origin.OUTSIDE)
        is_free = ~np.isin(self._results.rows.instances, taken + not_this_word)
        is_free &= ~np.isin(self._results.rows.lexelts, self._words_with_no_choice(in_use))
        return np.asarray(self._answered & is_free & np.isin(self._column.best, [*in_use.values_list("id", flat=True)]))

    def _words_with_no_choice(self, in_use: QuerySet[Sense]) -> list[int]:
        """Those with few labels whose only sense was named here. The run is certain of it for want of another."""
        named = Amendment.objects.filter(
            revision__corpus=self._results.corpus, revision__source=Revision.Source.SENSES, before__has_key="origin"
        )
        own = in_use.filter(lexelt__in=named.values("sense__lexelt")).exclude(name__in=SHARED_SENSES)
        sizes = Counter(own.values_list("lexelt", flat=True))
        labels = Counter(self._results.rows.lexelts[self._results.labelled].tolist())
        return [word for word, size in sizes.items() if size == 1 and labels[word] < FEWEST_CHECKED]

    def offer(self, min_confidence: float) -> Offer:
        if not 0 <= min_confidence <= 1:
            raise ValidationError("The least confidence is a number from 0 to 1.")
        results, sure = self._results, self._column.confidence >= min_confidence
        claimed = self._column.confidence[self._open & sure]
        checked = self._answered & results.labelled & sure
        right = checked & results.credit(results.consensus).right
        mean = float(claimed.mean()) if len(claimed) else None
        return Offer(min_confidence, len(claimed), mean, int(checked.sum()), int(right.sum()))

    def labels(self, min_confidence: float) -> dict[int, list[int]]:
        """By instance, its sense, all by key."""
        rows = self._open & (self._column.confidence >= min_confidence)
        pairs = zip(self._results.rows.instances[rows].tolist(), self._column.best[rows].tolist(), strict=True)
        return {instance: [sense] for instance, sense in pairs}


@transaction.atomic
def accept(user: User | None, run: Run, min_confidence: float, precision: float) -> Revision:
    """Label every open instance that the run is this sure of. `precision` is the estimate that the manager saw."""
    run.corpus = revisions.lock(run.corpus_id)
    if user:
        require(user, run.corpus, Role.MANAGER)
    candidates = Candidates(run)
    offer = candidates.offer(min_confidence)
    if not offer.instances or offer.precision is None:
        raise ValidationError("No instance without a label, outside the test split, has so sure an answer.", "conflict")
    if not abs(offer.precision - precision) <= _SEEN_WITHIN:
        raise ValidationError(f"That is not the present estimate, so nothing was accepted. {offer}", "conflict")
    reason = f"Accepted from the consensus of run {run.pk} ({run.title}). {offer}"
    return revisions.add_revision(run.corpus_id, candidates.labels(min_confidence), Revision.Source.MODEL, user, reason)


def acceptances(corpus: Corpus) -> QuerySet[Revision]:
    return corpus.revisions.filter(source=Revision.Source.MODEL).select_related("author")


def visible_acceptances(user: Any) -> QuerySet[Revision]:
    found = Revision.objects.filter(source=Revision.Source.MODEL, corpus__in=visible_corpora(user))
    return found.select_related("corpus", "author").order_by("-id")


def standing_labels(acceptance: Revision, at: int | None = None) -> list[int]:
    """The instances that still have the acceptance's label, at that revision or else today."""
    number = at or acceptance.corpus.revision
    accepted_again = Label.objects.filter(
        instance=OuterRef("instance"),
        number__gt=acceptance.number,
        number__lte=number,
        revision__source=acceptance.source,
    )
    own = acceptance.labels.filter(~Exists(accepted_again)).values("instance")
    labels = revisions.labels_at(number).filter(instance__in=own, source=acceptance.source)
    return sorted(set(labels.values_list("instance", flat=True)))


@transaction.atomic
def undo_acceptance(user: User | None, acceptance: Revision) -> int:
    """Clear its labels, but for those that people have replaced since. Gives how many it cleared."""
    acceptance.corpus = revisions.lock(acceptance.corpus_id)
    if user:
        require(user, acceptance.corpus, Role.MANAGER)
    if not (instances := standing_labels(acceptance)):
        raise ValidationError("None of its labels is left to undo.", "conflict")
    reason = f"Undoes revision {acceptance.number}."
    revisions.add_revision(acceptance.corpus_id, dict.fromkeys(instances, ()), Revision.Source.UNDO, user, reason)
    return len(instances)
