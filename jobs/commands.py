"""What the management commands share."""

import os
import signal
from argparse import ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.http import Http404

from accounts.commands import PlainCommand
from jobs.kinds import Outage
from jobs.lifecycle import without_broker
from jobs.local import run_to_end
from jobs.models import Job, Unit

MAX_PROCESSES = 256


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usual_processes() -> int:
    """How many do jobs unless the user says: one a core, but not so many as to use up PostgreSQL's connections."""
    return min(usable_cores(), settings.MOST_USUAL_PROCESSES or MAX_PROCESSES)


def count(written: str) -> int:
    """The argparse type of a number of processes."""
    if not written.isdecimal() or int(written) > MAX_PROCESSES:
        raise ArgumentTypeError(f"expected a number from 0 to {MAX_PROCESSES}")
    return int(written)


class JobCommand(PlainCommand):
    """A command that shows refusals as plain messages, and can do a job without a worker."""

    user_errors: tuple[type[Exception], ...] = ()

    def execute(self, *args: Any, **options: Any) -> Any:
        self._show_progress = options.get("verbosity", 1) > 0
        self.stderr.style_func = None
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (Outage, Http404) as error:
            raise CommandError(str(error)) from error
        except self.user_errors as error:
            raise CommandError(str(error)) from error

    def finish(self, job: Job, processes: int = 1) -> None:
        """Do the job here and now. Failed parts of a job that went on are reported, but are no error."""
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with without_broker():
                run_to_end(job.pk, processes, self._show_progress)
        finally:
            signal.signal(signal.SIGTERM, previous)
        job.refresh_from_db()
        if not job.finished:
            raise CommandError(job.error or "The job was cancelled.")
        for unit in job.units.filter(state=Unit.State.FAILED):
            self.stderr.write(f"Failed and left out: {unit.label}: {unit.error}")
