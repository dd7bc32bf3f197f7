from typing import Any

from django.core.management.base import CommandError

from accounts.commands import PlainCommand
from accounts.links import new_setup_path, public_address


class Command(PlainCommand):
    help = "Print a new link that makes the first account."

    def handle(self, *args: Any, **options: Any) -> None:
        if (path := new_setup_path()) is None:
            raise CommandError("The first account exists. For a forgotten password, use `wsdweb reset_link USER`.")
        self.stdout.write(public_address(path))
