"""Mends what a dead worker or a lost message left undone."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from jobs import clock
from jobs.lifecycle import advance, locked, wake
from jobs.models import Job, Unit
from jobs.runner import MAX_ATTEMPTS

OVERDUE = timedelta(seconds=6)

log = logging.getLogger(__name__)


def sweep() -> None:
    """Hand out again the units whose lease has run out, and wake workers for those that have waited long."""
    now = clock.now()
    neglected = Q(units__state=Unit.State.PENDING) | Q(units__state=Unit.State.RUNNING, units__lease_until__lt=now)
    due = Job.objects.filter(neglected, state__in=Job.ACTIVE, woken_at__lt=now - OVERDUE)
    for job_id in due.values_list("id", flat=True).distinct():
        _sweep_job(job_id)


@transaction.atomic
def _sweep_job(job_id: int) -> None:
    job, now = locked(job_id), clock.now()
    if job is None or not job.active:
        return
    expired = job.units.filter(state=Unit.State.RUNNING, lease_until__lt=now)
    cause = f"The worker stopped {MAX_ATTEMPTS} times while doing this. It may have run out of memory."
    expired.filter(attempts__gte=MAX_ATTEMPTS).update(state=Unit.State.FAILED, error=cause)
    if lost := expired.update(state=Unit.State.PENDING, lease=None, fraction=0):
        log.warning("Job %s lost the workers of %s units, which are handed out again", job_id, lost)
    Job.objects.filter(pk=job_id).update(woken_at=now)
    if waiting := job.units.filter(state=Unit.State.PENDING).count():
        wake(job_id, waiting)
    advance(job)
