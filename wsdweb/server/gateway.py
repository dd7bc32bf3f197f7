"""Passes requests from uvicorn to Django, so that a slow client never holds a thread or a database connection.

The event loop does all the waiting: it gathers a request's body before a thread sees it, and asks for each piece of a
response only when the client has taken the last. Django's own ASGI handler would instead start a thread, and so a
database connection, for every request, and would read a streamed export into memory whole.
"""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import FileResponse
from django.urls import get_script_prefix, set_script_prefix

from wsdweb.middleware import most_bytes
from wsdweb.server import network

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Environ = dict[str, Any]

# Each thread keeps one database connection, so these two numbers bound a process's connections.
REQUEST_THREADS = 6
EXPORT_THREADS = 2
UPLOAD_PAUSE_SECONDS = 120
DOWNLOAD_PAUSE_SECONDS = 600
_BODY_BYTES_IN_MEMORY = 512 << 10
_PIECE_BYTES = 64 << 10

log = logging.getLogger(__name__)


class Gateway:
    """The ASGI application. `proxy` is the peer whose X-Forwarded-For is believed, as `network.trusted_proxy` gives."""

    def __init__(self, application: WSGIHandler, proxy: str) -> None:
        self._application, self._proxy = application, proxy
        self._request_threads = ThreadPoolExecutor(REQUEST_THREADS, "request")
        self._export_threads = ThreadPoolExecutor(EXPORT_THREADS, "export", set_script_prefix, (get_script_prefix(),))

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        network.see_through_proxy(environ, self._proxy)
        with SpooledTemporaryFile(_BODY_BYTES_IN_MEMORY) as body:
            try:
                await _gather_body(environ, receive, body)
            except ConnectionAbortedError:
                pass  # nobody is left to answer
            except TimeoutError:
                await _refuse(send, 408, "The request stopped arriving. Send it again.")
            except OSError as error:
                log.error("A request's body could not be kept: %s", error)
                await _refuse(send, 503, "The server has no room for the upload. Try again later.")
            else:
                await self._answer(environ, receive, send)

    async def _answer(self, environ: Environ, receive: Receive, send: Send) -> None:
        loop = asyncio.get_running_loop()
        # The route of an export reads much of its data before the first line, to see that it has any.
        is_export = "/api/" in environ["PATH_INFO"] and environ["PATH_INFO"].endswith("/export/")
        threads = self._export_threads if is_export else self._request_threads
        reply = await loop.run_in_executor(threads, Reply, self._application, environ)
        if reply.ended:
            await send(reply.start)
            await send({"type": "http.response.body", "body": reply.piece})
        else:
            await self._stream(reply, receive, send)

    async def _stream(self, reply: "Reply", receive: Receive, send: Send) -> None:
        loop = asyncio.get_running_loop()
        # Exports take turns on threads of their own, so that however many there are, pages don't queue behind them.
        threads = self._export_threads if reply.is_export else self._request_threads
        hung_up = asyncio.ensure_future(_wait_for_hang_up(receive))
        try:
            await send(reply.start)
            while not hung_up.done():
                async with asyncio.timeout(DOWNLOAD_PAUSE_SECONDS):
                    await send({"type": "http.response.body", "body": reply.piece, "more_body": not reply.ended})
                if reply.ended or hung_up.done():
                    break
                await loop.run_in_executor(threads, reply.advance)
        except TimeoutError:
            log.warning("A download was broken off, as it had been paused for %s seconds.", DOWNLOAD_PAUSE_SECONDS)
        except ValidationError as refusal:
            log.warning("A download was broken off. %s", " ".join(refusal.messages))
        finally:
            hung_up.cancel()
            if not reply.ended:
                await loop.run_in_executor(threads, reply.end)


class Reply:
    """Django's answer to one request, a piece at a time. Making it, `advance` and `end` all belong on a thread."""

    def __init__(self, application: WSGIHandler, environ: Environ) -> None:
        self.start: Message = {"type": "http.response.start"}
        self.piece, self.ended = b"", False
        self._response = application(environ, self._start_response)
        self._chunks: Iterator[bytes] = iter(self._response)
        self.is_export = self._response.streaming and not isinstance(self._response, FileResponse)
        if environ["REQUEST_METHOD"] == "HEAD":
            self.end()
        elif not self.is_export:
            self.advance()

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        self.start["status"] = int(status[:3])
        self.start["headers"] = [(name.encode("ascii"), value.strip().encode("latin-1")) for name, value in headers]

    def advance(self) -> None:
        """Make the next piece, and end the reply if it is the last."""
        if self.is_export:
            close_old_connections()  # as at the start of a request, which this thread never sees
        piece = bytearray()
        for chunk in self._chunks:
            piece += chunk
            if self._response.streaming and len(piece) >= _PIECE_BYTES:
                break
        else:
            self.end()
        self.piece = bytes(piece)

    def end(self) -> None:
        self.ended = True
        self._response.close()


def _environ(scope: Message) -> Environ:
    """The request as WSGI describes it, but for its body."""
    environ: Environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": "https" if settings.SESSION_COOKIE_SECURE else "http",
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        if b"_" in name:
            continue  # X_Forwarded_For would get past a proxy, and then be read as X-Forwarded-For
        key = name.decode("ascii").upper().replace("-", "_")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = f"HTTP_{key}"
        text = value.decode("latin-1")
        separator = "; " if key == "HTTP_COOKIE" else ","
        environ[key] = environ[key] + separator + text if key in environ else text
    return environ


async def _gather_body(environ: Environ, receive: Receive, body: IO[bytes]) -> None:
    """Of a body that is too large no more is kept than shows it. Django then refuses it by its length."""
    environ["wsgi.input"] = body
    most = most_bytes(environ.get("CONTENT_TYPE", ""))
    if int(environ.get("CONTENT_LENGTH", 0)) > most:
        return
    more = True
    while more and body.tell() <= most:
        async with asyncio.timeout(UPLOAD_PAUSE_SECONDS):
            message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body.write(message["body"])
        more = message["more_body"]
    environ["CONTENT_LENGTH"] = str(body.tell())  # a chunked request states none
    body.seek(0)


async def _wait_for_hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _refuse(send: Send, status: int, text: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"Content-Type", b"text/plain")]})
    await send({"type": "http.response.body", "body": text.encode()})
