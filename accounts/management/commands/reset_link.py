from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from accounts.commands import PlainCommand
from accounts.links import new_reset_path, public_address
from accounts.models import User


class Command(PlainCommand):
    help = "Print a link with which a user chooses a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if (user := User.objects.filter(username=username, is_guest=False).first()) is None:
            raise CommandError(f"There is no user called “{username}”.")
        try:
            self.stdout.write(public_address(new_reset_path(user)))
        except ValidationError as error:
            raise CommandError(error.message) from error
