from argparse import ArgumentParser
from typing import Any

from adjudication.releases.exports import FORMATS, export_history
from corpora.commands import CorpusCommand


class Command(CorpusCommand):
    help = "Write every change to a corpus's gold, with its source, author and reason."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=FORMATS, default="csv")

    def handle(self, *args: Any, name: str, format: str, **options: Any) -> None:
        self.write_lines(export_history(self.corpus(name), format))
