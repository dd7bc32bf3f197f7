from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from adjudication.judging.acceptance import THRESHOLDS, Candidates, accept, acceptances, undo_acceptance
from ensemble.commands import RunCommand


class Command(RunCommand):
    help = "Accept a run's confident answers as model-labelled gold. Without --yes, only show their precision."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--min-confidence", type=float, metavar="P", help="from 0 to 1")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--yes", action="store_true", help="accept them")
        action.add_argument("--undo", type=int, metavar="REVISION", help="clear what that revision accepted")

    def handle(self, *args: Any, name: str, min_confidence: float | None, undo: int | None, **options: Any) -> None:
        if undo is not None:
            made = {each.number: each for each in acceptances(self.corpus(name))}
            if undo not in made:
                raise CommandError(f"Revision {undo} of {name} accepted no answers.")
            self.stdout.write(f"Labels cleared: {undo_acceptance(None, made[undo]):,}.")
            return
        if options["yes"] and min_confidence is None:
            raise CommandError("Say which to accept, with --min-confidence.")
        run = self.run(name, options["run"])
        candidates = Candidates(run)
        for threshold in THRESHOLDS if min_confidence is None else [min_confidence]:
            offer = candidates.offer(threshold)
            self.stdout.write(str(offer))
        if options["yes"]:
            revision = accept(None, run, offer.min_confidence, offer.precision or 0)
            self.stdout.write(f"They are model-labelled, as gold revision {revision.number}.")
