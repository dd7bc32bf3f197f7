"""How often something may be asked for. The counts live in the web server's memory."""

import math
import threading

from django.core.exceptions import ValidationError
from rest_framework.throttling import SimpleRateThrottle

from accounts.tokens import digest

_counting = threading.Lock()


class _Rate(SimpleRateThrottle):
    """The API's throttle, for a caller that is not an API view. Both keep a user's count under the same key."""

    def __init__(self, scope: str, who: object) -> None:
        self.scope, self._who = scope, who
        super().__init__()

    def get_cache_key(self, request: object, view: object) -> str:
        return self.cache_format % {"scope": self.scope, "ident": self._who}


def spend(scope: str, who: object, what: str) -> None:
    """Count one use by `who` against the scope's rate in the settings, and refuse one too many."""
    rate = _Rate(scope, who)
    with _counting:
        allowed = rate.allow_request(None, None)  # type: ignore[arg-type]
    if not allowed:
        seconds = math.ceil(rate.wait() or 1)
        raise ValidationError(f"Too many {what}. Try again in {seconds} seconds.", code="throttled")


def spend_sign_in(username: str, address: str) -> None:
    """An account is counted with the address, so that a guesser elsewhere cannot lock its owner out."""
    spend("sign-in-address", address, "attempts to sign in")
    spend("sign-in", digest(f"{address} {username}"), "attempts to sign in")
