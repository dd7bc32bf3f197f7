from argparse import ArgumentParser
from collections import Counter
from typing import Any

from corpora.commands import JoinFilters
from corpora.fields import FILTER_HELP
from corpora.parameters import parse
from ensemble.commands import RunCommand
from ensemble.predictions.exports import FORMATS, ExportSerializer, export_predictions
from ensemble.predictions.late import note_on_late
from ensemble.predictions.results import Results


class Command(RunCommand):
    help = "Write a system's predictions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--system", metavar="NAME", help="default: consensus")
        parser.add_argument("--split", choices=["train", "test", "unlabelled", "all"], help="default: test")
        parser.add_argument("--field", action=JoinFilters, metavar="NAME=VALUE", help=FILTER_HELP)
        parser.add_argument("--format", choices=FORMATS, help="default: key")
        parser.add_argument("--min-confidence", metavar="P", help="abstain below this confidence, from 0 to 1")
        parser.add_argument("--min-agreeing", metavar="N", help="abstain where fewer members agree with the consensus")
        parser.add_argument("--partial", action="store_true", help="allow a key without the instances added since")

    def handle(self, *args: Any, name: str, run: int | None, **options: Any) -> None:
        chosen, given, tally = self.run(name, run), parse(ExportSerializer, options), Counter[bool]()
        results = Results(chosen)
        self.write_lines(export_predictions(results, **given, tally=tally))
        if options["verbosity"]:
            counts = f"{tally[True]:,} of {tally.total():,} {given['split']} instances"
            self.stderr.write(f"Run {chosen.pk} ({chosen.title}): {given['system']} answers {counts}.")
        if tally[False] and (note := note_on_late(results)):
            self.stderr.write(note)
