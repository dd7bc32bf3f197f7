"""Deciding an instance's gold, and taking a decision back. Either adds a revision."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Prefetch, QuerySet

from accounts.models import User
from adjudication.answers import Inventory, check_comment, keys_of, take_in
from adjudication.campaigns.locks import stop_corpus
from adjudication.campaigns.retraining import retrain_when_due
from adjudication.campaigns.settling import settle_anew, state_after
from adjudication.judging.bulk import BulkPlan, plan_labels
from adjudication.judging.new_senses import take_back_new_sense
from adjudication.models import Campaign, Decision, Item, Origin
from corpora.access import Role, require, role_in, visible_corpora
from corpora.formats.parts.errors import counted
from corpora.gold import revisions
from corpora.gold.history import merged_senses
from corpora.gold.restoring import Restorer, histories_of, until
from corpora.models import Corpus, Instance, Label, Revision, Sense, prefetch_text
from ensemble.models import Run

MOST_IN_BULK = 10_000


@dataclass(frozen=True)
class BulkLabels:
    plan: BulkPlan
    decisions: list[Decision]

    def __str__(self) -> str:
        done = f"{counted(len(self.decisions), 'instance')} labelled"
        return " ".join([f"{done}, as gold revision {self.decisions[0].revision.number}.", *self.plan.notes])


def visible_decisions(user: Any) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(revision__corpus__in=visible_corpora(user))
    related = ("revision__author", "revision__corpus", "instance__lexelt", "undone_by")
    # The senses are joined, as SQLite cannot prefetch a thousand rows by a foreign key.
    labels = Prefetch("instance__labels", Label.objects.select_related("sense"))
    return decisions.select_related(*related).prefetch_related(labels, prefetch_text("instance__passage"))


def standing(corpus: Corpus) -> QuerySet[Decision]:
    """The corpus's decisions that have not been undone."""
    return Decision.objects.filter(revision__corpus=corpus, undone_by=None)


@transaction.atomic
def decide(
    user: User,
    instance: Instance,
    senses: Sequence[str],
    reason: str = "",
    run: Run | None = None,
    seen: int | None = None,
    replace: bool = False,
) -> Decision:
    """Give an instance its gold.

    `seen` is the corpus's revision when the user looked; a change to the instance since then is a conflict. Without
    it, so is another person's decision, unless the user asks to `replace` that.
    """
    corpus = revisions.lock(instance.lexelt.corpus_id)
    require(user, corpus, Role.ADJUDICATOR)
    if run and run.corpus_id != corpus.pk:
        raise ValidationError(f"Run {run.pk} is of another corpus.")
    check_comment(reason)
    chosen = Inventory(instance.lexelt, deciding=True).senses(senses)
    _check_seen(corpus, seen)
    if Instance.objects.filter(pk=instance.pk, excluded=True).exists():
        raise ValidationError(f"{instance.name} is excluded, so it takes no label. Bring it back first.", "conflict")
    if seen is None and not replace:
        _spare_others_decision(user, corpus, instance, chosen)
    unseen = [change for change in revisions.history_of(instance) if seen is not None and change.revision.number > seen]
    if unseen and not _are_own_and_undone(unseen, user):
        latest = unseen[0]
        repeated = instance.decisions.filter(revision=latest.revision, revision__author=user).first()
        if repeated and set(latest.senses) == set(chosen):
            return repeated  # the same request, sent twice
        who = latest.revision.author or "A campaign"
        now = " or ".join(sense.name for sense in latest.senses)
        raise ValidationError(f"{who} has just made this instance {now or 'unlabelled'}. Look again.", "conflict")
    return _record(user, corpus, [instance], chosen, Revision.Source.ADJUDICATED, reason, run)[0]


@transaction.atomic
def decide_in_bulk(
    user: User,
    corpus: Corpus,
    instances: Collection[int],
    senses: Sequence[str],
    reason: str = "",
    seen: int | None = None,
    replace: bool = False,
    pass_over: bool = False,
) -> BulkLabels:
    """Give instances of one word the same senses, in one revision. Undoing any of the decisions undoes them all.

    `plan_labels` says which of them take the label.
    """
    corpus = revisions.lock(corpus.pk)
    require(user, corpus, Role.ADJUDICATOR)
    check_comment(reason)
    if not 0 < len(instances) <= MOST_IN_BULK:
        raise ValidationError(f"Choose from 1 to {MOST_IN_BULK:,} instances.")
    found = list(Instance.objects.filter(lexelt__corpus=corpus, pk__in=instances).only("lexelt", "split", "excluded"))
    if len(found) != len(set(instances)) or len({instance.lexelt_id for instance in found}) > 1:
        raise ValidationError(f"The instances must all be of one word of {corpus.name}.")
    _check_seen(corpus, seen)
    chosen = Inventory(found[0].lexelt).senses(senses)
    plan = plan_labels(corpus, found, replace, pass_over)
    if seen is not None and Label.objects.filter(instance__in=plan.chosen, number__gt=seen).exists():
        raise ValidationError("The gold of some of these has changed since you looked. Look again.", "conflict")
    return BulkLabels(plan, _record(user, corpus, plan.chosen, chosen, Revision.Source.BULK, reason))


def _check_seen(corpus: Corpus, seen: int | None) -> None:
    """A number that is too high, such as some other key, would let every change pass as seen."""
    if seen is not None and seen > corpus.revision:
        raise ValidationError(f"seen is {seen}, but the latest revision of {corpus.name} is {corpus.revision}.")


