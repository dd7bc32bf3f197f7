from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.links import new_setup_path, public_address


class Command(BaseCommand):
    help = "Print a new link that makes the first account."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if (path := new_setup_path()) is None:
            raise CommandError("The first account exists. For a forgotten password, use `wsdweb reset_link USER`.")
        self.stdout.write(public_address(path))
