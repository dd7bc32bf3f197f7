from argparse import ArgumentParser
from typing import Any

from adjudication.releases.exports import FORMATS, export_judgements
from corpora.commands import CorpusCommand


class Command(CorpusCommand):
    help = "Write every judgement of a corpus's campaigns, the changed and undone ones too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument("--public", action="store_true", help="with pseudonyms, and no excluded instance")

    def handle(self, *args: Any, name: str, format: str, public: bool, **options: Any) -> None:
        self.write_lines(export_judgements(self.corpus(name), format, public=public))
