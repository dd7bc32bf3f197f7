"""What every page shares: its content security policy, whose page it is, and how a refusal is shown."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.models import User
from corpora.api.base import status_of

# Bars and charts are sized by inline styles. No inline script runs.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def refuse_other_author(request: HttpRequest, user: User | AnonymousUser) -> HttpResponse | None:
    """Refuses what a screen sends for one person once another is using that browser."""
    author = request.headers.get("X-Screen-User")
    if author is not None and author != str(user.pk):
        return HttpResponse("Someone else is signed in.", content_type="text/plain", status=409)
    return None


class PageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if "HX-Request" in request.headers and response.get("Location", "").startswith(reverse("sign-in")):
            response = HttpResponse(headers={"HX-Refresh": "true"})  # the session ended under an open page
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> HttpResponse | None:
        """It comes before the view, whose own refusal would make the screen give the answer up."""
        is_for_accounts = getattr(view, "login_required", True)
        return refuse_other_author(request, request.user) if is_for_accounts else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, ValidationError):
            return None
        text, came_from = " ".join(error.messages), request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(came_from, request.get_host()):
            messages.error(request, text)
            return redirect(came_from)
        context = {"heading": "That can't be done", "text": text}
        return render(request, "frontend/notice.html", context, status=status_of(error))
