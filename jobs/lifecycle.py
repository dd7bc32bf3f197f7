"""A job's changes of state. Each happens under a lock on the job's row, so exactly one process makes it."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from celery import current_app
from django.core.exceptions import ValidationError
from django.db import transaction

from jobs import clock
from jobs.kinds import Planned, all_kinds, kind_of
from jobs.models import Job, Unit
from jobs.workers import live_slots

TASK_NAME = "jobs.work"

log = logging.getLogger(__name__)
_wake_workers = ContextVar("wake_workers", default=True)


@contextmanager
def without_broker() -> Iterator[None]:
    """Send no wake-ups within this block, for a caller that does the jobs that it starts."""
    all_kinds()  # their import is slow, and would otherwise come in the transaction that starts a job
    token = _wake_workers.set(False)
    try:
        yield
    finally:
        _wake_workers.reset(token)


def wake(count: int) -> None:
    """Ask up to `count` of the workers' processes to look for work, once the caller has committed."""

    def send() -> None:
        try:
            for _ in range(min(count, max(live_slots(), 1))):
                current_app.send_task(TASK_NAME)
        except Exception as error:
            log.warning("The broker is unreachable, so jobs wait for a worker's sweep: %s", error)

    if count and _wake_workers.get():
        transaction.on_commit(send)


def locked(job_id: int) -> Job | None:
    return Job.objects.select_for_update(no_key=True).filter(pk=job_id).first()


@contextmanager
def starting(kind: str, scope: str = "") -> Iterator[Job]:
    """Start a job. In the block the caller saves the row that it works on; then its first stage is planned."""
    with transaction.atomic():
        job = Job.objects.create(kind=kind, scope=scope)
        yield job
        _enter_stage(job, 0)


@transaction.atomic
def start(kind: str, payload: dict[str, Any]) -> Job:
    """Start a job that no row describes: the units of its first stage are given `payload`."""
    with starting(kind) as job:
        pass
    job.units.update(payload=payload)
    return job


def advance(job: Job) -> None:
    """Leave the current stage if all of its units have ended. The caller holds the job's lock."""
    units = job.units.filter(stage=job.stage)
    if not job.active or units.filter(state__in=[Unit.State.PENDING, Unit.State.RUNNING]).exists():
        return
    states = Counter(units.values_list("state", flat=True))
    survived = kind_of(job).stages[job.stage].survives_failures and states[Unit.State.DONE]
    if states[Unit.State.FAILED] and not survived:
        _end(job, Job.State.FAILED, units.filter(state=Unit.State.FAILED).order_by("id")[0].error)
    else:
        _enter_stage(job, job.stage + 1)


def _enter_stage(job: Job, first: int) -> None:
    stages = kind_of(job).stages
    for number in range(first, len(stages)):
        stage = stages[number]
        planned = list(stage.plan(job)) if stage.plan else [Planned(stage.label)]
        if planned:
            Unit.objects.bulk_create(
                Unit(job=job, stage=number, label=unit.label, payload=unit.payload, weight=unit.weight)
                for unit in planned
            )
            job.stage = number
            job.save(update_fields=["stage"])
            log.info("Job %s (%s): %s, in %s units", job.pk, job.kind, stage.label, len(planned))
            wake(len(planned))
            return
    _end(job, Job.State.FINISHED)


def _end(job: Job, state: str, error: str = "") -> None:
    job.state, job.error, job.finished_at = state, error, clock.now()
    job.save(update_fields=["state", "error", "finished_at"])
    job.units.filter(state=Unit.State.RUNNING).update(state=Unit.State.PENDING, lease=None, fraction=0)
    log.info("Job %s (%s) %s. %s", job.pk, job.kind, state, error)


def halt(job: Job, cause: str) -> None:
    """Fail a job that is under way. The caller holds the job's lock."""
    if job.active:
        _end(job, Job.State.FAILED, cause)


@transaction.atomic
def cancel(job: Job) -> None:
    """Cancel a job at once. A unit that is under way finds it cancelled, and discards its work."""
    current = locked(job.pk)
    if current is None or not current.active:
        raise ValidationError("The job has already ended.", code="conflict")
    _end(current, Job.State.CANCELLED)
    job.refresh_from_db()


@transaction.atomic
def retry(job: Job) -> None:
    """Go back to the first stage with unfinished units, and keep what was done there."""
    current = locked(job.pk)
    unfinished = job.units.exclude(state=Unit.State.DONE).order_by("stage")
    if current is None or current.active or (first := unfinished.first()) is None:
        raise ValidationError(
            "Only a job that failed, in whole or in part, or was cancelled can be retried.", "conflict"
        )
    job.units.filter(stage__gt=first.stage).delete()
    count = unfinished.update(state=Unit.State.PENDING, attempts=0, lease=None, fraction=0, error="")
    Job.objects.filter(pk=job.pk).update(
        state=Job.State.QUEUED, stage=first.stage, error="", started_at=None, finished_at=None, served_at=clock.now()
    )
    wake(count)
    job.refresh_from_db()
