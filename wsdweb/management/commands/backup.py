from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from jobs.commands import JobCommand
from wsdweb.server.backup import BackupError, back_up, describe


class Command(JobCommand):
    help = "Write accounts, corpora, judgements, runs and files to one file. The server may be running."
    user_errors = (BackupError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = back_up(file)
        except OSError as error:
            raise BackupError(f"{file}: {error.strerror or error}") from error
        self.stdout.write(f"Backed up to {file} ({describe(manifest)}).")
