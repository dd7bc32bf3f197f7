"""Requests to the REST API: paging, retries and refusals."""

import json
import time
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import requests

from wsdweb_client.collector import collector_paused
from wsdweb_client.errors import Refused, Unreachable

Record = dict[str, Any]

_PAGE_SIZE = 1000
_PAUSES = (0.5, 1, 2, 4)
"""Seconds before each retry, unless the server names them."""
_LONGEST_PAUSE = 120
_PASSING = (429, 502, 503, 504)
_BROKEN = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class Connection:
    """The API of one server. Paths are below `/api/v1/`, as in `runs/3/scores/`."""

    def __init__(self, url: str, token: str, timeout: float, progress: bool) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The server's address starts with http:// or https://, and {url!r} does not.")
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable() and self._token):
            raise ValueError("That is not a token. Make one under Settings on the server.")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self.progress = progress
        self._timeout = timeout
        self._session = requests.Session()
        self._session.auth = self._sign  # a plain header would give way to ~/.netrc

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def get(self, path: str, **query: object) -> Any:
        return self.send("GET", path, params=query).json()

    def post(self, path: str, **body: object) -> Any:
        return self.send("POST", path, json=given(body)).json()

    def delete(self, path: str) -> None:
        self.send("DELETE", path)

    def pages(self, path: str, limit: int | None = None, **query: object) -> Iterator[Record]:
        """The records of a paged list: all of them, or the first `limit`."""
        size = min(limit or _PAGE_SIZE, _PAGE_SIZE)
        for number in count(1):
            # Not by the link in `next`: behind a proxy it may name another host, which would get the token.
            page = self.get(path, page=number, page_size=size, **query)
            wanted = size if limit is None else limit - size * (number - 1)
            yield from page["results"][:wanted]
            if not page["next"] or (limit is not None and wanted <= size):
                return

    def lines(self, path: str, **query: object) -> list[Record]:
        """The records of an export in JSON Lines."""
        lines = self.send("GET", path, params=query).content.splitlines()
        with collector_paused():
            records: list[Record] = json.loads(b"[" + b",".join(lines) + b"]")  # far quicker than line by line
        return records

    def send(self, method: str, path: str, *, changes_nothing: bool = False, **options: Any) -> requests.Response:
        """Make a request. One that changes nothing, as any GET, is tried again if the server is busy or away."""
        for pause in _PAUSES if method == "GET" or changes_nothing else ():
            try:
                response = self._once(method, path, options)
            except Unreachable:
                time.sleep(pause)
                continue
            asked = response.headers.get("Retry-After", "")
            seconds = int(asked) if asked.isdecimal() else pause
            if response.status_code not in _PASSING or seconds > _LONGEST_PAUSE:
                return _accepted(response)
            time.sleep(seconds)
        return _accepted(self._once(method, path, options))

    def _once(self, method: str, path: str, options: Mapping[str, Any]) -> requests.Response:
        url = f"{self.url}/api/v1/{path}"
        try:
            # A redirect would turn a POST into a GET, and seem to have worked.
            return self._session.request(method, url, timeout=self._timeout, allow_redirects=False, **options)
        except _BROKEN as error:
            doubt = "" if method == "GET" else " The server may have done it all the same; look before you repeat it."
            raise Unreachable(f"No reply to {method} {url} ({type(error).__name__}).{doubt}") from error


def given(options: Mapping[str, object]) -> Record:
    """The options that have a value, with NumPy's numbers and arrays as Python's."""
    chosen = {name: value for name, value in options.items() if value is not None}
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in chosen.items()}


def _accepted(response: requests.Response) -> requests.Response:
    status = response.status_code
    if response.is_redirect:
        raise Refused(f"{response.url} redirects to {response.headers['Location']}. Check the address.", status)
    if response.ok and not response.headers.get("Content-Type", "").startswith("text/html"):
        return response
    try:
        message = _message(response.json())
    except ValueError:
        message = f"{response.url} answered {status} {response.reason}, with no message from wsdweb's API."
    raise Refused(message, status)


def _message(body: object) -> str:
    """A refusal has a `detail`, or else what is wrong with each field."""
    if isinstance(body, dict):
        return " ".join(_message(v) if name == "detail" else f"{name}: {_message(v)}" for name, v in body.items())
    if isinstance(body, list):
        return " ".join(map(_message, body))
    return str(body)
