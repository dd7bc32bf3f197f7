"""Setting one person's judgements in a campaign aside, and restoring them."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import User
from adjudication.access import possible_judges
from adjudication.campaigns import managing
from adjudication.campaigns.settling import most_judges, settle, waiting_for_team, withdraw_gold
from adjudication.judging import estimated_gold, leases
from adjudication.models import Annotator, Campaign, Item, Judgement, Origin
from corpora.access import Role, require
from corpora.formats.parts.errors import counted, quote
from corpora.models import Label, Revision

Status = Judgement.Status


@dataclass(frozen=True)
class Change:
    """What came of setting a person's judgements aside, or of restoring them."""

    annotator: str
    set_aside: bool
    judgements: int
    """How many stopped counting, or count again."""
    late: int
    """How many could not be restored, as others have filled their places."""
    gold_withdrawn: int
    gold_written: int

    def __str__(self) -> str:
        verb = "Set aside" if self.set_aside else "Restored"
        details = {
            "Kept as late, as others have filled their places": self.late,
            "Labels taken back": self.gold_withdrawn,
            "Labels written from the judgements that count now": self.gold_written,
        }
        done = f"{verb} {counted(self.judgements, 'judgement')} by {self.annotator}."
        return " ".join([done, *(f"{what}: {count:,}." for what, count in details.items() if count)])


@transaction.atomic
def set_aside(user: User, campaign: Campaign, annotator: str) -> Change:
    """Stop counting a person's judgements, and hand them no more items. Their places are offered to others.

    Their items are settled again without them, so gold that rested on them is taken back. A decision stands.
    """
    if person := _begin(user, campaign, annotator):
        Annotator.objects.update_or_create(campaign=campaign, user=person, defaults={"set_aside": True})
        leases.take_away(campaign, person)
    theirs = _judgements_by(campaign, annotator)
    current = theirs.filter(status=Status.CURRENT)
    items = list(campaign.items.filter(pk__in=current.values("item")))
    theirs.filter(set_aside_at=None).update(set_aside_at=timezone.now())
    count = current.update(status=Status.SET_ASIDE)
    settle(campaign, items)
    estimated_gold.withdraw(user, campaign.corpus_id, {i.instance_id for i in items if i.origin != Origin.CHECK})
    withdraw_gold(campaign, [item for item in items if item.state == Item.State.SENT_BACK and item.wrote_id])
    settle(campaign, list(waiting_for_team(campaign)))  # nothing waits for this person any more
    return Change(annotator, True, count, 0, *_gold_changes(campaign))


@transaction.atomic
def restore(user: User, campaign: Campaign, annotator: str) -> Change:
    """Count a person's judgements again, and let them go on. One whose place has been filled is kept as late."""
    if person := _begin(user, campaign, annotator):
        campaign.annotators.filter(user=person).update(set_aside=False)
    theirs = _judgements_by(campaign, annotator)
    aside = theirs.filter(status=Status.SET_ASIDE)
    late = aside.filter(item__in=_full_items(campaign)).update(status=Status.LATE)
    items = list(campaign.items.filter(pk__in=aside.values("item")))
    count = aside.update(status=Status.CURRENT)
    theirs.update(set_aside_at=None)
    settle(campaign, items)
    return Change(annotator, False, count, late, *_gold_changes(campaign))


def _begin(user: User, campaign: Campaign, annotator: str) -> User | None:
    """Stop the campaign, and find the person's account. An imported annotator has none, whoever has their name here."""
    managing.lock(campaign)
    require(user, campaign.corpus, Role.MANAGER)
    people = User.objects.none()
    if campaign.order != Origin.IMPORTED:
        may_judge = Q(pk__in=possible_judges(campaign.corpus).values("id"))
        people = User.objects.filter(may_judge | Q(pk__in=campaign.annotators.values("user")))
    person = people.filter(username=annotator).first()
    if person is None and not _judgements_by(campaign, annotator).exists():
        raise ValidationError(f"{quote(annotator)} is not an annotator of “{campaign.name}”.")
    return person


def _judgements_by(campaign: Campaign, annotator: str) -> QuerySet[Judgement]:
    return Judgement.objects.filter(item__campaign=campaign, annotator=annotator)


def _full_items(campaign: Campaign) -> QuerySet[Item]:
    """Those that have as many judgements as they may. An imported campaign has no such limit."""
    if campaign.order == Origin.IMPORTED:
        return Item.objects.none()
    current = Judgement.objects.filter(item=OuterRef("pk"), status=Status.CURRENT).order_by()
    count = Subquery(current.values("item").annotate(count=Count("id")).values("count"))
    return campaign.items.alias(count=count).filter(everyone=False, count__gte=most_judges(campaign))


def _gold_changes(campaign: Campaign) -> tuple[int, int]:
    """How many instances have had a label taken back, and how many one written, since the campaign was locked."""
    since = campaign.corpus.revisions.filter(number__gt=campaign.corpus.revision)
    changed = Label.objects.filter(revision__in=since).values("instance").distinct()
    undone = Q(revision__source=Revision.Source.UNDO)
    return changed.filter(undone).count(), changed.exclude(undone).count()
