"""How the middleware knows a page's form, and a refusal of it."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest

TOKEN = "csrfmiddlewaretoken"


def is_form(request: HttpRequest) -> bool:
    """Whether a browser has sent a form of one of our pages. A screen's JSON and htmx's previews are not forms."""
    if request.method != "POST" or request.content_type == "application/json":
        return False
    if "HX-Request" in request.headers or request.path_info.startswith("/api/"):
        return False
    return settings.CSRF_COOKIE_NAME in request.COOKIES and TOKEN in request.POST


def was_refused(request: HttpRequest) -> bool:
    """Whether this request has left an error for the next page to show."""
    # Iterating over the messages would count as showing them, and would include earlier requests'.
    added = getattr(messages.get_messages(request), "_queued_messages", [])
    return any(message.level == messages.ERROR for message in added)
