"""An OpenAI-compatible server on loopback, whose replies a function chooses. Benchmarks and tests share it."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    at: float

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][0]["content"])

    @property
    def passage(self) -> str:
        """This and `senses` read the usual prompt."""
        return str(json.loads(re.findall(r"^Passage: (.*)", self.prompt, re.MULTILINE)[0]))

    @property
    def senses(self) -> list[str]:
        return re.findall(r"^\d+\. \((\S+)\)", self.prompt, re.MULTILINE)


@dataclass(frozen=True)
class Response:
    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def completion(text: str, probabilities: Mapping[str, float] | None = None, finish: str = "stop") -> Response:
    """`probabilities` are those of the alternatives to the text's first token, which is its first character."""
    choice: dict[str, Any] = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
    if probabilities:
        top = [{"token": token, "logprob": math.log(p)} for token, p in probabilities.items()]
        first = {"token": text[0], "logprob": math.log(probabilities[text[0]]), "top_logprobs": top}
        rest = [{"token": text[1:], "logprob": 0, "top_logprobs": []}] if text[1:] else []
        choice["logprobs"] = {"content": [first, *rest]}
    return Response({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 2}})


def error(status: int, message: str, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"message": message}}, status, named)


class StandIn(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, reply: Callable[[Received], Response] = lambda _: completion("1")) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.received: list[Received] = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StandIn

    def handle(self) -> None:
        with suppress(ConnectionError):  # the caller gave up, or was killed
            super().handle()

    def do_POST(self) -> None:
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.path, headers, body, time.monotonic())
        with server.lock:
            server.received.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        response = server.reply(request)
        with server.lock:
            server.in_flight -= 1
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""
