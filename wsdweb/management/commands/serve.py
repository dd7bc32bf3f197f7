import gc
import os
import signal
import subprocess
import sys
import threading
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from accounts.links import new_setup_path
from corpora.formats.parts.limits import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE
from jobs.commands import JobCommand, count, usable_cores
from wsdweb.server import network

_WORKER_NICENESS = 15


class Command(JobCommand):
    help = "Run the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
        parser.add_argument("--workers", type=count, default=usable_cores(), help="0 runs the web server alone")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        from wsdweb.wsgi import application

        if settings.DEBUG and network.is_shared(host):
            raise CommandError("WSDWEB_DEBUG shows settings and data to anyone, and others can reach this server.")
        names = network.host_names(host)
        settings.ALLOWED_HOSTS.extend(names)
        proxy_options: dict[str, Any] = {}
        if proxy := network.trusted_proxy(host):
            proxy_options = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for"}
        HTTPChannel.error_task_class = PlainRefusal
        try:
            server = create_server(
                application,
                host=host,
                port=port,
                threads=8,
                max_request_body_size=MAX_UPLOAD_BYTES,
                url_scheme="https" if settings.SESSION_COOKIE_SECURE else "http",
                **proxy_options,
            )
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        pool = WorkerPool(workers)
        try:
            pool.start()
            import_module(settings.ROOT_URLCONF)
            # Requests would otherwise pause to search the loaded modules for garbage.
            gc.freeze()
            gc.set_threshold(20_000)
            self._announce(settings.PUBLIC_URL or f"http://{names[0]}:{getattr(server, 'effective_port', port)}")
            server.run()
        finally:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            pool.stop()

    def _announce(self, address: str) -> None:
        self.stdout.write(f"wsdweb is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if path := new_setup_path():
            self.stdout.write(f"\nMake the first account through this link, which works once:\n\n  {address}{path}\n")
        self.stdout.flush()


class PlainRefusal(ErrorTask):
    """Waitress refuses a large upload by its header, before Django sees it, and would say “exceeds max_body”."""

    def execute(self) -> None:
        if isinstance(error := vars(self.request).get("error"), RequestEntityTooLarge):
            error.body = UPLOAD_TOO_LARGE
        super().execute()


class WorkerPool:
    """A Celery worker in a process group of its own, started again if it dies."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)

    def start(self) -> None:
        if self._size:
            self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._supervisor.is_alive():
            self._supervisor.join()

    def _supervise(self) -> None:
        command = [sys.executable, "-P", "-m", "celery", "--quiet", "-A", "wsdweb", "worker", f"-c{self._size}"]
        environment = os.environ | {"WSDWEB_PARENT": str(os.getpid()), "PYTHONWARNINGS": "ignore:You're running"}
        while not self._stopping.is_set():
            worker = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=0)
            with suppress(OSError):  # pages go first, as a person waits for each
                os.setpriority(os.PRIO_PROCESS, worker.pid, os.getpriority(os.PRIO_PROCESS, 0) + _WORKER_NICENESS)
            while worker.poll() is None and not self._stopping.wait(0.5):
                pass
            # Nothing is lost by a kill: results commit whole, and the sweeper hands out unfinished units again.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()
            self._stopping.wait(2)
