"""Removes what a unit wrote outside the database, if its job was deleted meanwhile: the deletion may have missed it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from jobs.models import Job

_removals: ContextVar[list[Callable[[], None]] | None] = ContextVar("removals", default=None)


def note(remove: Callable[[], None]) -> None:
    """Say how to remove something that was just written. Outside a unit, this does nothing."""
    if (removals := _removals.get()) is not None:
        removals.append(remove)


@contextmanager
def removed_if_deleted(job: Job) -> Iterator[None]:
    removals: list[Callable[[], None]] = []
    token = _removals.set(removals)
    try:
        yield
    except Exception:
        if removals and not Job.objects.filter(pk=job.pk).exists():
            for remove in removals:
                remove()
        raise
    finally:
        _removals.reset(token)
