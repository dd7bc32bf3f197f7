from argparse import ArgumentParser
from typing import Any

from adjudication.campaigns.suspects import export_suspects, rank_suspects
from corpora.commands import JoinFilters
from corpora.fields import FILTER_HELP
from ensemble.commands import RunCommand
from ensemble.predictions.results import Results


class Command(RunCommand):
    help = "Write a split's labelled instances as JSON Lines, the likeliest wrong label first."
    needs_models = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--word", default="", metavar="LEXELT", help="default: all")
        parser.add_argument("--split", choices=["train", "test"], default="", help="default: train, if there is one")
        parser.add_argument("--field", action=JoinFilters, default="", metavar="NAME=VALUE", help=FILTER_HELP)

    def handle(self, *args: Any, name: str, run: int | None, word: str, split: str, field: str, **options: Any) -> None:
        results = Results(self.run(name, run), "latest")
        self.write_lines(export_suspects(results, rank_suspects(results, word, field=field, split=split)))
