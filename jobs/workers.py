"""Which workers are alive."""

from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from jobs.models import Worker

HEARTBEAT = timedelta(seconds=3)
SILENCE = 5 * HEARTBEAT


def beat(name: str, slots: int) -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=name).update(slots=slots, seen_at=now):
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
        Worker.objects.create(name=name, slots=slots, seen_at=now)


def live_slots() -> int:
    """How many units the living workers can do at once."""
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE).aggregate(total=Sum("slots"))["total"] or 0
