"""Handing out work. A lease keeps a person's place on an item, and lapses if they leave.

The counts in `Item.reserved` and `Annotator` follow the leases, so a lease's state is changed only here.
"""

import math
from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.utils import timezone

from accounts.models import User
from adjudication.campaigns import locks, managing
from adjudication.campaigns.settling import settle
from adjudication.judging.free_items import STREAK, free_for, next_items
from adjudication.models import IS_LIVE, Annotator, Campaign, Item, Judgement, Lease
from corpora.bulk import insert_row, update_row
from corpora.models import Sense
from corpora.prepared import prepared
from corpora.split_policy import MODEL_ADVICE

LEASE_TIME = timedelta(minutes=15)
MOST_HELD = 10
ENDED_NOTICE = "A manager has ended your part in this campaign."
_NEVER_HANDED = "This item was never handed to you."
_RELEASED_AT_ONCE = 500
_MOST_WAITS = 10

HELD, SKIPPED, ANSWERED = Lease.State.HELD, Lease.State.SKIPPED, Lease.State.ANSWERED


def wanted_from(campaign: Campaign, user: User) -> QuerySet[Item]:
    """The items that could still use this person's judgement, including those that others hold for now."""
    return wanted_by_key(campaign.pk, user.pk)


def wanted_by_key(campaign: int, user: int) -> QuerySet[Item]:
    done = Lease.objects.filter(item=OuterRef("pk"), user=user).exclude(state=HELD)
    set_aside = Annotator.objects.filter(campaign=campaign, user=user, set_aside=True)
    wanted = Item.objects.filter(IS_LIVE, campaign=campaign, judgements_needed__gt=0)
    # From the far end, where the person has done least.
    return wanted.filter(~Exists(done), ~Exists(set_aside)).order_by("-position")


def has_place(lease: Lease) -> bool:
    """Whether the person's answer would count. One whose lease lapsed keeps the place unless another has taken it."""
    item, now = lease.item, timezone.now()
    if item.state == Item.State.SENT_BACK:
        return False
    if item.everyone or (lease.state == HELD and lease.expires_at > now and item.judgements_needed):
        return True
    return item.judgements_needed > item.leases.filter(state=HELD, expires_at__gt=now).exclude(pk=lease.pk).count()


def take(
    campaign: Campaign, user: User, count: int = 1, dealt: Collection[int] = (), most_shared: float = math.inf
) -> list[Lease]:
    """What the person holds, renewed, and then more up to `count`. Asking twice gives the same.

    The items that were `dealt` to their screen are not sent again, so they show no new suggestion. Of the new ones,
    at most `most_shared` are items that everyone judges.
    """
    _release_lapsed(campaign)
    awaited = None
    for _ in range(_MOST_WAITS):
        with transaction.atomic():
            annotator = locks.lock_annotator(campaign, user, joining=True)
            assert annotator
            if campaign.state != Campaign.State.OPEN or annotator.set_aside:
                return []
            if awaited:
                Item.objects.select_for_update(no_key=True).filter(pk=awaited.pk).first()
            if held := _fill_hand(campaign, user, count, most_shared):
                _renew(held)
                _add_suggestions(campaign, [lease for lease in held if lease.item_id not in dealt])
                return held
            # Nobody is sent away because the last free items were locked for a moment.
            awaited = free_for(campaign.pk, user.pk, timezone.now(), most_shared > 0).first()
            if awaited is None:
                break
    return []


def _fill_hand(campaign: Campaign, user: User, count: int, most_shared: float) -> list[Lease]:
    now = timezone.now()
    held = _in_hand(campaign.pk, user.pk, now)
    latest = held or _latest(campaign.pk, user.pk)
    last = latest[-1] if latest else None
    while len(held) < count and (items := next_items(campaign, user.pk, last, now, count - len(held), most_shared > 0)):
        for item in items:
            if item.everyone:
                if most_shared <= 0:
                    continue
                most_shared -= 1
            streak = last.streak % STREAK + 1 if last and last.item.lexelt_id == item.lexelt_id else 1
            last = Lease(campaign=campaign, item=item, user=user, expires_at=now + LEASE_TIME, streak=streak)
            _hand_out(last)
            held.append(last)
    return held


@prepared
def _in_hand(campaign: int, user: int, now: datetime) -> QuerySet[Lease]:
    held = Lease.objects.filter(campaign=campaign, user=user, state=HELD, expires_at__gt=now)
    return held.filter(item__judgements_needed__gt=0, item__instance__excluded=False).select_related("item")


@prepared
def _latest(campaign: int, user: int) -> QuerySet[Lease]:
    return Lease.objects.filter(campaign=campaign, user=user).select_related("item").order_by("-id")[:1]


def _hand_out(lease: Lease) -> None:
    """Store a lease on a locked item, in place of one that the person let lapse."""
    lease.reserves = not lease.item.everyone
    if lapsed := vars(lease.item)["lapsed_lease"]:
        lease.pk = lapsed
        update_row(lease, expires_at=lease.expires_at, streak=lease.streak, reserves=lease.reserves)
    else:
        insert_row(lease)
    if lease.reserves:
        update_row(lease.item, reserved=lease.item.reserved + 1)


def _renew(held: list[Lease]) -> None:
    now = timezone.now()
    for lease in held:
        if lease.expires_at < now + LEASE_TIME * 0.9:
            update_row(lease, expires_at=now + LEASE_TIME)


def _add_suggestions(campaign: Campaign, leases: list[Lease]) -> None:
    for lease in leases if campaign.suggestions else ():
        if lease.item.suggestion_id and not lease.suggested and MODEL_ADVICE.allows(lease.item.instance.split):
            update_row(lease, suggested=True)


