from argparse import ArgumentParser
from functools import partial
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import CommandError

from accounts.links import new_setup_path
from jobs.commands import JobCommand, count, usable_cores, usual_processes
from wsdweb.server import network, prefix, web
from wsdweb.server.supervisor import Supervisor, WebProcess, Worker


class Command(JobCommand):
    help = "Run the web server and the workers."
    user_errors = (ImproperlyConfigured,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
        parser.add_argument("--workers", type=count, default=usual_processes(), help="0 runs the web server alone")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if settings.DEBUG and network.is_shared(host):
            raise CommandError("WSDWEB_DEBUG shows settings and data to anyone, and others can reach this server.")
        try:
            listeners = web.listen(host, port)
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
        names = network.host_names(host)
        supervisor = Supervisor()
        try:
            if workers:
                supervisor.start(partial(Worker, workers))
            web.load()
            prefix.refuse_if_ambiguous()
            setup_path = new_setup_path()
            for _ in range(settings.WEB_PROCESSES or _usual_web_processes(host)):
                supervisor.start(partial(WebProcess, listeners, names, network.trusted_proxy(host)))
            self._announce(settings.PUBLIC_URL or f"http://{names[0]}:{listeners[0].getsockname()[1]}", setup_path)
            supervisor.keep_running()
        finally:
            for listener in listeners:
                listener.close()
            supervisor.stop()

    def _announce(self, address: str, setup_path: str | None) -> None:
        self.stdout.write(f"wsdweb is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if setup_path:
            link = urljoin(address, setup_path)
            self.stdout.write(f"\nMake the first account through this link, which works once:\n\n  {link}\n")
        self.stdout.flush()


def _usual_web_processes(host: str) -> int:
    """Few, as each has caches, models and database connections of its own."""
    return 4 if network.is_shared(host) and usable_cores() >= 4 else 2
