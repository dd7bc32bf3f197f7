"""Shares the workers between jobs. The order is kept in the database, so it never depends on the broker's."""

import time
from uuid import UUID

from django.db.models import Case, Exists, OuterRef, QuerySet, When

from jobs.models import Job, Unit
from jobs.runner import claim, perform

TURN_SECONDS = 3
"""Long enough for all the stages of a short job."""


def waiting_jobs() -> QuerySet[Job]:
    """The jobs that have a free unit: first those that have not started, then the longest without a worker."""
    free = Unit.objects.filter(job=OuterRef("pk"), state=Unit.State.PENDING)
    new_first = Case(When(state=Job.State.QUEUED, then=0), default=1)
    return Job.objects.filter(Exists(free), state__in=Job.ACTIVE).order_by(new_first, "served_at", "id")


def take_turn(lease: UUID) -> None:
    """Do units of the job that is next in line, until its time is up or a new job comes."""
    job = waiting_jobs().first()
    if job is None:
        return
    deadline = time.monotonic() + TURN_SECONDS
    while unit := claim(job.pk, lease):
        perform(unit)
        if time.monotonic() > deadline or Job.objects.filter(state=Job.State.QUEUED).exists():
            return
