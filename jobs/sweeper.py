"""Mends what a dead worker or a lost message left undone."""

import logging
from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from django.db import transaction

from jobs import clock
from jobs.kinds import all_kinds
from jobs.leases import renew
from jobs.lifecycle import advance, wake
from jobs.models import Job, Unit
from jobs.runner import MAX_ATTEMPTS

log = logging.getLogger(__name__)


def sweep(holders: Mapping[UUID, int], idle: int = 0) -> None:
    """Renew the leases of the caller's processes, free the units whose lease has run out, and put the idle to work.

    Only `idle` processes are woken. A message for a busy one would wait, and each sweep would add another.
    """
    now = clock.now()  # before any wait for the database, during which nobody could renew a lease
    renew(holders)
    units = Unit.objects.filter(job__state__in=Job.ACTIVE)
    expired = units.filter(state=Unit.State.RUNNING, lease_until__lt=now)
    for job_id in set(expired.values_list("job", flat=True)):
        _free_expired(job_id, now)
    for kind in all_kinds().values():
        if kind.tidy:
            kind.tidy()
    if idle > 0:
        wake(min(idle, units.filter(state=Unit.State.PENDING).count()))


@transaction.atomic
def _free_expired(job_id: int, now: datetime) -> None:
    # A job that is locked is left for the next sweep, as this process has leases to renew.
    job = Job.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=job_id).first()
    if job is None or not job.active:
        return
    expired = job.units.filter(state=Unit.State.RUNNING, lease_until__lt=now)
    cause = f"The worker stopped {MAX_ATTEMPTS} times while doing this. It may have run out of memory."
    expired.filter(attempts__gte=MAX_ATTEMPTS).update(state=Unit.State.FAILED, error=cause)
    if lost := expired.update(state=Unit.State.PENDING, lease=None, fraction=0):
        log.warning("Job %s lost the workers of %s units, which are handed out again", job_id, lost)
    advance(job)
