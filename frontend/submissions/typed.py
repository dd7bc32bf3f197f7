"""A refused form keeps what was typed.

The fields are written into the HTML of the page that shows the error, so this needs no script and nothing of the view.
Where the refusal is a redirect to that page, they wait in a note meanwhile.
"""

import re
import secrets
from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.encoding import escape_uri_path

from frontend.submissions import notes
from frontend.submissions.forms import TOKEN, is_form, was_refused

_COOKIE = "typed"
_SHOWN_ERROR = re.compile(rb'class="callout error"(?![^>]*hidden)')


class TypedTextMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if is_form(request):
            fields = {name: values for name, values in request.POST.lists() if name != TOKEN}
            if fields and "Location" in response and was_refused(request):
                _keep(request, response, fields)
            elif fields and _is_page(request, response) and _SHOWN_ERROR.search(response.content):
                _refill(request, response, request.get_full_path(), fields)
        elif _COOKIE in request.COOKIES and _is_page(request, response):
            _give_back(request, response)
        return response


def _keep(request: HttpRequest, response: HttpResponse, fields: dict[str, list[str]]) -> None:
    secret, action = secrets.token_urlsafe(24), request.get_full_path()
    notes.reserve(secret)
    notes.write(
        secret, {"page": urlsplit(urljoin(action, response["Location"])).path, "action": action, "fields": fields}
    )
    path, secure = settings.SESSION_COOKIE_PATH, settings.SESSION_COOKIE_SECURE
    response.set_cookie(_COOKIE, secret, max_age=60, path=path, secure=secure, httponly=True, samesite="Lax")


def _is_page(request: HttpRequest, response: HttpResponse) -> bool:
    is_html = not response.streaming and response.get("Content-Type", "").startswith("text/html")
    return "HX-Request" not in request.headers and is_html and "Location" not in response


def _give_back(request: HttpRequest, response: HttpResponse) -> None:
    secret = request.COOKIES[_COOKIE]
    typed = notes.read(secret)
    if not typed or typed["page"] != escape_uri_path(request.path):
        return  # another tab's page
    _refill(request, response, typed["action"], typed["fields"])
    notes.discard(secret)
    response.delete_cookie(_COOKIE, settings.SESSION_COOKIE_PATH)


def _refill(request: HttpRequest, response: HttpResponse, action: str, fields: dict[str, list[str]]) -> None:
    from frontend.submissions.refilling import refill  # slow to import, and seldom needed

    response.content = refill(response.text, request.get_full_path(), action, fields)
