from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from jobs.workers import live_slots


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse({"database": "up", "worker_slots": live_slots()})
    except DatabaseError:
        return JsonResponse({"database": "down"}, status=503)
