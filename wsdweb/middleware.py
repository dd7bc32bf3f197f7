"""What every request passes through: a line in the log, checks of its host and size, and plain words for an outage."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost, ObjectDoesNotExist
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse

from corpora.deletion import was_deleting_lately
from corpora.fields import join_filters
from corpora.formats.parts import limits
from jobs.kinds import Outage

log = logging.getLogger("wsdweb.requests")


class ServerMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        _join_field_filters(request)
        response = _refuse_other_hosts(request) or _refuse_if_large(request) or self.get_response(request)
        if response.status_code == 404 and not request.resolver_match and request.path_info.startswith("/api/"):
            detail = f"There is no such route. {reverse('api:docs')} lists them."
            response = JsonResponse({"detail": detail}, status=404)
        if match := request.resolver_match:
            path = f"/{match.route}" if "secret" in match.kwargs else request.path
            milliseconds = (time.perf_counter() - started) * 1000
            address = request.META.get("REMOTE_ADDR")
            log.info("%s %s %a %s %.0f ms", address, request.method, path, response.status_code, milliseconds)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, (ObjectDoesNotExist, IntegrityError, LookupError)) and was_deleting_lately():
            log.warning("A request failed during a deletion, which most likely took its rows", exc_info=error)
            return _refusal(request, "Not found", "What you asked for has just been deleted.", 404)
        if not isinstance(error, (Outage, OperationalError, InterfaceError)):
            return None
        log.error("A request failed", exc_info=error)
        text = str(error) if isinstance(error, Outage) else "The database is unreachable, busy or full. Try again soon."
        return _refusal(request, "The server can't do that now", text, 503)


def _join_field_filters(request: HttpRequest) -> None:
    """The parameter `field` may be repeated. Pages, routes and links all read it as one."""
    if len(filters := request.GET.getlist("field")) > 1:
        joined = request.GET.copy()
        joined["field"] = join_filters(filters)
        request.GET = joined  # type: ignore[assignment]


def _refuse_other_hosts(request: HttpRequest) -> HttpResponse | None:
    """Django would answer a program with a page that names no cause, and log a traceback."""
    try:
        request.get_host()
    except DisallowedHost:
        log.warning("Refused a request for the host %a", request.headers.get("Host", ""))
        text = "To reach the server by this name, its operator must set WSDWEB_URL or WSDWEB_ALLOWED_HOSTS."
        return _refusal(request, "The server doesn't answer to this name", text, 400)
    return None


def _refuse_if_large(request: HttpRequest) -> HttpResponse | None:
    """Django limits forms, but the API would read JSON of any size into memory."""
    length = request.META.get("CONTENT_LENGTH", "")
    size = int(length) if str(length).isdecimal() else 0
    most = most_bytes(request.META.get("CONTENT_TYPE", ""))
    if size <= most:
        return None
    if most == limits.MAX_UPLOAD_BYTES:
        return _refusal(request, "That is too large", limits.UPLOAD_TOO_LARGE, 413)
    return _refusal(request, "That is too large", f"A request without files is at most {most >> 20} MiB.", 413)


def most_bytes(content_type: str) -> int:
    """How large a request's body may be, given its Content-Type header."""
    if content_type.partition(";")[0].strip().lower() == "multipart/form-data":
        return limits.MAX_UPLOAD_BYTES
    return min(limits.MAX_UPLOAD_BYTES, int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE))


def _refusal(request: HttpRequest, heading: str, text: str, status: int) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    # Rendered without the request, whose user would be read from the database.
    return HttpResponse(render_to_string("frontend/notice.html", {"heading": heading, "text": text}), status=status)
