from argparse import ArgumentParser
from typing import Any

from corpora.commands import JoinFilters
from corpora.fields import FILTER_HELP
from corpora.formats.records import SPLITS
from corpora.parameters import parse
from ensemble.commands import RunCommand
from ensemble.predictions.filters import Filters
from ensemble.predictions.label_studio import TasksSerializer, export_tasks
from ensemble.predictions.results import Results


class Command(RunCommand):
    help = (
        "Write a run's disagreements as tasks for Label Studio, with predictions. "
        "`export_corpus --format label-studio-config` writes their labelling configuration."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--system", metavar="NAME", help="whose answers are the predictions (default: consensus)")
        parser.add_argument("--split", choices=SPLITS, help="default: all but test, which is refused")
        parser.add_argument("--word", metavar="LEXELT", help="default: all")
        parser.add_argument("--field", action=JoinFilters, metavar="NAME=VALUE", help=FILTER_HELP)
        parser.add_argument("--min-dissenters", metavar="N", help="default: 1; with 0, every instance")
        parser.add_argument("--limit", metavar="N", help="only the first, which have the least consensus")

    def handle(self, *args: Any, name: str, run: int | None, **options: Any) -> None:
        given = parse(TasksSerializer, options)
        limit = given.pop("limit", None)
        self.write_lines(export_tasks(Results(self.run(name, run)), Filters(**given), limit))
