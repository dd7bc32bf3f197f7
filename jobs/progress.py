"""How far a job is."""

from dataclasses import dataclass
from typing import Any

from jobs import clock
from jobs.kinds import kind_of
from jobs.models import Job, Unit
from jobs.workers import live_slots


@dataclass(frozen=True)
class UnitProgress:
    label: str
    state: str
    error: str


@dataclass(frozen=True)
class Progress:
    state: str
    error: str
    stage: str
    activity: str
    fraction: float
    seconds: float | None
    seconds_left: float | None
    needs_worker: bool
    units: list[UnitProgress]
    """Those of the latest stage that lists them: for a run, its words."""
    unit_noun: str
    failures: list[UnitProgress]

    @property
    def done(self) -> int:
        return sum(unit.state == Unit.State.DONE for unit in self.units)

    @property
    def active(self) -> bool:
        return self.state in Job.ACTIVE


def progress_of(job: Job) -> Progress:
    stages = kind_of(job).stages
    fields = ("stage", "label", "state", "weight", "fraction", "activity", "error", "lease_until")
    units: list[Any] = list(job.units.order_by("id").values_list(*fields, named=True))
    current = [unit for unit in units if unit.stage == job.stage]
    now = job.finished_at or clock.now()
    running = [unit for unit in current if unit.state == Unit.State.RUNNING and unit.lease_until > now]
    within = sum(unit.weight * unit.fraction for unit in current) / (sum(unit.weight for unit in current) or 1)
    entered = {unit.stage for unit in units}
    passed_over = set(range(job.stage)) - entered  # they planned no units, so they took no time
    shares = [0 if number in passed_over else stage.share for number, stage in enumerate(stages)]
    fraction = 1.0 if job.finished else (sum(shares[: job.stage]) + within * shares[job.stage]) / sum(shares)
    listed = max((number for number in entered if stages[number].listed_as), default=None)
    seconds = (now - job.started_at).total_seconds() if job.started_at else None
    return Progress(
        state=job.state,
        error=job.error,
        stage=stages[job.stage].label,
        activity=", ".join(unit.activity or unit.label for unit in running) if job.active else "",
        fraction=fraction,
        seconds=seconds,
        seconds_left=seconds * (1 - fraction) / fraction if job.active and seconds and fraction > 0.02 else None,
        needs_worker=job.active and not running and not live_slots(),
        units=[UnitProgress(unit.label, unit.state, unit.error) for unit in units if unit.stage == listed],
        unit_noun="" if listed is None else stages[listed].listed_as,
        failures=[UnitProgress(u.label, u.state, u.error) for u in units if u.state == Unit.State.FAILED],
    )
