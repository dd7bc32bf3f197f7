"""Runs a job to its end in processes of our own, with no broker."""

import math
import multiprocessing
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from uuid import UUID, uuid4

import django
from django.core.exceptions import ValidationError
from django.db import OperationalError, connections
from tqdm import tqdm


def run_to_end(job_id: int, processes: int, show_progress: bool = True) -> None:
    """Do a job in child processes, showing its progress. An interrupt cancels it."""
    # A spawned child imports this module before Django is set up, so models are imported inside the functions.
    from jobs.lifecycle import cancel
    from jobs.models import Job
    from jobs.progress import progress_of
    from jobs.sweeper import sweep

    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    children: dict[UUID, BaseProcess] = {}  # by the lease under which each works
    meter = _Meter(show_progress)
    try:
        while (job := Job.objects.get(pk=job_id)).active:
            children = {lease: child for lease, child in children.items() if child.is_alive()}
            while len(children) < processes:
                connections.close_all()  # a connection must not cross a fork
                lease = uuid4()
                child = context.Process(target=_work, args=[job_id, lease])
                child.start()
                children[lease] = child
            with suppress(OperationalError):  # on SQLite, a long commit may hold the lock
                sweep({lease: child.pid for lease, child in children.items() if child.pid})
            progress = progress_of(job)
            meter.show(progress.fraction, f"{progress.stage}: {progress.activity}".removesuffix(": "))
            wait([child.sentinel for child in children.values()], timeout=0.5)
    except KeyboardInterrupt:
        with suppress(ValidationError):
            _stop(children.values())
            cancel(Job.objects.get(pk=job_id))
        raise
    finally:
        meter.close()
        _stop(children.values())


class _Meter:
    """A live bar on a terminal; in a log, a line now and then."""

    def __init__(self, shown: bool) -> None:
        tqdm.monitor_interval = 0  # no thread may be running when we fork
        live, layout = sys.stderr.isatty(), "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
        self._bar = tqdm(total=1, bar_format=layout, miniters=0, leave=False, disable=not (shown and live))
        self._next_line = 0 if shown and not live else math.inf

    def show(self, fraction: float, activity: str) -> None:
        self._bar.set_description_str(activity[:70], refresh=False)
        self._bar.update(fraction - self._bar.n)
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + 5
            print(f"{fraction:4.0%} {activity}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()


def _stop(children: Iterable[BaseProcess]) -> None:
    for child in children:
        child.kill()
        child.join()


def _work(job_id: int, lease: UUID) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    django.setup()
    from jobs.lifecycle import without_broker
    from jobs.models import Job
    from jobs.runner import drain

    with without_broker():
        while True:
            drain(job_id, lease)
            if not Job.objects.filter(pk=job_id, state__in=Job.ACTIVE).exists():
                return
            time.sleep(0.03)
