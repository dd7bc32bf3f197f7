from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from adjudication.campaigns import managing
from adjudication.campaigns.listing import export_queue
from corpora.fields import FILTER_HELP
from ensemble.commands import RunCommand
from jobs.commands import usual_processes
from jobs.lifecycle import without_broker


class Command(RunCommand):
    help = (
        "Write the instances that a new campaign would ask about as JSON Lines, in its order: uses that represent a "
        "word's clusters until it has enough labels, and then those of least consensus. It needs no run."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--word", action="append", default=[], metavar="LEXELT", help="default: all")
        parser.add_argument("--field", default="", metavar="NAME=VALUE", help=FILTER_HELP)

    def handle(self, *args: Any, name: str, run: int | None, word: list[str], field: str, **options: Any) -> None:
        named = None if run is None else self.run(name, run).pk
        campaign = managing.draft(self.corpus(name), run=named, words=word, field=field)
        with without_broker():
            jobs = managing.request_maps_for(campaign)
        for job in jobs:
            try:
                self.finish(job, usual_processes())
            except CommandError as error:
                self.stderr.write(f"Words with few labels are in random order, as they have no map. {error}")
        self.write_lines(export_queue(campaign))
