from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from adjudication.judging import estimated_gold
from corpora.commands import CorpusCommand


class Command(CorpusCommand):
    help = "Make gold of the labels that are estimated from judgements. Without --yes, only show how many there are."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--min-probability", type=float, metavar="P", help="from 0.5 to 1")
        parser.add_argument("--replace", action="store_true", help="imported and agreed labels too, but no decision")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--yes", action="store_true", help="accept them")
        action.add_argument("--undo", type=int, metavar="REVISION", help="take back what that revision accepted")

    def handle(self, *args: Any, name: str, min_probability: float | None, undo: int | None, **options: Any) -> None:
        corpus = self.corpus(name)
        if undo is not None:
            made = {each.number: each for each in estimated_gold.acceptances(corpus)}
            if undo not in made:
                raise CommandError(f"Revision {undo} of {name} accepted no estimates.")
            self.stdout.write(f"Labels taken back: {estimated_gold.undo(None, made[undo]):,}.")
            return
        if options["yes"] and min_probability is None:
            raise CommandError("Say which to accept, with --min-probability.")
        candidates = estimated_gold.Candidates(corpus, options["replace"])
        for threshold in estimated_gold.THRESHOLDS if min_probability is None else [min_probability]:
            offer = candidates.offer(threshold)
            self.stdout.write(str(offer))
        if options["yes"]:
            revision = estimated_gold.accept(None, corpus, offer.min_probability, offer.instances, options["replace"])
            self.stdout.write(f"They are labelled, as gold revision {revision.number}.")
