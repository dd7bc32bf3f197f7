"""Making gold of the estimates that are sure enough, and taking that back.

Such a label has the source `estimated`. It rests on people's judgements, so it is trained on and scored against.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from adjudication.campaigns.locks import stop_corpus
from adjudication.campaigns.retraining import retrain_when_due
from adjudication.campaigns.settling import settle_anew
from adjudication.estimates.labels import SoftLabel, soft_labels
from adjudication.judging.acceptance import standing_labels
from adjudication.models import Campaign, Item, Origin
from corpora.access import Role, require, visible_corpora
from corpora.formats.parts.errors import counted
from corpora.gold import revisions
from corpora.gold.history import merged_senses
from corpora.gold.restoring import History, Restorer, histories_of, until
from corpora.models import Corpus, Instance, Revision, Sense
from corpora.split_policy import BULK_LABELS

Source = Revision.Source

THRESHOLDS = (0.99, 0.95, 0.9, 0.8, 0.7)
LEAST_PROBABILITY = 0.5
LEFT_ALONE = {
    "waiting": "still being judged",
    "no_choice": "of a word with only one sense",
    "decided": "decided otherwise by an adjudicator",
    "test": "with another label in the test key",
    "estimated": "with another label from an earlier estimate",
    "labelled": "with another label",
}
_AGREES, _NEW, _REPLACES = "agrees", "new", "replaces"
_BATCH = 900


@dataclass(frozen=True)
class Offer:
    """What accepting at one probability would label."""

    min_probability: float
    labels: list[SoftLabel]
    replaced: int
    """How many of those have another label, which people gave or an import brought."""
    left_alone: dict[str, int]
    """How many are as sure and get no label, by the causes in `LEFT_ALONE`. Those that have that label are omitted."""

    @property
    def instances(self) -> int:
        return len(self.labels)

    @property
    def mean_probability(self) -> float | None:
        """The share of them that the model expects to be right."""
        return sum(label.probability for label in self.labels) / len(self.labels) if self.labels else None

    @property
    def notes(self) -> str:
        notes = [f"Labels replaced: {self.replaced:,}."] if self.replaced else []
        if self.left_alone:
            causes = ", ".join(f"{count:,} {LEFT_ALONE[cause]}" for cause, count in self.left_alone.items())
            notes.append(f"Left alone: {causes}.")
        return " ".join(notes)

    def __str__(self) -> str:
        found = f"Estimates of at least {self.min_probability:g}: {counted(self.instances, 'instance')} to label"
        sure = f", with a mean probability of {self.mean_probability:.1%}" if self.labels else ""
        return f"{found}{sure}. {self.notes}".strip()


class Candidates:
    """The estimates of a corpus, each with what accepting it would do.

    One fills a gap, or takes the place of a model's label. To `replace` is to overwrite imported and agreed labels
    too, outside the test split. Nothing overwrites an adjudicator's decision.
    """

    def __init__(self, corpus: Corpus, replace: bool = False) -> None:
        self._labels, self._replace = soft_labels(corpus), replace
        open_items = Item.objects.filter(campaign__corpus=corpus, state=Item.State.OPEN).exclude(origin=Origin.CHECK)
        waiting = open_items.exclude(campaign__state=Campaign.State.CLOSED)
        self._waiting = set(waiting.values_list("instance", flat=True))
        test = Instance.objects.filter(lexelt__corpus=corpus).exclude(BULK_LABELS.where("split"))
        self._test = set(test.values_list("id", flat=True))
        histories = histories_of(label.instance for label in self._labels)
        self._effects = [self._effect(label, histories[label.instance]) for label in self._labels]

    def _effect(self, label: SoftLabel, history: History) -> str:
        gold = history[-1]
        has_label = gold.is_label and gold.source != Source.MODEL
        if has_label and sorted(gold.senses) == list(label.likeliest):
            return _AGREES
        if has_label and gold.source in (Source.ADJUDICATED, Source.BULK):
            return "decided"
        if label.instance in self._waiting:
            return "waiting"
        if not label.has_choice:
            return "no_choice"
        if not has_label:
            return _NEW
        if label.instance in self._test:
            return "test"
        if gold.source == Source.ESTIMATED:
            return "estimated"
        return _REPLACES if self._replace else "labelled"

    def offer(self, min_probability: float) -> Offer:
        if not LEAST_PROBABILITY <= min_probability <= 1:
            raise ValidationError(f"The least probability is a number from {LEAST_PROBABILITY} to 1.")
        pairs = zip(self._labels, self._effects, strict=True)
        sure = [(label, effect) for label, effect in pairs if label.probability >= min_probability]
        counts = Counter(effect for _, effect in sure)
        taken = [label for label, effect in sure if effect in (_NEW, _REPLACES)]
        left_alone = {cause: counts[cause] for cause in LEFT_ALONE if counts[cause]}
        return Offer(min_probability, taken, counts[_REPLACES], left_alone)


@transaction.atomic
def accept(
    user: User | None, corpus: Corpus, min_probability: float, instances: int, replace: bool = False
) -> Revision:
    """Give gold wherever the estimate is this sure. `instances` is how many the manager's preview said that is."""
    corpus = stop_corpus(corpus.pk)
    if user:
        require(user, corpus, Role.MANAGER)
    offer = Candidates(corpus, replace).offer(min_probability)
    if not offer.instances:
        raise ValidationError(f"Nothing was labelled. {offer}", "conflict")
    if offer.instances != instances:
        raise ValidationError(f"That is not the present preview, so nothing was labelled. {offer}", "conflict")
    reason = (
        f"Dawid-Skene estimates of at least {min_probability:g}, with a mean probability of "
        f"{offer.mean_probability:.1%}, from {counted(sum(each.given.total() for each in offer.labels), 'judgement')}."
    )
    answers = {label.instance: list(label.likeliest) for label in offer.labels}
    revision = revisions.add_revision(corpus.pk, answers, Source.ESTIMATED, user, reason)
    _close_items(revision, answers)
    return revision


