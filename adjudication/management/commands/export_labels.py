from argparse import ArgumentParser
from typing import Any

from adjudication.estimates.export import export_labels
from adjudication.releases.exports import FORMATS
from corpora.commands import CorpusCommand
from corpora.formats.records import SPLITS


class Command(CorpusCommand):
    help = "Write each judged instance's votes, and the estimated probability of each sense."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument("--split", choices=SPLITS, default="", help="default: all")
        parser.add_argument("--blind", action="store_true", help="only judgements made without a suggestion")

    def handle(self, *args: Any, name: str, format: str, split: str, blind: bool, **options: Any) -> None:
        self.write_lines(export_labels(self.corpus(name), format, split, blind))
