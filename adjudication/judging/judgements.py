"""What an annotator does with an item: answer it, change or undo the answer, and flag it."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.models import User
from adjudication.answers import Inventory, check_comment, keys_of, names_of, senses_in
from adjudication.campaigns import locks, managing
from adjudication.campaigns.retraining import retrain_when_due
from adjudication.campaigns.settling import settle
from adjudication.judging import leases
from adjudication.judging.track_records import record_of
from adjudication.models import Campaign, Flag, Item, Judgement, Lease
from corpora.access import Role, require
from corpora.bulk import insert_row
from corpora.prepared import prepared

Status = Judgement.Status

SLIP_TIME = timedelta(minutes=2)
"""An answer undone this soon was a slip of the finger, and the next one counts as the person's first."""
STANDING = (Status.CURRENT, Status.LATE)
LATE_NOTICE = (
    "This instance was settled, sent back or given to someone else while you were away. "
    "Your answer is kept on record, but it is not one of those that count."
)


@locks.annotators_transaction
def judge(
    campaign: Campaign,
    user: User,
    item: int,
    senses: Sequence[str],
    token: str = "",
    seconds: float | None = None,
    replaces: int | None = None,
) -> Judgement:
    """Records a person's answer to an item, in place of any that they gave before.

    `replaces` is the key of the earlier answer that they know of, or 0 if they know of none. If another stands, this
    one is refused. A request with a `token` that was seen before, or with the answer that stands, changes nothing.
    """
    annotator = leases.lock_annotator(campaign, user)
    lease = leases.lock_lease(annotator, item)
    earlier = _own(item, user.pk) if vars(lease)["was_judged"] else []
    if repeated := next((each for each in earlier if token and each.token == token), None):
        return repeated
    managing.require_not_closed(campaign)
    inventory = Inventory(lease.item.lexelt, blind=True)
    if inventory.would_grow(senses):
        locks.need_corpus(campaign)
    answer = keys_of(inventory.senses(senses))
    standing = next((each for each in earlier if each.status in STANDING), None)
    if standing and standing.answer == answer:
        return standing
    if standing and replaces is not None and replaces != standing.pk:
        names = " + ".join(names_of(standing.answer, senses_in([standing.answer])))
        raise ValidationError(
            f"You have already answered this with {names}, perhaps in another tab. That answer stands, "
            "and you can change it under “Your answers”.",
            "conflict",
        )
    counts = (standing is not None and standing.status == Status.CURRENT) or leases.has_place(lease)
    if standing:
        if lease.item.state == Item.State.SENT_BACK:
            raise ValidationError(
                "This instance was sent back to be judged afresh, so your answer here stays as it was.", "conflict"
            )
        _require_open(campaign)
        _set_status(standing, Status.REPLACED)
    judgement = Judgement(
        item=lease.item,
        user=user,
        annotator=user.username,
        answer=answer,
        status=Status.CURRENT if counts else Status.LATE,
        first=counts and not any(each.first for each in earlier),
        suggested=lease.suggested,
        seconds=seconds,
        track_record=record_of(campaign, user),
        token=token,
    )
    insert_row(judgement)
    if counts and not standing and _is_far_from_settled(campaign, lease.item):
        leases.move(annotator, lease, Lease.State.ANSWERED, judgements_needed=lease.item.judgements_needed - 1)
    else:
        leases.move(annotator, lease, Lease.State.ANSWERED)
        settle(campaign, [lease.item])
    if lease.item.revision_id:
        retrain_when_due(campaign)
    return judgement


def _is_far_from_settled(campaign: Campaign, item: Item) -> bool:
    """Whether one more judgement, whatever it says, does nothing but leave the item waiting for one fewer."""
    return item.state == Item.State.OPEN and item.judgements_needed > 1 and not campaign.stop_early


@prepared
def _own(item: int, user: int) -> QuerySet[Judgement]:
    return Judgement.objects.filter(item=item, user=user)


@locks.annotators_transaction
def undo(campaign: Campaign, user: User, judgement_id: int) -> Judgement:
    """Take back a judgement.

    The answer that it replaced stands again. If there was none, the person has the item back in hand.
    """
    annotator = leases.lock_annotator(campaign, user)
    judgement = get_object_or_404(Judgement, pk=judgement_id, user=user, item__campaign=campaign)
    if judgement.status == Status.UNDONE:
        return judgement
    lease, status = leases.lock_lease(annotator, judgement.item_id), judgement.status
    managing.require_not_closed(campaign)
    if judgement.status == Status.REPLACED:
        raise ValidationError("You have changed this answer since. Undo the later one first.", "conflict")
    slip = timezone.now() - judgement.created_at < SLIP_TIME
    if slip:
        judgement.first = False
    else:
        _require_open(campaign)
    _set_status(judgement, Status.UNDONE)
    if replaced := lease.item.judgements.filter(user=user, status=Status.REPLACED).last():
        _set_status(replaced, status)
    else:
        leases.lapse(annotator, lease)  # so that the item waits for them again
    settle(campaign, [lease.item])
    if not replaced:
        leases.hold_again(annotator, lease)
    return judgement


def _require_open(campaign: Campaign) -> None:
    if campaign.state != Campaign.State.OPEN:
        raise ValidationError(f"The campaign “{campaign.name}” is paused, so answers cannot be changed.", "conflict")


def _set_status(judgement: Judgement, status: str) -> None:
    judgement.status = status
    judgement.save(update_fields=["status", "first"])


@transaction.atomic
def flag(campaign: Campaign, user: User, item: int, comment: str = "") -> Flag:
    """Bring an item to the manager's notice. It still needs an answer or a skip."""
    check_comment(comment)
    leases.lock_annotator(campaign, user)
    flags = leases.lease_on(campaign, user, item).item.flags
    # The same words again add no second flag, but raise the first again if it was resolved.
    return flags.update_or_create(user=user, comment=comment.strip(), defaults={"resolved": False})[0]


def resolve(user: User, raised: Flag, resolved: bool = True) -> None:
    """Mark a flag as dealt with, or raise it again."""
    require(user, raised.item.campaign.corpus, Role.ADJUDICATOR)
    raised.resolved = resolved
    raised.save(update_fields=["resolved"])
