"""The workers, and the jobs that they have before them."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, QuerySet

from jobs import clock
from jobs.kinds import kind_of
from jobs.models import Job, Unit, Worker
from jobs.workers import SILENCE

MAX_LISTED = 100


@dataclass(frozen=True)
class WorkerState:
    name: str
    slots: int
    seen_at: datetime
    alive: bool


@dataclass(frozen=True)
class JobState:
    id: int
    kind: str
    scope: str
    state: str
    stage: str
    created_at: datetime
    running: int
    waiting: int
    error: str


@dataclass(frozen=True)
class Overview:
    workers: list[WorkerState]
    queue: list[JobState]
    failed: list[JobState]


def overview() -> Overview:
    silent_since = clock.now() - SILENCE
    return Overview(
        [WorkerState(w.name, w.slots, w.seen_at, w.seen_at > silent_since) for w in Worker.objects.order_by("name")],
        _states(Job.objects.filter(state__in=Job.ACTIVE).order_by("id"), MAX_LISTED),
        _states(Job.objects.filter(state=Job.State.FAILED).order_by("-finished_at"), 10),
    )


def _states(jobs: QuerySet[Job], most: int) -> list[JobState]:
    counted = jobs.annotate(
        running=Count("units", filter=Q(units__state=Unit.State.RUNNING)),
        waiting=Count("units", filter=Q(units__state=Unit.State.PENDING)),
    )
    return [
        JobState(
            j.pk,
            j.kind,
            j.scope,
            j.state,
            kind_of(j).stages[j.stage].label,
            j.created_at,
            j.running,
            j.waiting,
            j.error,
        )
        for j in counted[:most]
    ]
