"""One request to an OpenAI-compatible endpoint, and what each way of failing means."""

import json
import re
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from types import TracebackType
from typing import Any, Self

from ensemble.language_models.prompts import Prompt
from ensemble.language_models.replies import NotACompletion, Outcome, Reading, read_reply, storable

# `openai` is imported where it is used, as it takes over a second to load.

_OWN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
_ALTERNATIVES, _FEWER_ALTERNATIVES = 20, 5
_LONGEST_CAUSE = 300
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such|not a valid) model|model\b.{0,200}(not found|not exist)", re.IGNORECASE
)


class EndpointError(Exception):
    """No request can succeed until someone mends something. The message is for the user, and never has the key."""


@dataclass(frozen=True)
class Address:
    """Where a model is, and how it may be called."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 60


@dataclass(frozen=True)
class Reply:
    reading: Reading
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def is_lasting(self) -> bool:
        """Whether the model gave it, so that asking again would only pay for the same."""
        return self.reading.outcome not in (Outcome.TIMED_OUT, Outcome.FAILED)


@dataclass(frozen=True)
class Setback:
    """A failure that may pass if the request is sent again."""

    cause: str
    wait: float | None = None
    """Seconds, where the server said how long."""
    is_general: bool = False
    """It is no fault of this prompt's: the server is busy or away."""


