"""Keeps the processes of `serve` running, and stops them all together."""

import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from django.db import connections

from wsdweb.server import web

START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # macOS's own libraries are not safe across a fork
GRACE_SECONDS = 3
"""How long requests that are under way have to finish."""
_RESTART_SECONDS = 2
_WORKER_NICENESS = 15

log = logging.getLogger(__name__)


class Child(Protocol):
    def is_alive(self) -> bool: ...

    def ask_to_stop(self) -> None: ...

    def kill(self) -> None: ...


class WebProcess:
    def __init__(self, listeners: list[socket.socket], host_names: list[str], proxy: str) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        connections.close_all()  # a connection must not cross a fork
        self._process = context.Process(target=web.run, args=[listeners, host_names, proxy])
        self._process.start()

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


class Worker:
    """A Celery worker with `size` processes, in a process group of its own."""

    def __init__(self, size: int) -> None:
        command = [sys.executable, "-P", "-m", "celery", "--quiet", "-A", "wsdweb", "worker", f"-c{size}"]
        environment = os.environ | {"WSDWEB_PARENT": str(os.getpid()), "PYTHONWARNINGS": "ignore:You're running"}
        self._process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=0)
        with suppress(OSError):  # pages go first, as a person waits for each
            os.setpriority(os.PRIO_PROCESS, self._process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _WORKER_NICENESS)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask_to_stop(self) -> None:
        """Nothing is lost by a kill: results commit whole, and the sweeper hands out unfinished units again."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def kill(self) -> None:
        self.ask_to_stop()
        self._process.wait()


class Supervisor:
    """Has one thread, so that it can fork at any time. From its making, Ctrl-C only ends `keep_running`."""

    def __init__(self) -> None:
        self._children: dict[Child, Callable[[], Child]] = {}
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._note_signal)

    def start(self, start_child: Callable[[], Child]) -> None:
        self._children[start_child()] = start_child

    def keep_running(self) -> None:
        """Replace each process that dies, until a signal comes."""
        while self._sleep(0.5):
            for child in [child for child in self._children if not child.is_alive()]:
                child.kill()  # what it had started goes too
                start_child = self._children.pop(child)
                if self._sleep(_RESTART_SECONDS):
                    log.warning("A %s died, and another takes its place.", type(child).__name__)
                    self.start(start_child)

    def stop(self) -> None:
        for child in self._children:
            child.ask_to_stop()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and any(child.is_alive() for child in self._children):
            time.sleep(0.05)
        for child in self._children:
            child.kill()

    def _note_signal(self, *_: object) -> None:
        self._stopping = True

    def _sleep(self, seconds: float) -> bool:
        """Whether the time passed with no signal."""
        deadline = time.monotonic() + seconds
        while not self._stopping and time.monotonic() < deadline:
            time.sleep(0.1)
        return not self._stopping
