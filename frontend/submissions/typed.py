"""A refused form keeps what was typed.

A refusal sends the browser back to the form's page with an error. The fields wait in a note meanwhile, and are written
into that page's HTML, so this needs no script and nothing of the view.
"""

import secrets
from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.encoding import escape_uri_path

from frontend.submissions import notes
from frontend.submissions.forms import TOKEN, is_form, was_refused

_COOKIE = "typed"


class TypedTextMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if "Location" in response and is_form(request) and was_refused(request):
            _keep(request, response)
        elif _COOKIE in request.COOKIES and _is_page(request, response):
            _give_back(request, response)
        return response


def _keep(request: HttpRequest, response: HttpResponse) -> None:
    fields = {name: values for name, values in request.POST.lists() if name != TOKEN}
    if not fields:
        return
    secret, action = secrets.token_urlsafe(24), request.get_full_path()
    notes.reserve(secret)
    notes.write(
        secret, {"page": urlsplit(urljoin(action, response["Location"])).path, "action": action, "fields": fields}
    )
    scope = {"path": settings.SESSION_COOKIE_PATH, "secure": settings.SESSION_COOKIE_SECURE}
    response.set_cookie(_COOKIE, secret, max_age=60, httponly=True, samesite="Lax", **scope)


def _is_page(request: HttpRequest, response: HttpResponse) -> bool:
    is_html = not response.streaming and response.get("Content-Type", "").startswith("text/html")
    return request.method == "GET" and "HX-Request" not in request.headers and is_html and "Location" not in response


def _give_back(request: HttpRequest, response: HttpResponse) -> None:
    from frontend.submissions.refilling import refill  # slow to import, and seldom needed

    secret = request.COOKIES[_COOKIE]
    typed = notes.read(secret)
    if not typed or typed["page"] != escape_uri_path(request.path):
        return  # another tab's page
    response.content = refill(response.text, request.get_full_path(), typed["action"], typed["fields"])
    notes.discard(secret)
    response.delete_cookie(_COOKIE, settings.SESSION_COOKIE_PATH)
