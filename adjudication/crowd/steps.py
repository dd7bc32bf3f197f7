"""A participant's way from joining, through practice and the qualification, to their completion code."""

from collections.abc import Sequence
from urllib.parse import quote

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from adjudication.campaigns import managing
from adjudication.crowd import exercises, work
from adjudication.crowd.models import Attempt, Participant
from adjudication.judging import leases
from adjudication.models import Origin
from corpora.gold import revisions
from corpora.models import SHARED_SENSES

Status = Participant.Status

_EXERCISES = (Status.PRACTICE, Status.QUALIFICATION)


def begin(participant: Participant) -> None:
    """Put a newcomer on their first step. Nobody is made to qualify for work that is not there."""
    wanted = leases.wanted_from(participant.link.campaign, participant.user).exclude(origin=Origin.CHECK)
    if wanted.exists():
        advance(participant)
    else:
        _end(participant, Status.NO_WORK)


@transaction.atomic
def advance(participant: Participant) -> None:
    """Move the person past the exercises that they have done. Nobody moves back."""
    _lock(participant)
    if participant.status == Status.PRACTICE and not (feedback_for(participant) or _has_more(participant)):
        participant.status = Status.QUALIFICATION
    if participant.status == Status.QUALIFICATION and not _has_more(participant):
        if not exercises.has_passed(participant):
            _end(participant, Status.FAILED)
            return
        participant.status = Status.JUDGING
    participant.save(update_fields=["status"])


def _has_more(participant: Participant) -> bool:
    return bool(exercises.questions_left(participant, participant.status))


@transaction.atomic
def answer_exercise(participant: Participant, item: int, senses: Sequence[str]) -> None:
    """The first answer stands. A second is passed over without a word, as it is most likely the same request again."""
    if SHARED_SENSES.keys() & set(senses):  # the word may get that sense now
        revisions.lock(participant.link.campaign.corpus_id)
    _lock(participant)
    if participant.attempts.filter(exercise__item=item).exists():
        return
    work.require_at_work(participant)
    left = exercises.questions_left(participant, participant.status) if participant.status in _EXERCISES else []
    question = next((each for each in left if each.exercise.item_id == item), None)
    if question is None:
        raise ValidationError("That instance is not one of yours.")
    exercises.mark(participant, question, senses)
    advance(participant)


def feedback_for(participant: Participant) -> Attempt | None:
    """The practice answer whose feedback the person has yet to go on from."""
    return participant.attempts.filter(feedback_due=True).select_related("exercise__item__instance__lexelt").first()


def go_on(participant: Participant) -> None:
    participant.attempts.filter(feedback_due=True).update(feedback_due=False)


def finish(participant: Participant) -> None:
    """End the person's part for good, and give them their code. There must be no work for them at the moment."""
    if participant.finished_at:
        return
    has_work = participant.status != Status.JUDGING or work.take(participant)
    if has_work and not work.why_stopped(participant):
        raise ValidationError("There is still work for you. Carry on, and finish when it is done.", "conflict")
    with transaction.atomic():
        _lock(participant)
        if not participant.finished_at:
            _end(participant, Status.COMPLETED if work.done_by(participant).answers else Status.NO_WORK)


def _end(participant: Participant, status: str) -> None:
    participant.status, participant.finished_at = status, timezone.now()
    participant.code = getattr(participant.link, f"{status}_code")
    participant.save(update_fields=["status", "finished_at", "code"])


def code_for(participant: Participant) -> str:
    """The code that a finished person was given or, if there was none then, the link's code for their outcome."""
    if not participant.finished_at:
        return ""
    return participant.code or str(getattr(participant.link, f"{participant.status}_code"))


def return_address(participant: Participant) -> str:
    """Where a finished person goes back to, with their id in place of `{id}`."""
    if not participant.finished_at:
        return ""
    address: str = getattr(participant.link, f"{participant.status}_url")
    return address.replace("{id}", quote(participant.external_id, safe=""))


@transaction.atomic
def set_removed(participant: Participant, removed: bool) -> None:
    """Shut a person out and free their place, or let them back in. Their answers stay, and nobody can take their id."""
    campaign = participant.link.campaign
    managing.lock(campaign)
    participant.removed = removed
    participant.save(update_fields=["removed"])
    if removed:
        leases.take_away(campaign, participant.user)


def _lock(participant: Participant) -> None:
    """Read the person's step again, and keep their other tabs waiting."""
    locking = Participant.objects.select_for_update(no_key=True)
    participant.refresh_from_db(fields=["status", "finished_at"], from_queryset=locking)
