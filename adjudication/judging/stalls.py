"""Instances that a campaign cannot finish with the people whom it has, and why."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.models import User
from adjudication.access import possible_judges, with_open_link
from adjudication.campaigns.settling import needed_at_first
from adjudication.models import Campaign, Item, Judgement, Lease, Origin
from corpora.access import Role

TOO_FEW, SKIPPED = "too_few_people", "skipped"
REASONS = {TOO_FEW: "Waiting, with too few people left", SKIPPED: "Waiting only for people who skipped it"}


@dataclass(frozen=True)
class Stalls:
    people: int | None = None
    """How many are there to judge. None if the campaign is closed, or more can come by its open link."""
    too_few_people: int = 0
    """Instances that would lack judgements even if all of them answered."""
    skipped: int = 0
    """Instances that can be finished only if someone who skipped them goes back."""
    skipped_by: list[str] = field(default_factory=list)


def stalls_of(campaign: Campaign) -> Stalls:
    if (people := _people(campaign)) is None:
        return Stalls()
    items = _stalled(campaign, people)
    counts = dict(items.order_by().values_list("reason").annotate(Count("id")))
    skippers: list[str] = []
    if SKIPPED in counts:
        skips = campaign.leases.filter(state=Lease.State.SKIPPED, item__in=items.filter(reason=SKIPPED).values("id"))
        skippers = list(people.filter(pk__in=skips.values("user")).values_list("username", flat=True))
    return Stalls(people.count(), counts.get(TOO_FEW, 0), counts.get(SKIPPED, 0), sorted(skippers))


def stalled_items(campaign: Campaign, reason: str) -> QuerySet[Item]:
    people = _people(campaign)
    return Item.objects.none() if people is None else _stalled(campaign, people).filter(reason=reason)


def _people(campaign: Campaign) -> QuerySet[User] | None:
    """The team or, with none named, the annotators and whoever else has joined in. And participants at work."""
    if campaign.state == Campaign.State.CLOSED or _admits_newcomers(campaign):
        return None
    expected = Q(pk__in=campaign.team.values("id"))
    if not campaign.team.exists():
        annotators = campaign.corpus.memberships.filter(role=Role.ANNOTATOR)
        joined_in = campaign.annotators.filter(Q(judged__gt=0) | Q(skipped__gt=0))
        expected = Q(pk__in=annotators.values("user")) | Q(pk__in=joined_in.values("user"))
    members = possible_judges(campaign.corpus).filter(expected).values("id")
    at_work = Q(open_link__participants__finished_at=None, open_link__participants__removed=False)
    participants = with_open_link(campaign).filter(at_work).values("open_link__participants")
    set_aside = campaign.annotators.filter(set_aside=True).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(pk__in=participants)).exclude(pk__in=set_aside)


def _admits_newcomers(campaign: Campaign) -> bool:
    taken = Count("open_link__participants", filter=Q(open_link__participants__removed=False))
    current = with_open_link(campaign).filter(open_link__expires_at__gt=timezone.now())
    return current.alias(taken=taken).filter(open_link__cap__gt=F("taken")).exists()


def _stalled(campaign: Campaign, people: QuerySet[User]) -> QuerySet[Any]:
    """The waiting items that need more people than have yet to answer or skip them, each with its `reason`."""
    size = people.count()
    fewest_if_shared = max(campaign.judges, 1 if campaign.team.count() == 1 else 2)
    finished = campaign.leases.exclude(state=Lease.State.HELD)
    items = campaign.live_items.filter(state=Item.State.OPEN, judgements_needed__gt=0).exclude(origin=Origin.CHECK)
    if size >= needed_at_first(campaign):  # so there is no need to go through those that nobody has begun
        items = items.filter(Q(everyone=True) | Q(pk__in=finished.values("item")))
    theirs = finished.filter(user__in=people.values("id"))
    given = _count(Judgement.objects.filter(status=Judgement.Status.CURRENT))
    needed = Case(When(everyone=True, then=fewest_if_shared - given), default=F("judgements_needed") + 0)
    with_skippers = size - _count(theirs.filter(state=Lease.State.ANSWERED))
    reason = Case(When(needed__gt=with_skippers, then=Value(TOO_FEW)), default=Value(SKIPPED))
    return items.alias(needed=needed).filter(needed__gt=size - _count(theirs)).annotate(reason=reason)


def _count(rows: QuerySet[Lease] | QuerySet[Judgement]) -> Coalesce:
    """Of those that belong to the outer query's item."""
    own = rows.filter(item=OuterRef("pk")).order_by().values("item")
    return Coalesce(Subquery(own.annotate(count=Count("id")).values("count")), 0)
