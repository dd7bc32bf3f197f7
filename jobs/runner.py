"""Claims units and does them. Celery workers and the command line both run this."""

import logging
from functools import partial
from uuid import UUID, uuid4

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet

from jobs import clock, leftovers
from jobs.kinds import Assignment, Commit, Outage, Unfinished, kind_of
from jobs.leases import LEASE
from jobs.lifecycle import advance, halt, locked
from jobs.models import Job, Unit

MAX_ATTEMPTS = 3

log = logging.getLogger(__name__)


class Abandoned(Exception):
    """The job was cancelled, or the unit's lease has passed to someone else."""


def drain(job_id: int, lease: UUID | None = None) -> None:
    """Do the job's units until none is free."""
    while unit := claim(job_id, lease):
        perform(unit)


def claim(job_id: int, lease: UUID | None = None) -> Unit | None:
    """Lease one of the job's free units, the largest first, so that the workers finish together."""
    free = Unit.objects.filter(job=job_id, job__state__in=Job.ACTIVE, state=Unit.State.PENDING)
    if not free.exists():
        return None  # without waiting for a long commit to release the lock
    with transaction.atomic():
        job, now = locked(job_id), clock.now()
        if job is None or (unit := free.order_by("-weight", "id").first()) is None:
            return None
        unit.job, unit.state, unit.attempts = job, Unit.State.RUNNING, unit.attempts + 1
        unit.lease, unit.lease_until = lease or uuid4(), now + LEASE
        unit.save(update_fields=["state", "attempts", "lease", "lease_until"])
        job.state, job.started_at, job.served_at = Job.State.RUNNING, job.started_at or now, now
        job.save(update_fields=["state", "started_at", "served_at"])
        return unit


def perform(unit: Unit) -> None:
    """Do a claimed unit, and record its outcome or its failure."""
    kind = kind_of(unit.job)
    try:
        with leftovers.removed_if_deleted(unit.job):
            assignment = Assignment(unit.job, unit.payload, partial(_report, unit), unit.lease)
            _finish(unit, kind.stages[unit.stage].work(assignment))
    except Unfinished:
        _held(unit).update(state=Unit.State.PENDING, lease=None, attempts=0)
    except Abandoned:
        _held(unit).update(state=Unit.State.PENDING, lease=None)
    except kind.user_errors as error:
        _fail(unit, str(error))
    except Outage as error:
        log.error("Job %s stopped on %a: %s", unit.job_id, unit.label, error)
        _halt(unit, str(error))
    except (OperationalError, InterfaceError) as error:
        log.warning("Job %s could not use the database on %a: %s", unit.job_id, unit.label, error)
        if connection.connection and not connection.is_usable():
            connection.close()  # the next query opens another
        if unit.attempts < MAX_ATTEMPTS:
            _held(unit).update(state=Unit.State.PENDING, lease=None)
        else:
            _halt(unit, f"The database failed: {error}")
    except Exception as error:
        if not _held(unit).exists():
            return  # it was cancelled, and its subject may have been deleted while we worked
        log.exception("Job %s failed on %a", unit.job_id, unit.label)
        _fail(unit, f"{type(error).__name__}: {error}")


def _held(unit: Unit) -> QuerySet[Unit]:
    return Unit.objects.filter(pk=unit.pk, state=Unit.State.RUNNING, lease=unit.lease)


def _report(unit: Unit, fraction: float, activity: str) -> None:
    if not _held(unit).filter(job__state__in=Job.ACTIVE).update(fraction=fraction, activity=activity):
        raise Abandoned


@transaction.atomic
def _finish(unit: Unit, commit: Commit) -> None:
    job = locked(unit.job_id)
    if job is None or not job.active or not _held(unit).update(state=Unit.State.DONE, fraction=1):
        raise Abandoned
    if (result := commit()) is not None:
        Unit.objects.filter(pk=unit.pk).update(result=result)
    advance(job)


@transaction.atomic
def _fail(unit: Unit, cause: str) -> None:
    if (job := locked(unit.job_id)) and _held(unit).update(state=Unit.State.FAILED, error=cause):
        advance(job)


@transaction.atomic
def _halt(unit: Unit, cause: str) -> None:
    if (job := locked(unit.job_id)) and _held(unit).exists():
        halt(job, cause)
