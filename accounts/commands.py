"""How every command reads its arguments. It is in this app because all the others may import it."""

from typing import Any

from django.core.management.base import BaseCommand, CommandParser


class PlainCommand(BaseCommand):
    """Its help lists only its own options. Django's still work."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        """Options may come anywhere. Otherwise Python 3.11 refuses the file in `predict NAME --run 1 FILE`."""
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        vars(parser)["parse_args"] = parser.parse_intermixed_args
        return parser
