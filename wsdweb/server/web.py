"""The sockets that `serve` listens on, and what each of the web processes that share them does."""

import asyncio
import gc
import multiprocessing
import os
import random
import resource
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

import uvicorn
from django.conf import settings
from uvicorn.protocols.http.h11_impl import H11Protocol

KEEP_ALIVE_SECONDS = 75
SILENCE_SECONDS = 120
_HEADER_BYTES = 256 << 10
_UNSENT_BYTES = 128 << 10
_HESITATION_SECONDS = 0.001
_OPEN_FILES = 10_240  # the most that macOS always grants


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket for each address of the host, all on one port. Port 0 takes any that is free."""
    listeners: list[socket.socket] = []
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    for family, address in dict.fromkeys((family, address[0]) for family, *_, address in found):
        listener = socket.create_server((address, port), family=family, backlog=2048, dualstack_ipv6=address == "::")
        port = listener.getsockname()[1]
        # Connections inherit these options. Without the first, a body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        with suppress(AttributeError, OSError):  # or megabytes of a paused export are made, only to lie in the kernel
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
        listeners.append(listener)
    return listeners


def load() -> None:
    """Import the whole site. Processes that are forked afterwards start at once, and share that memory."""
    import_module("wsdweb.wsgi")
    import_module(settings.ROOT_URLCONF)
    import_module("wsdweb.job_kinds")  # or the first request to start a job would, in its transaction
    # Requests would otherwise pause to search the loaded modules for garbage.
    gc.freeze()
    gc.set_threshold(20_000)


def run(listeners: list[socket.socket], host_names: list[str], proxy: str) -> None:
    """Answer requests until told to stop, or until the parent is gone."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for number in (signal.SIGINT, signal.SIGHUP):  # a terminal sends these to the parent too, which then stops us
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    load()
    # A process that is spawned, as on macOS, can import these only now that Django is set up.
    from wsdweb.server.gateway import Gateway
    from wsdweb.wsgi import application

    settings.ALLOWED_HOSTS.extend(host_names)
    _allow_many_connections()
    # After each query a request waits this long for a thread that is computing, such as an export's. Python's is 5 ms.
    sys.setswitchinterval(0.001)
    config = uvicorn.Config(
        Gateway(application, proxy),
        http=ImpatientProtocol,
        ws="none",
        lifespan="off",
        loop="asyncio",
        log_config=None,
        access_log=False,  # it would show links' secrets
        server_header=False,
        proxy_headers=False,  # it takes X-Forwarded-For's first address, which the visitor can choose
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        h11_max_incomplete_event_size=_HEADER_BYTES,
    )
    uvicorn.Server(config).run([SharedListener(fileno=each.detach()) for each in listeners])


class SharedListener(socket.socket):
    """Gives every process a like chance of a connection.

    The kernel wakes them in the same order each time. So the first would take most connections, keep them while they
    are alive, and do their work under one interpreter's lock.
    """

    def accept(self) -> tuple[socket.socket, Any]:
        time.sleep(random.uniform(0, _HESITATION_SECONDS))
        return super().accept()


class ImpatientProtocol(H11Protocol):
    """Also closes a connection that falls silent before it has sent a request's headers, which uvicorn would keep."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._wait_for_data()

    def data_received(self, data: bytes) -> None:
        self._patience.cancel()
        self._wait_for_data()
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(exc)

    def _wait_for_data(self) -> None:
        # `shutdown` lets a response that is under way finish.
        self._patience = asyncio.get_running_loop().call_later(SILENCE_SECONDS, self.shutdown)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _allow_many_connections() -> None:
    """Each is an open file, of which macOS allows 256 by default."""
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(_OPEN_FILES, ceiling)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
