from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from jobs.commands import JobCommand
from wsdweb.server.backup import BackupError, describe
from wsdweb.server.restore import restore


class Command(JobCommand):
    help = "Fill a new installation from a backup, which may come from either kind of database."
    user_errors = (BackupError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = restore(file)
        except OSError as error:
            raise BackupError(f"{file}: {error.strerror or error}") from error
        self.stdout.write(f"Restored from {file} ({describe(manifest)}).")
