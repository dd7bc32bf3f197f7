from typing import Any

from django.core.management.base import CommandError

from accounts.commands import PlainCommand
from jobs.workers import live_slots


class Command(PlainCommand):
    help = "Succeed if a worker on this machine has a fresh heartbeat. For health checks."

    def handle(self, *args: Any, **options: Any) -> None:
        if not live_slots(here=True):
            raise CommandError("No worker is alive on this machine.")
