"""For whatever watches the server: whether it lives, and whether it can do its work."""

import logging
import threading
from collections.abc import Callable

from celery import current_app
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from corpora import files
from jobs.workers import live_slots

log = logging.getLogger(__name__)


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"server": "up"})


@login_not_required
@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    """Whether the database, the broker and the storage answer. Anyone may ask, so causes go to the log alone."""
    states = {probe.part: probe.state() for probe in _PROBES}
    slots = live_slots() if states["database"] == "up" else None
    return JsonResponse({**states, "worker_slots": slots}, status=503 if "down" in states.values() else 200)


class _Probe:
    """Checks one part, for one caller at a time. A part that hangs then holds one thread, however many ask."""

    def __init__(self, part: str, check: Callable[[], object]) -> None:
        self.part, self._check = part, check
        self._checking = threading.Lock()
        self._latest = ""

    def state(self) -> str:
        """While another caller's check is under way, this is what the one before it found."""
        if self._checking.acquire(blocking=not self._latest):
            try:
                self._check()
                self._latest = "up"
            except Exception as error:
                log.warning("The %s is not ready: %s", self.part, error)
                self._latest = "down"
            finally:
                self._checking.release()
        return self._latest


def _reach_broker() -> None:
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


_PROBES = [_Probe("database", live_slots), _Probe("broker", _reach_broker), _Probe("storage", files.check)]