def _close_items(revision: Revision, answers: dict[int, list[int]]) -> None:
    """They no longer wait for an adjudicator, and their campaigns' rules no longer speak for them."""
    found = Item.objects.filter(instance__in=revision.labels.values("instance")).exclude(origin=Origin.CHECK)
    found = found.exclude(state__in=[Item.State.OPEN, Item.State.SENT_BACK])
    by_answer: dict[tuple[int, ...], list[int]] = {}
    for key, instance in found.values_list("id", "instance"):
        by_answer.setdefault(tuple(answers[instance]), []).append(key)
    for answer, keys in by_answer.items():
        for start in range(0, len(keys), _BATCH):
            items = Item.objects.filter(pk__in=keys[start : start + _BATCH])
            items.update(state=Item.State.LABELLED, revision=revision, answer=list(answer))
    for campaign in Campaign.objects.filter(pk__in=found.values("campaign")):
        retrain_when_due(campaign)


def acceptances(corpus: Corpus) -> QuerySet[Revision]:
    return corpus.revisions.filter(source=Source.ESTIMATED).select_related("author")


def visible_acceptances(user: Any) -> QuerySet[Revision]:
    found = Revision.objects.filter(source=Source.ESTIMATED, corpus__in=visible_corpora(user))
    return found.select_related("corpus", "author").order_by("-id")


@transaction.atomic
def undo(user: User | None, acceptance: Revision) -> int:
    """Give back the gold from before it, but where that has changed again. Gives how many labels it took back."""
    acceptance.corpus = stop_corpus(acceptance.corpus_id)
    if user:
        require(user, acceptance.corpus, Role.MANAGER)
    if not (instances := standing_labels(acceptance)):
        raise ValidationError("None of its labels is left to undo.", "conflict")
    _take_back(user, acceptance, instances, f"Undoes revision {acceptance.number}.")
    return len(instances)


def withdraw(user: User, corpus_id: int, instances: Collection[int]) -> None:
    """Take back these instances' estimated labels, as judgements behind them no longer count."""
    for acceptance in Revision.objects.filter(corpus=corpus_id, source=Source.ESTIMATED):
        acceptance.corpus = stop_corpus(corpus_id)
        if own := sorted(set(standing_labels(acceptance)).intersection(instances)):
            _take_back(user, acceptance, own, f"Judgements behind revision {acceptance.number} were set aside.")


def _take_back(user: User | None, acceptance: Revision, instances: list[int], reason: str) -> None:
    """An earlier label whose sense has been retired since is not given back."""
    corpus_id, before = acceptance.corpus_id, acceptance.number - 1
    lexelts = set(acceptance.labels.values_list("instance__lexelt", flat=True))
    senses = Sense.objects.filter(lexelt__corpus=corpus_id)
    restorer = Restorer(corpus_id, lexelts, merged_senses(senses))
    retired = set(senses.filter(retired=True).values_list("id", flat=True))
    earlier = {key: restorer.senses(until(history, before)) for key, history in histories_of(instances).items()}
    restored = {key: label for key, label in earlier.items() if retired.isdisjoint(label)}
    labels = {key: restored.get(key, []) for key in instances}
    revisions.add_revision(corpus_id, labels, Source.UNDO, user, reason, revisions.sources_of(restored, before))
    closed = Item.objects.filter(revision=acceptance, state=Item.State.LABELLED)
    reopened = [item for item in closed if item.instance_id in labels]
    for item in reopened:
        item.state, item.revision, item.answer = Item.State.OPEN, None, None
    settle_anew(reopened)
