"""For whatever watches the server: whether it lives, and whether it can do its work."""

import logging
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
    checks: dict[str, Callable[[], object]] = {"database": live_slots, "broker": _reach_broker, "storage": files.check}
    states = {part: _state(part, check) for part, check in checks.items()}
    slots = live_slots() if states["database"] == "up" else None
    return JsonResponse({**states, "worker_slots": slots}, status=503 if "down" in states.values() else 200)


def _state(part: str, check: Callable[[], object]) -> str:
    try:
        check()
    except Exception as error:
        log.warning("The %s is not ready: %s", part, error)
        return "down"
    return "up"


def _reach_broker() -> None:
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
