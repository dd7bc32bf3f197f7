"""What a participant may judge: an annotator's work, up to a quota, and with no skipping."""

import math
from collections.abc import Collection
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet

from adjudication.crowd.models import Participant
from adjudication.judging import leases
from adjudication.models import Campaign, Lease
from corpora.prepared import prepared

SHARED_PART = 0.25
"""Of a quota, the part that goes to items for everyone. They never fill up, so a latecomer would get nothing else."""


class Done(NamedTuple):
    answers: int
    shared: int
    """How many items for everyone, check items among them, the person has been handed."""


def done_by(participant: Participant) -> Done:
    [counts] = _counts(participant.link_id, participant.pk) or [(0, 0)]
    return Done(*counts)


@prepared
def _counts(campaign: int, user: int) -> QuerySet[Lease, tuple[int, int]]:
    own = Lease.objects.filter(campaign=campaign, user=user).order_by().values("user")
    answers, shared = Count("id", filter=Q(state=Lease.State.ANSWERED)), Count("id", filter=Q(item__everyone=True))
    return own.annotate(answers=answers, shared=shared).values_list("answers", "shared")


def why_stopped(participant: Participant) -> str:
    """Why the person gets nothing to do, whatever their step, or nothing if they can work."""
    if participant.link.withdrawn or participant.link.campaign.state == Campaign.State.CLOSED:
        return "This campaign has ended"
    if participant.link.campaign.state == Campaign.State.PAUSED:
        return "This campaign is paused"
    return ""


def may_get_more(participant: Participant) -> bool:
    """For someone with nothing in hand: whether others hold work that would come to them, if left or disputed."""
    link = participant.link
    if participant.status != Participant.Status.JUDGING or link.withdrawn:
        return False
    if link.quota and done_by(participant).answers >= link.quota:
        return False
    return leases.wanted_from(link.campaign, participant.user).filter(everyone=False).exists()


def require_at_work(participant: Participant) -> None:
    if participant.finished_at:
        raise ValidationError("You have finished, so your answers stay as they are.", "conflict")
    if participant.link.withdrawn:
        raise ValidationError("This campaign has ended.", "conflict")


def require_within_quota(participant: Participant, item: int) -> None:
    """A screen may still show an item whose lease has lapsed. Changing an answer takes no more of the quota."""
    quota = participant.link.quota
    if quota and done_by(participant).answers >= quota:
        lease = leases.lease_on(participant.link.campaign, participant.user, item)
        if lease.state != Lease.State.ANSWERED:
            raise ValidationError(f"You have already given all {quota:,} answers.", "conflict")


def take(participant: Participant, count: int = 1, dealt: Collection[int] = ()) -> list[Lease]:
    """As `leases.take`, for someone who has qualified, and no further than their quota."""
    link, user = participant.link, participant.user
    if participant.status != Participant.Status.JUDGING or link.withdrawn:
        return []
    if not link.quota:
        return leases.take(link.campaign, user, count, dealt)
    done = done_by(participant)
    room = link.quota - done.answers
    if room <= 0:
        return []
    count = min(count, room)
    shared = math.ceil(SHARED_PART * link.quota) - done.shared
    held = leases.take(link.campaign, user, count, dealt, most_shared=max(shared, 0))
    if not held and link.campaign.overlap:  # they are all that is left, and are real work
        held = leases.take(link.campaign, user, count, dealt)
    return held[:room]
