"""Keeps units in the hands of the processes that are doing them.

A process does not renew its own lease: one long call into a library would keep its other threads from running. The
process that started it does, for as long as it is running.
"""

from collections.abc import Mapping
from datetime import timedelta
from uuid import UUID

import psutil
from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from jobs.models import Unit

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
RENEWAL = min(LEASE / 4, timedelta(seconds=3))


def renew(holders: Mapping[UUID, int]) -> None:
    """Extend the leases of those processes that still run. `holders` gives each lease's process id."""
    leases = [lease for lease, process_id in holders.items() if _is_running(process_id)]
    if not leases:
        return
    with transaction.atomic():
        # A unit that is locked is being committed, which the others must not wait for.
        held = Unit.objects.select_for_update(skip_locked=True).filter(state=Unit.State.RUNNING, lease__in=leases)
        Unit.objects.filter(pk__in=held.values("pk")).update(lease_until=Now() + LEASE)


def _is_running(process_id: int) -> bool:
    try:
        return psutil.Process(process_id).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
