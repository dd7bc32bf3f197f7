"""Reads WSDWEB_URL, the address that people use."""

import re
from typing import NamedTuple

from django.core.exceptions import ImproperlyConfigured

_FORM = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w.-]+|\[[\da-f:]+\])(?P<port>:\d+)?(?P<path>(/[\w~-][\w.~-]*)*)/*",
    re.ASCII | re.IGNORECASE,
)
_USUAL_PORTS = {"http": ":80", "https": ":443"}


class PublicUrl(NamedTuple):
    origin: str = ""
    """As a browser writes it: in lower case, and without its scheme's usual port."""
    host: str = ""
    path: str = ""
    """Empty, or with a slash before it and none after."""


def parse(written: str) -> PublicUrl:
    if not written:
        return PublicUrl()
    if not (found := _FORM.fullmatch(written)):
        # A scheme is never guessed: with the wrong one, either nobody can sign in or cookies travel unprotected.
        if _FORM.fullmatch(f"https://{written}"):
            advice = f"which has no scheme. Write https://{written}, or http://{written} if it has no TLS"
        else:
            advice = "where something like https://wsd.example.org or https://example.org/wsd was expected"
        raise ImproperlyConfigured(f"WSDWEB_URL is “{written}”, {advice}.")
    scheme, host = found["scheme"].lower(), found["host"].lower()
    port = "" if found["port"] in (None, _USUAL_PORTS[scheme]) else found["port"]
    return PublicUrl(f"{scheme}://{host}{port}", host, found["path"])