def _spare_others_decision(user: User, corpus: Corpus, instance: Instance, chosen: list[Sense]) -> None:
    last = standing(corpus).filter(instance=instance).select_related("revision__author").first()
    if last is None or last.revision.author == user:
        return
    now = revisions.gold_of([instance], corpus.revision).get(instance.pk, [])
    is_last_word = revisions.sources_of([instance.pk], corpus.revision).get(instance.pk) == last.revision.source
    if is_last_word and set(now) != set(chosen):
        decided = " or ".join(sense.name for sense in now) or "not this word"
        advice = f"To overwrite that, send seen={corpus.revision} or replace=true."
        raise ValidationError(
            f"{last.revision.author} has decided that this instance is {decided}. {advice}", "conflict"
        )


def _record(
    user: User,
    corpus: Corpus,
    instances: list[Instance],
    senses: list[Sense],
    source: str,
    reason: str,
    run: Run | None = None,
) -> list[Decision]:
    if not senses:
        reason = f"Not this word. {reason}".strip()
    keys = {instance.pk: [sense.pk for sense in senses] for instance in instances}
    revision = revisions.add_revision(corpus.pk, keys, source, user, reason)
    take_in(revision, senses)
    items = _items_of(keys).exclude(state=Item.State.SENT_BACK)
    items.filter(everyone=False).update(judgements_needed=0)
    items.update(state=state_after(revision), revision=revision, answer=keys_of(senses))
    for campaign in Campaign.objects.filter(pk__in=items.values("campaign")):
        retrain_when_due(campaign)
    return Decision.objects.bulk_create([Decision(revision=revision, instance=i, run=run) for i in instances], 1000)


def _are_own_and_undone(changes: list[revisions.Change], user: User) -> bool:
    return changes[0].revision.source == Revision.Source.UNDO and all(c.revision.author == user for c in changes)


def _items_of(instances: Collection[int]) -> QuerySet[Item]:
    return Item.objects.filter(instance__in=instances).exclude(origin=Origin.CHECK)


@transaction.atomic
def undo(user: User, decision: Decision) -> int:
    """Restores the gold from before the decision's revision, which stays in the history. Gives how many it restored.

    Of instances that were labelled in bulk, any that has been changed again keeps that change. A sense that was
    named in the same step goes too.
    """
    corpus, revision = stop_corpus(decision.revision.corpus_id), decision.revision
    require(user, corpus, Role.ADJUDICATOR)
    if revision.author_id != user.pk and role_in(user, corpus) != Role.MANAGER:
        raise PermissionDenied("Only its author or a manager can undo a decision.")
    before = _restorable(corpus, revision)
    reason, sources = f"Undoes revision {revision.number}.", revisions.sources_of(before, revision.number - 1)
    undoing = revisions.add_revision(corpus.pk, before, Revision.Source.UNDO, user, reason, sources)
    standing(corpus).filter(revision=revision, instance__in=before).update(undone_by=undoing)
    decision.refresh_from_db(fields=["undone_by"])
    others = standing(corpus).filter(instance__in=before).select_related("revision").order_by("id")
    earlier = {each.instance_id: each.revision for each in others}
    reopened = []
    for item in _items_of(before).filter(revision=revision).exclude(state=Item.State.SENT_BACK):
        if (last := earlier.get(item.instance_id)) and last.number > item.seen:
            item.state = state_after(last)
            item.revision = last
            item.answer = sorted(before[item.instance_id])
            item.save(update_fields=["state", "revision", "answer"])
        else:
            item.state, item.revision, item.answer = Item.State.OPEN, None, None
            reopened.append(item)
    settle_anew(reopened)
    take_back_new_sense(user, revision)
    return len(before)


def _restorable(corpus: Corpus, revision: Revision) -> dict[int, list[int]]:
    """By instance, the senses from before the revision, where its decision is still the last word."""
    instances = Instance.objects.filter(pk__in=standing(corpus).filter(revision=revision).values("instance"))
    later = standing(corpus).filter(instance__in=instances, revision__number__gt=revision.number)
    lexelts = set(instances.values_list("lexelt", flat=True))
    senses = Sense.objects.filter(lexelt__in=lexelts)
    restorer = Restorer(corpus.pk, lexelts, merged_senses(senses))
    histories = histories_of(instances.values_list("id", flat=True))
    changed = {
        key
        for key, history in histories.items()
        if set(restorer.senses(until(history, revision.number))) != set(restorer.senses(history))
        or history[-1].source != revision.source
    }
    obstacles = {
        "Undo the later decision on it first.": set(later.values_list("instance", flat=True)),
        "It is excluded. Bring it back first.": set(instances.filter(excluded=True).values_list("id", flat=True)),
        "Its gold has changed since. Decide it again instead.": changed,
    }
    free = sorted(set(histories).difference(*obstacles.values()))
    before = {key: restorer.senses(until(histories[key], revision.number - 1)) for key in free}
    if senses.filter(pk__in={sense for label in before.values() for sense in label}, retired=True).exists():
        raise ValidationError("That would bring back a sense that has been retired. Decide again instead.", "conflict")
    if before:
        return before
    raise ValidationError(next((why for why, hit in obstacles.items() if hit), "It is already undone."), "conflict")
