"""What an app provides to have its work done durably: a kind of job is a list of stages, and a stage is units."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils.module_loading import import_string

from jobs.models import Job


class Outage(Exception):
    """Something that all work needs has failed, such as the storage. The message is for the user.

    It stops a whole job: one that went on would finish without units that have nothing wrong with them.
    """


class Unfinished(Exception):
    """Raised by work that has stored its progress and has more to do. It is called again, after other jobs' turns."""


@dataclass(frozen=True)
class Planned:
    """A unit that a stage plans, before it is stored."""

    label: str
    payload: dict[str, Any] = field(default_factory=dict)
    weight: float = 1


@dataclass(frozen=True)
class Assignment:
    """What a stage's `work` is given: its job, and its unit's payload."""

    job: Job
    payload: dict[str, Any]
    report: Callable[[float, str], None]
    """Says how far the unit is and what it is doing. It raises if the job was cancelled."""
    lease: UUID | None = None
    """Under which the unit is held. Rows that are stored before the commit can be marked with it."""

    def part(self, start: float, end: float) -> Callable[[float, str], None]:
        """A `report` for that part of the unit. It may be called often, as it passes on only steps of 2%."""
        last = None

        def report(fraction: float, activity: str) -> None:
            nonlocal last
            whole = start + (end - start) * fraction
            if last != (step := (int(50 * whole), activity)):
                last = step
                self.report(whole, activity)

        return report


Commit = Callable[[], Any]
"""Writes a unit's outcome, in the transaction that marks it done. What it returns is kept as the unit's result."""


@dataclass(frozen=True)
class Stage:
    label: str
    work: Callable[[Assignment], Commit]
    """Does the slow part. It may run twice, so it writes only what is safe to repeat, such as a cache."""
    plan: Callable[[Job], Iterable[Planned]] | None = None
    """The stage is one unit where this is absent."""
    share: float = 1
    """Its part of the job's time, against the other stages."""
    survives_failures: bool = False
    """Whether the job goes on with the units that worked."""
    listed_as: str = ""
    """What its units are called, such as "words", if the user is to see them one by one."""


@dataclass(frozen=True)
class JobKind:
    stages: Sequence[Stage]
    user_errors: tuple[type[Exception], ...] = ()
    """Errors whose message is for the user, as opposed to our own faults."""
    tidy: Callable[[], None] | None = None
    """Clears away what a killed worker left. Each sweep calls it."""


def all_kinds() -> dict[str, JobKind]:
    """The project's list, which a setting names because it imports the apps above this one."""
    kinds: dict[str, JobKind] = import_string(settings.JOB_KINDS)
    return kinds


def kind_of(job: Job) -> JobKind:
    return all_kinds()[job.kind]
