"""Handing out work. A lease keeps a person's place on an item, and lapses if they leave."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils import timezone

from accounts.models import User
from adjudication.campaigns import managing
from adjudication.campaigns.settling import settle
from adjudication.models import Campaign, Item, Lease
from corpora.models import Sense
from corpora.split_policy import MODEL_ADVICE

LEASE_TIME = timedelta(minutes=15)
MOST_HELD = 10
STREAK = 30
"""A person stays with one word for this many instances, as reading a word's senses takes longer than judging."""

HELD = Lease.State.HELD


def _live(now: datetime) -> QuerySet[Lease]:
    return Lease.objects.filter(state=HELD, expires_at__gt=now).order_by()


def wanted_from(campaign: Campaign, user: User) -> QuerySet[Item]:
    """The items that could still use this person's judgement, including those that others hold for now."""
    done = campaign.leases.filter(user=user).exclude(state=HELD).values("item")
    return campaign.live_items.filter(judgements_needed__gt=0).exclude(pk__in=done).order_by()


def _free_for(campaign: Campaign, user: User, now: datetime) -> QuerySet[Item]:
    had = Lease.objects.filter(~Q(state=HELD) | Q(expires_at__gt=now), item=OuterRef("pk"), user=user)
    holders = _live(now).filter(item=OuterRef("pk")).values("item").annotate(count=Count("id")).values("count")
    return campaign.live_items.filter(
        ~Exists(had),
        Q(everyone=True) | Q(judgements_needed__gt=Coalesce(Subquery(holders), 0)),
        judgements_needed__gt=0,
    )


def has_place(lease: Lease) -> bool:
    """Whether the person's answer would count. One whose lease lapsed keeps the place unless another has taken it."""
    item, now = lease.item, timezone.now()
    if item.state == Item.State.SENT_BACK:
        return False
    if item.everyone or (lease.state == HELD and lease.expires_at > now and item.judgements_needed):
        return True
    return item.judgements_needed > _live(now).filter(item=item).exclude(pk=lease.pk).count()


@transaction.atomic
def take(campaign: Campaign, user: User, count: int = 1, dealt: Collection[int] = ()) -> list[Lease]:
    """What the person holds, renewed, and then more up to `count`. Asking twice gives the same.

    The items that were `dealt` to their screen are not sent again, so they show no new suggestion.
    """
    managing.lock(campaign)
    if campaign.state != Campaign.State.OPEN:
        return []
    now = timezone.now()
    mine = campaign.leases.filter(user=user).select_related("item")
    held = list(
        mine.filter(state=HELD, expires_at__gt=now, item__judgements_needed__gt=0, item__instance__excluded=False)
    )
    last = held[-1] if held else mine.last()
    while len(held) < count and (items := _next_items(campaign, user, last, now, count - len(held))):
        for item in items:
            streak = last.streak % STREAK + 1 if last and last.item.lexelt_id == item.lexelt_id else 1
            last = Lease(campaign=campaign, item=item, user=user, expires_at=now + LEASE_TIME, streak=streak)
            again = {"unique_fields": ["item", "user"], "update_fields": ["expires_at", "streak"]}
            held += Lease.objects.bulk_create([last], update_conflicts=True, **again)  # type: ignore[arg-type]
    _update([lease for lease in held if lease.expires_at < now + LEASE_TIME * 0.9], expires_at=now + LEASE_TIME)
    if campaign.suggestions:
        fresh = [
            lease for lease in held if lease.item.suggestion_id and not lease.suggested and lease.item_id not in dealt
        ]
        _update([lease for lease in fresh if MODEL_ADVICE.allows(lease.item.instance.split)], suggested=True)
    return held


def _update(leases: list[Lease], **values: object) -> None:
    if leases:
        Lease.objects.filter(pk__in=[lease.pk for lease in leases]).update(**values)
    for lease in leases:
        vars(lease).update(values)


def _next_items(campaign: Campaign, user: User, last: Lease | None, now: datetime, count: int) -> list[Item]:
    def in_reading_order() -> Iterator[QuerySet[Item]]:
        free = _free_for(campaign, user, now)
        if last:
            yield free.filter(instance__document=last.item.instance.document, position__gt=last.item.position)[:count]
        if campaign.judges > 1:
            yield free.filter(everyone=False, judgements_needed__lt=campaign.judges)[:1]
        being_read = _live(now).filter(campaign=campaign).exclude(user=user).values("item__instance__document")
        yield free.exclude(instance__document__in=being_read)[:1]
        yield free[:1]

    def by_word() -> Iterator[QuerySet[Item]]:
        free = _free_for(campaign, user, now)
        if last and last.streak < STREAK:
            yield free.filter(lexelt=last.item.lexelt_id)[: min(count, STREAK - last.streak)]
        if campaign.judges > 1:
            yield free.filter(everyone=False, judgements_needed__lt=campaign.judges)[:1]  # so that gold comes steadily
        words_in_use = _live(now).filter(campaign=campaign).exclude(user=user).values("item__lexelt")
        yield free.exclude(lexelt__in=words_in_use)[:1]
        yield free[:1]

    for preferred in in_reading_order() if campaign.reading_order else by_word():
        if items := list(preferred):
            return items
    return []


def lease_on(campaign: Campaign, user: User, item_id: int) -> Lease:
    """The person's lease on an item. To them, an item that was never handed to them does not exist."""
    found = campaign.leases.filter(user=user, item=item_id).select_related("item__lexelt").first()
    if found is None:
        raise Http404("This item was never handed to you.")
    return found


@transaction.atomic
def skip(campaign: Campaign, user: User, item_id: int) -> None:
    """Pass an item over. It goes to someone else, and comes to this person again only if they ask."""
    managing.lock(campaign)
    lease = lease_on(campaign, user, item_id)
    managing.require_not_closed(campaign)
    if lease.state == HELD:
        lease.state = Lease.State.SKIPPED
        lease.save(update_fields=["state"])
        if lease.item.everyone:
            settle(campaign, [lease.item])


@transaction.atomic
def unskip(campaign: Campaign, user: User, item_id: int | None = None) -> None:
    """Take one skipped item back in hand, or let all of them come round again."""
    managing.lock(campaign)
    if item_id is None:
        campaign.leases.filter(user=user, state=Lease.State.SKIPPED).update(state=HELD, expires_at=timezone.now())
    elif (lease := lease_on(campaign, user, item_id)).state == Lease.State.SKIPPED:
        hold_again(lease)


def hold_again(lease: Lease) -> None:
    """Put an item back in the person's hand. If its place has been taken, the lease lapses at once."""
    lease.expires_at = timezone.now()
    if has_place(lease):
        lease.expires_at += LEASE_TIME
    lease.state = HELD
    lease.save(update_fields=["state", "expires_at"])


def suggestion_for(lease: Lease) -> Sense | None:
    """The classifiers' answer to show with an item. Only a lease that records having shown it gives one."""
    return lease.item.suggestion if lease.suggested and lease.campaign.suggestions else None