def _release_lapsed(campaign: Campaign) -> None:
    """Free the places of people who have left. It waits for no lock, as the next request will do what it leaves."""
    now = timezone.now()
    if _any_lapsed(campaign.pk, now):
        with transaction.atomic():
            lapsed = _lapsed(campaign.pk, now).select_for_update(no_key=True, skip_locked=True, of=["self", "item"])
            _release(list(lapsed.select_related("item")[:_RELEASED_AT_ONCE]))


def _lapsed(campaign: int, now: datetime) -> QuerySet[Lease]:
    return Lease.objects.filter(campaign=campaign, reserves=True, expires_at__lte=now).order_by("expires_at")


@prepared
def _any_lapsed(campaign: int, now: datetime) -> QuerySet[Lease, tuple[int]]:
    return _lapsed(campaign, now).values_list("id")[:1]


def _release(locked: list[Lease]) -> None:
    Lease.objects.filter(pk__in=[lease.pk for lease in locked]).update(reserves=False)
    places = Counter(lease.item_id for lease in locked)
    for count in set(places.values()):
        items = [item for item, own in places.items() if own == count]
        Item.objects.filter(pk__in=items).update(reserved=F("reserved") - count)


def take_away(campaign: Campaign, user: User) -> None:
    """End the leases that the person holds, and free their places. The caller has stopped the campaign."""
    held = campaign.leases.filter(user=user, state=HELD)
    _release(list(held.filter(reserves=True).select_for_update(no_key=True)))
    held.update(expires_at=timezone.now())


def lease_on(campaign: Campaign, user: User, item_id: int) -> Lease:
    """The person's lease on an item. To them, an item that was never handed to them does not exist."""
    return _only(_lease(campaign.pk, user.pk, item_id, locking=False))


def lock_annotator(campaign: Campaign, user: User) -> Annotator:
    """Begin a person's act on an item that was handed to them."""
    annotator = locks.lock_annotator(campaign, user)
    if annotator is None:
        raise Http404(_NEVER_HANDED)
    if annotator.set_aside:
        raise ValidationError(ENDED_NOTICE, "conflict")
    return annotator


def lock_lease(annotator: Annotator, item_id: int) -> Lease:
    """As `lease_on`, with the lease and its item locked. From now on the campaign's state is certain.

    The lease `was_judged` if the person has any judgement of its item, whatever its status.
    """
    lease = _only(_lease(annotator.campaign_id, annotator.user_id, item_id, locking=True))
    annotator.campaign.state = vars(lease)["campaign_state"]
    return lease


@prepared
def _lease(campaign: int, user: int, item: int, *, locking: bool) -> QuerySet[Lease]:
    found = Lease.objects.filter(campaign=campaign, user=user, item=item).select_related("item__lexelt").order_by()
    if not locking:
        return found
    was_judged = Exists(Judgement.objects.filter(item=item, user=user))
    locked = found.select_for_update(no_key=True, of=["self", "item"])
    return locked.annotate(campaign_state=F("campaign__state"), was_judged=was_judged)


def _only(found: list[Lease]) -> Lease:
    if not found:
        raise Http404(_NEVER_HANDED)
    return found[0]


def move(annotator: Annotator, lease: Lease, state: str, reserves: bool = False, **counts: int) -> None:
    """Give a locked lease another state, and keep the counts right. Any other `counts` of its item are saved too."""
    if reserves != lease.reserves:
        counts["reserved"] = lease.item.reserved + (1 if reserves else -1)
    if counts:
        update_row(lease.item, **counts)
    change = Counter([state])
    change[lease.state] -= 1
    update_row(annotator, judged=annotator.judged + change[ANSWERED], skipped=annotator.skipped + change[SKIPPED])
    update_row(lease, state=state, reserves=reserves)


@locks.annotators_transaction
def skip(campaign: Campaign, user: User, item_id: int) -> None:
    """Pass an item over. It goes to someone else, and comes to this person again only if they ask."""
    annotator = lock_annotator(campaign, user)
    lease = lock_lease(annotator, item_id)
    managing.require_not_closed(campaign)
    if lease.state == HELD:
        move(annotator, lease, SKIPPED)
        if lease.item.everyone or campaign.stop_early:  # they may have been the last whom it waited for
            settle(campaign, [lease.item])


@transaction.atomic
def unskip(campaign: Campaign, user: User, item_id: int | None = None) -> None:
    """Take one skipped item back in hand, or let all of them come round again."""
    if item_id is not None:
        annotator = lock_annotator(campaign, user)
        if (lease := lock_lease(annotator, item_id)).state == SKIPPED:
            hold_again(annotator, lease)
    elif known := locks.lock_annotator(campaign, user):
        campaign.leases.filter(user=user, state=SKIPPED).update(state=HELD, expires_at=timezone.now())
        update_row(known, skipped=0)


def lapse(annotator: Annotator, lease: Lease) -> None:
    """Leave the person as if the item had been handed to them and they had never come back."""
    move(annotator, lease, HELD)
    update_row(lease, expires_at=timezone.now())


def hold_again(annotator: Annotator, lease: Lease) -> None:
    """Put an item back in the person's hand. If its place has been taken, the lease lapses at once."""
    if has_place(lease):
        move(annotator, lease, HELD, reserves=not lease.item.everyone)
        update_row(lease, expires_at=timezone.now() + LEASE_TIME)
    else:
        lapse(annotator, lease)


def suggestion_for(lease: Lease) -> Sense | None:
    """The classifiers' answer to show with an item. Only a lease that records having shown it gives one."""
    return lease.item.suggestion if lease.suggested and lease.campaign.suggestions else None
