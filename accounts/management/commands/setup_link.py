from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from accounts.links import new_setup_path


class Command(BaseCommand):
    help = "Print a new link that makes the first account."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if (path := new_setup_path()) is None:
            raise CommandError("The first account exists. `wsdweb changepassword USER` sets a forgotten password.")
        self.stdout.write(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")
