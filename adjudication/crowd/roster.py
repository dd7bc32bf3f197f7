"""Who took part and how much they did, for paying them. It is the only place that gives their ids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from adjudication.access import visible_campaigns
from adjudication.agreement.checks import check_marks
from adjudication.crowd.models import Attempt, Exercise, OpenLink, Participant
from adjudication.crowd.steps import code_for
from adjudication.models import Annotator, Campaign, Judgement
from corpora.access import Role, require
from corpora.formats.parts.writers import csv_line

LONGEST_PAUSE = timedelta(minutes=2)
"""What a longer gap between two answers counts for."""
LONGEST_READING = timedelta(minutes=10)
"""The same, from joining to the first answer, when the guidelines are read."""
_BATCH = 200


@dataclass(frozen=True)
class Row:
    id: int
    annotator: str
    """The name that their judgements have everywhere else."""
    external_id: str
    status: str
    answers: int
    """The instances that they have answered, late or set aside too. Exercises are counted apart."""
    active_seconds: int
    practice_right: int
    practice_answered: int
    qualification_right: int
    qualification_answered: int
    checks_right: int
    checks_answered: int
    set_aside: bool
    removed: bool
    code: str
    consented_at: datetime | None
    joined_at: datetime
    finished_at: datetime | None

    @property
    def status_label(self) -> str:
        return str(Participant.Status(self.status).label)


def participants_in(campaign: Campaign) -> QuerySet[Participant]:
    return Participant.objects.filter(link=campaign.pk).select_related("user").prefetch_related("link")


def participant_for(user: Any, key: int | str) -> Participant:
    """The participant, if the user manages their campaign."""
    guest = User.objects.filter(pk=key)  # unlike a relation's, its lookup takes a number of any size
    visible = Participant.objects.filter(link__campaign__in=visible_campaigns(user))
    participant = get_object_or_404(visible.select_related("user", "link__campaign__corpus"), user__in=guest)
    require(user, participant.link.campaign.corpus, Role.MANAGER)
    return participant


def rows_of(campaign: Campaign, people: Sequence[Participant]) -> list[Row]:
    """For a page of the campaign's participants."""
    keys = [person.pk for person in people]
    times: dict[int | None, list[datetime]] = defaultdict(list)
    marks: dict[tuple[int, str], list[bool]] = defaultdict(list)
    attempts = Attempt.objects.filter(participant__in=keys)
    for key, kind, right, time in attempts.values_list("participant", "exercise__kind", "right", "created_at"):
        marks[key, kind].append(right)
        times[key].append(time)
    judgements = Judgement.objects.filter(item__campaign=campaign, user__in=keys)
    for user, time in judgements.values_list("user", "created_at"):
        times[user].append(time)
    checks = check_marks(campaign, judgements.filter(first=True))
    annotators = {each.user_id: each for each in campaign.annotators.filter(user__in=keys)}

    def row_of(person: Participant) -> Row:
        annotator = annotators.get(person.pk, Annotator())
        practice, qualification = (
            marks[person.pk, Exercise.Kind.PRACTICE],
            marks[person.pk, Exercise.Kind.QUALIFICATION],
        )
        own_checks = checks.get(person.user.username, [])
        return Row(
            id=person.pk,
            annotator=person.user.username,
            external_id=person.external_id,
            status=person.status,
            answers=annotator.judged,
            active_seconds=round(active_time(person.joined_at, times[person.pk]).total_seconds()),
            practice_right=sum(practice),
            practice_answered=len(practice),
            qualification_right=sum(qualification),
            qualification_answered=len(qualification),
            checks_right=sum(own_checks),
            checks_answered=len(own_checks),
            set_aside=annotator.set_aside,
            removed=person.removed,
            code=code_for(person),
            consented_at=person.joined_at if person.consent else None,
            joined_at=person.joined_at,
            finished_at=person.finished_at,
        )

    return [row_of(person) for person in people]


def active_time(joined_at: datetime, answered_at: Iterable[datetime]) -> timedelta:
    """The time from joining to the last answer, less the breaks. It goes by the server's clock, not a browser's."""
    total, limit = timedelta(), LONGEST_READING
    for earlier, later in pairwise([joined_at, *sorted(answered_at)]):
        total += min(later - earlier, limit)
        limit = LONGEST_PAUSE
    return total


def export_roster(campaign: Campaign) -> Iterator[str]:
    """CSV. An id that starts like a formula gets an apostrophe."""
    yield csv_line(field.name for field in fields(Row))
    last = 0
    while people := list(participants_in(campaign).filter(pk__gt=last)[:_BATCH]):
        last = people[-1].pk
        for row in rows_of(campaign, people):
            cells = astuple(row)
            yield csv_line(cell.isoformat(timespec="seconds") if isinstance(cell, datetime) else cell for cell in cells)


def marks_by_exercise(link: OpenLink) -> dict[int, list[bool]]:
    """Whether each attempt was right. An exercise that most people get wrong may have the wrong gold."""
    marks = defaultdict(list)
    for exercise, right in Attempt.objects.filter(exercise__link=link).values_list("exercise", "right"):
        marks[exercise].append(right)
    return marks
