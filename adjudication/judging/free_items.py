"""Which item a person gets next. Each query reads the head of an index, so its cost is the same in any campaign."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from adjudication.campaigns.settling import needed_at_first
from adjudication.models import HAS_FREE_PLACE, IS_LIVE, Campaign, Item, Lease
from corpora.prepared import prepared

STREAK = 30
"""A person stays with one word for this many instances, as reading a word's senses takes longer than judging."""
_LOOK_AHEAD = 100
"""How far down the order it looks for a word that nobody has, or for the rest of a document."""


def next_items(
    campaign: Campaign, user: int, last: Lease | None, now: datetime, count: int, shared: bool = True
) -> list[Item]:
    """Lock and give up to `count` items to follow the person's `last`. Any that others have locked are passed over.

    Unless `shared`, so are the items that everyone judges. Each has the key of the person's `lapsed_lease`, or None.
    """
    who = (campaign.pk, user, now)

    def in_order_of_preference() -> Iterator[list[Item]]:
        if last and campaign.reading_order:
            yield _further_in_document(*who, last.item_id, last.item.position, count=count, shared=shared)
        elif last and last.streak < STREAK:
            yield _of_word(*who, last.item.lexelt_id, count=min(count, STREAK - last.streak), shared=shared)
        if campaign.judges > 1:
            yield _begun(*who, needed_at_first(campaign))  # so that gold comes steadily
        yield (_of_unread_document if campaign.reading_order else _of_unused_word)(*who, shared=shared)
        yield _first(*who, shared=shared)

    return next(filter(None, in_order_of_preference()), [])


def free_for(campaign: int, user: int, now: datetime, shared: bool = True) -> QuerySet[Item]:
    """The items that have a place for the person, who has not answered, skipped or got them in hand."""
    has_had = ~Q(state=Lease.State.HELD) | Q(reserves=True) | Q(expires_at__gt=now)
    own = Lease.objects.filter(has_had, item=OuterRef("pk"), user=user)
    free = Item.objects.filter(HAS_FREE_PLACE, IS_LIVE, ~Exists(own), campaign=campaign)
    return free if shared else free.filter(everyone=False)


def _locking(user: int, items: QuerySet[Item]) -> QuerySet[Item]:
    """PostgreSQL checks the row again as it locks it, so a place that has just been taken is not given twice."""
    lapsed = Subquery(Lease.objects.filter(item=OuterRef("pk"), user=user).order_by().values("id"))
    return items.select_for_update(no_key=True, skip_locked=True, of=["self"]).annotate(lapsed_lease=lapsed)


def _among_first(items: QuerySet[Item]) -> QuerySet[Item]:
    return Item.objects.filter(HAS_FREE_PLACE, pk__in=items.values("id")[:_LOOK_AHEAD])


@prepared
def _of_word(campaign: int, user: int, now: datetime, lexelt: int, *, count: int, shared: bool) -> QuerySet[Item]:
    return _locking(user, free_for(campaign, user, now, shared).filter(lexelt=lexelt))[:count]


@prepared
def _further_in_document(
    campaign: int, user: int, now: datetime, item: int, position: int, *, count: int, shared: bool
) -> QuerySet[Item]:
    document = Item.objects.filter(pk=item).values("instance__document")
    further = _among_first(free_for(campaign, user, now, shared).filter(position__gt=position))
    return _locking(user, further.filter(instance__document__in=document))[:count]


@prepared
def _begun(campaign: int, user: int, now: datetime, at_first: int) -> QuerySet[Item]:
    begun = free_for(campaign, user, now).filter(everyone=False, judgements_needed__lt=at_first)
    return _locking(user, begun.order_by("judgements_needed", "position", "id"))[:1]


@prepared
def _of_unused_word(campaign: int, user: int, now: datetime, *, shared: bool) -> QuerySet[Item]:
    own = Lease.objects.filter(item=OuterRef("pk"), user=user, reserves=True)
    in_use = Item.objects.filter(~Exists(own), campaign=campaign, lexelt=OuterRef("lexelt"), reserved__gt=0)
    return _locking(user, _among_first(free_for(campaign, user, now, shared)).filter(~Exists(in_use)))[:1]


@prepared
def _of_unread_document(campaign: int, user: int, now: datetime, *, shared: bool) -> QuerySet[Item]:
    others = Lease.objects.filter(campaign=campaign, reserves=True).exclude(user=user)
    being_read = others.values("item__instance__document")
    return _locking(user, free_for(campaign, user, now, shared).exclude(instance__document__in=being_read))[:1]


@prepared
def _first(campaign: int, user: int, now: datetime, *, shared: bool) -> QuerySet[Item]:
    return _locking(user, free_for(campaign, user, now, shared))[:1]
