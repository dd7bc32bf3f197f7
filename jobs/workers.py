"""Which workers are alive."""

import os
import socket
from datetime import timedelta

from django.db.models import Sum

from jobs import clock
from jobs.models import Worker

SILENCE = timedelta(seconds=15)
"""After which a worker counts as dead. It beats whenever it renews its leases."""


def beat(slots: int) -> None:
    """Record that this worker is alive, and how many units it can do at once."""
    name, now = f"{socket.gethostname()}:{os.getpid()}", clock.now()
    if not Worker.objects.filter(name=name).update(slots=slots, seen_at=now):
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
        Worker.objects.create(name=name, slots=slots, seen_at=now)


def live_slots(here: bool = False) -> int:
    """How many units the living workers, or those of this machine, can do at once."""
    living = Worker.objects.filter(seen_at__gt=clock.now() - SILENCE)
    if here:
        living = living.filter(name__startswith=f"{socket.gethostname()}:")
    return living.aggregate(total=Sum("slots"))["total"] or 0