class Connection:
    """Sends prompts to one address, from any number of threads."""

    def __init__(self, address: Address, reply_tokens: int) -> None:
        import openai

        if not address.url:
            raise EndpointError("The endpoint has no address.")
        self._address, self.reply_tokens = address, reply_tokens
        self._options: dict[str, Any] = {
            "temperature": 0,
            "max_tokens": reply_tokens,
            "logprobs": True,
            "top_logprobs": _ALTERNATIVES,
        }
        self.has_replied = False
        self._this_thread = threading.local()
        hooks: dict[str, list[Any]] = {"request": [self._set_headers], "response": [self._read_in_time]}
        # A redirect would take the text to an address that nobody allowed.
        http = openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks)
        self._client = openai.OpenAI(
            base_url=address.url, api_key="unused", timeout=address.timeout, max_retries=0, http_client=http
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._client.close()

    def _set_headers(self, request: Any) -> None:
        """The library adds keys and account names from the environment, which are not this endpoint's to see."""
        for name in set(request.headers).difference(_OWN_HEADERS):
            del request.headers[name]
        if self._address.key:
            request.headers["Authorization"] = f"Bearer {self._address.key}"

    def _read_in_time(self, response: Any) -> None:
        """The library's time-out starts again with each byte, and a busy service may send blanks for minutes."""
        line = response.extensions["network_stream"].get_extra_info("socket")
        alarm = threading.Timer(self._seconds_left(), _hang_up, [line])
        alarm.start()
        try:
            response.read()
        finally:
            alarm.cancel()

    def _seconds_left(self) -> float:
        deadline: float = self._this_thread.deadline
        return deadline - time.monotonic()

    def send(self, prompt: Prompt) -> Reply | Setback:
        """Make exactly one request. Raises `EndpointError` for a wrong key, model or address."""
        import openai

        request = {"model": self._address.model, "messages": [{"role": "user", "content": prompt.text}]}
        self._this_thread.deadline = time.monotonic() + self._address.timeout
        try:
            # As text, since servers depart from the library's types in many small ways.
            body = self._client.post("/chat/completions", body=request | self._options, cast_to=str)
        except openai.APIStatusError as error:
            refusal = error.response
        except openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            is_late = isinstance(error, openai.APITimeoutError) or self._seconds_left() <= 0
            if is_late and cause not in ("ConnectTimeout", "ConnectError"):
                return self._timed_out(prompt)
            detail = self._quote(str(error.__cause__ or error))
            return Setback(f"The endpoint cannot be reached: {detail}", is_general=True)
        else:
            return self._read(body, prompt)
        return self._refused(refusal.status_code, refusal.headers, refusal.text)

    def _timed_out(self, prompt: Prompt) -> Reply:
        """The server may well have read the prompt, and charge for it."""
        return Reply(Reading(Outcome.TIMED_OUT, f"No reply within {self._address.timeout:g} seconds."), prompt.tokens)

    def _read(self, body: str, prompt: Prompt) -> Reply | Setback:
        try:
            completion = json.loads(body, object_hook=self._without_key)
            reading = read_reply(completion, prompt.senses)
        except (ValueError, RecursionError, NotACompletion):
            if self._seconds_left() <= 0:  # a body of no stated length just ends where we hung up
                return self._timed_out(prompt)
            return Setback("The reply is not a chat completion. Does the address end where the API starts, as in /v1?")
        self.has_replied = True
        usage = completion.get("usage")
        guessed_output = 1 + len(reading.text) // 4
        return Reply(
            reading, _count(usage, "prompt_tokens", prompt.tokens), _count(usage, "completion_tokens", guessed_output)
        )

    def _refused(self, status: int, headers: Any, body: str) -> Reply | Setback:
        # A server that refuses a key often quotes a part of it, so its words are not passed on.
        if status == 401 or (status == 403 and not self.has_replied):
            raise EndpointError(f"The endpoint refused the key ({status}). An administrator can enter another.")
        if 300 <= status < 400:
            raise EndpointError(f"The endpoint redirects ({status}), which is never followed. Give the final address.")
        message = self._quote(_message_in(body))
        if status == 402 or "insufficient_quota" in body:
            raise EndpointError(f"The endpoint's account has no credit left ({status}): {message}")
        # Once a prompt has been answered, an error is about its own prompt, whose text it may quote.
        if status in (404, 405) or (not self.has_replied and _UNKNOWN_MODEL.search(body)):
            model = self._address.model
            raise EndpointError(f"The endpoint has no model “{model}” at this address ({status}): {message}")
        cause = f"The endpoint answered {status}: {message}"
        if status in (429, 503):
            return Setback(cause, _retry_after(headers), is_general=True)
        if not self.has_replied and self._give_up_option(body):
            return Setback(cause, 0, is_general=True)
        if status in (408, 409) or status >= 500:
            return Setback(cause, _retry_after(headers))
        is_filtered = "content_filter" in body or "content_policy" in body
        return Reply(Reading(Outcome.REFUSED if is_filtered else Outcome.FAILED, cause))

    def _give_up_option(self, complaint: str) -> bool:
        """Do without an option that the server says it lacks. False if it names none of those in use."""
        options, complaint = dict(self._options), complaint.lower()
        if "max_completion_tokens" in complaint and "max_tokens" in options:
            options["max_completion_tokens"] = options.pop("max_tokens")
        elif "logprobs" in complaint and options.get("top_logprobs") == _ALTERNATIVES:
            options["top_logprobs"] = _FEWER_ALTERNATIVES
        elif "logprobs" in complaint and "logprobs" in options:
            del options["logprobs"], options["top_logprobs"]
        elif "temperature" in complaint and "temperature" in options:
            del options["temperature"]
        else:
            return False
        self._options = options
        return True

    def _without_key(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self._hide_key(value) if isinstance(value, str) else value for name, value in fields.items()}

    def _hide_key(self, text: str) -> str:
        """A very short key is a placeholder for a server that wants none, and would be found inside answers."""
        key = self._address.key
        return text.replace(key, "[key]") if len(key) > 4 else text

    def _quote(self, text: str) -> str:
        return storable(" ".join(self._hide_key(text).split()))[:_LONGEST_CAUSE]


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):  # it has closed meanwhile
        line.shutdown(socket.SHUT_RDWR)


def _message_in(body: str) -> str:
    """Servers put their message under various names. Any other body, such as a web page, is not repeated."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return "no reason given"
    while isinstance(found, dict):
        found = found.get("error") or found.get("message") or found.get("detail")
    return found if isinstance(found, str) else "no reason given"


def _count(usage: Any, name: str, guess: int) -> int:
    stated = usage.get(name) if isinstance(usage, dict) else None
    return stated if isinstance(stated, int) and 0 < stated < 1 << 30 else guess


def _retry_after(headers: Any) -> float | None:
    """The header has either seconds or a date."""
    written = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", written):
        return float(written)
    try:
        return max(0.0, parsedate_to_datetime(str(written)).timestamp() - time.time())
    except ValueError:
        return None
