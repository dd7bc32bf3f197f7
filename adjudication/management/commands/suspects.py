from argparse import ArgumentParser
from typing import Any

from adjudication.campaigns.suspects import export_suspects, rank_suspects
from ensemble.commands import RunCommand
from ensemble.predictions.results import Results


class Command(RunCommand):
    help = "Write the labelled training instances as JSON Lines, the likeliest wrong label first."
    needs_models = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--word", default="", metavar="LEXELT", help="default: all")

    def handle(self, *args: Any, name: str, run: int | None, word: str, **options: Any) -> None:
        results = Results(self.run(name, run), "latest")
        self.write_lines(export_suspects(results, rank_suspects(results, word)))
