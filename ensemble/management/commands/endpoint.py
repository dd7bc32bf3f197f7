import getpass
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from ensemble.inquiries.endpoints import check_endpoint, save_endpoint
from ensemble.models import Endpoint
from jobs.commands import JobCommand

_SETTINGS = ("url", "model", "concurrency", "timeout")


class Command(JobCommand):
    help = "Register or change a language model's OpenAI-compatible endpoint. With no name, list them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?")
        parser.add_argument("--url", help="where the API starts, as in http://localhost:8080/v1")
        parser.add_argument("--model", help="as the server names it")
        parser.add_argument("--key", action="store_true", help="read the key from standard input; empty for none")
        parser.add_argument("--concurrency", type=int, metavar="N", help="requests at once (default: 4)")
        parser.add_argument("--timeout", type=float, metavar="SECONDS", help="to wait for a reply (default: 60)")
        parser.add_argument("--test", action="store_true", help="ask it one question, which has no corpus's text")
        parser.add_argument("--delete", action="store_true")

    def handle(self, *args: Any, name: str | None, **options: Any) -> None:
        if name is None:
            for each in Endpoint.objects.all():
                self.stdout.write(_describe(each))
            return
        endpoint = Endpoint.objects.filter(name=name).first() or Endpoint(name=name)
        if not endpoint.pk and (options["delete"] or not (options["url"] and options["model"])):
            raise CommandError(f"There is no endpoint called “{name}”. To register one, give --url and --model.")
        if options["delete"]:
            endpoint.delete()
            return
        changes = {setting: options[setting] for setting in _SETTINGS if options[setting] is not None}
        save_endpoint(None, endpoint, _read_key() if options["key"] else None, **changes)
        self.stdout.write(_describe(endpoint))
        if options["test"]:
            checkup = check_endpoint(endpoint)
            if not checkup.works:
                raise CommandError(checkup.message)
            self.stdout.write(checkup.message)


def _read_key() -> str:
    """Never from an argument, which other users and the shell's history could read."""
    return getpass.getpass("Key: ") if sys.stdin.isatty() else sys.stdin.read()


def _describe(endpoint: Endpoint) -> str:
    return f"{endpoint.name}: {endpoint.model} at {endpoint.url}, {'with a' if endpoint.has_key else 'with no'} key"
