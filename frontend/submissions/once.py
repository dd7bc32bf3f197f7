"""A form that is sent twice acts once, and the repeat gets the first answer.

Django masks the CSRF token anew for each page that it renders. Two requests with the same masked token, address, fields
and files are thus one form of one page, sent again by a double click, a reload or Back. A changed field or a fresh page
makes a new request. So does a repeat of one that was refused or changed nothing.
"""

import base64
import hashlib
import json
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from frontend.submissions import notes
from frontend.submissions.forms import is_form, was_refused

log = logging.getLogger("wsdweb.requests")

PATIENCE = 20
"""The seconds that a repeat waits for the first request's answer. It holds a thread meanwhile."""
DOUBLE_CLICK = 1.5
"""A repeat within so many seconds of that answer was not meant as a second act, and is not remarked on."""

View = TypeVar("View", bound=Callable[..., Any])


def repeatable(view: View) -> View:
    """Mark a view that does no harm when it runs twice, and whose first answer would be of no use again."""
    vars(view)["repeatable"] = True
    return view


class OnceMiddleware:
    """It goes before the session's and the CSRF middleware.

    A double click on a form that signs in loses the first answer, with its cookies, or makes the second's token stale.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not is_form(request):
            return self.get_response(request)
        submission = vars(request)["submission"] = _Submission(request)
        with connection.execute_wrapper(submission.watch):
            response = self.get_response(request)
        try:
            submission.finish(response)
        except DatabaseError:
            log.exception("A form's answer could not be kept")  # its sender must still get it
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: object) -> HttpResponse | None:
        submission: _Submission | None = vars(request).get("submission")
        if submission is None or getattr(view, "repeatable", False):
            return None
        try:
            return submission.begin()
        except DatabaseError:
            return None  # the view meets the same outage, and says so


class _Submission:
    def __init__(self, request: HttpRequest) -> None:
        self.request, self.secret = request, _fingerprint(request)
        self.is_first = self.has_written = False
        self.cookies: dict[str, str] = {}
        """Those of the first answer, for a repeat to set again."""

    def watch(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if self.is_first and str(sql).lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE")):
            self.has_written = True
        return execute(sql, *arguments)

    def begin(self) -> HttpResponse | None:
        """The answer for a repeat, or None if the view is to run."""
        deadline = time.monotonic() + PATIENCE
        while True:
            first = notes.read(self.secret)
            if first is None and notes.reserve(self.secret):
                self.is_first = True
                return None
            if first:
                # Whoever has this browser after a sign-out must not get the answer by going back to the form.
                return self._replay(first) if _browser(self.request.COOKIES) in first["browsers"] else None
            if time.monotonic() > deadline:
                text = "The server may still be working on it. See whether it was done, before you send it afresh."
                context = {"heading": "This form has already been sent", "text": text}
                return render(self.request, "frontend/notice.html", context, status=409)
            time.sleep(0.1)

    def _replay(self, first: dict[str, Any]) -> HttpResponse:
        sent = {"content": base64.b64decode(first["content"]), "status": first["status"], "headers": first["headers"]}
        location = first["headers"].get("Location")
        response = HttpResponseRedirect(location, **sent) if location else HttpResponse(**sent)
        self.cookies = first["cookies"]
        if time.time() - first["time"] > DOUBLE_CLICK:
            self.cookies.pop(CookieStorage.cookie_name, None)
            if location:
                text = (
                    "That form had already been sent, so nothing more was done. To do it again, reload its page first."
                )
                messages.warning(self.request, text)
        return response

    def finish(self, response: HttpResponse) -> None:
        for cookie in self.cookies.values():
            response.cookies.load(cookie)
        if not self.is_first:
            return
        if not self.has_written or response.status_code >= 400 or response.streaming or was_refused(self.request):
            notes.discard(self.secret)
            return
        afterwards = self.request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
        answer = {
            "time": time.time(),
            "browsers": [_browser(self.request.COOKIES), _browser(afterwards)],
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": {name: cookie.OutputString() for name, cookie in response.cookies.items()},
            "content": base64.b64encode(response.content).decode(),
        }
        notes.write(self.secret, answer)


def _browser(cookies: dict[str, str]) -> list[str]:
    """What tells one browser from another, and one sign-in from the next."""
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def _fingerprint(request: HttpRequest) -> str:
    """Not of the request's bytes, as a browser picks a new boundary between files each time."""
    digest = hashlib.sha256(json.dumps([request.get_full_path(), *request.POST.lists()]).encode())
    for field, files in request.FILES.lists():
        for file in files:
            digest.update(json.dumps([field, file.name, file.size]).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()
