"""What the commands that read a run share."""

from argparse import ArgumentParser

from django.core.management.base import CommandError

from corpora.commands import CorpusCommand
from ensemble.models import Run
from ensemble.runs.launching import finished_runs


class RunCommand(CorpusCommand):
    needs_models = False
    """Whether the default passes over runs that only combine stored answers."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--run", type=int, metavar="ID", help="default: the latest that finished")

    def run(self, corpus_name: str, run_id: int | None) -> Run:
        runs = {run.pk: run for run in finished_runs(self.corpus(corpus_name))}
        if not runs:
            raise CommandError(f"{corpus_name} has no finished run. Make one with `wsdweb train`.")
        if run_id is not None and run_id not in runs:
            raise CommandError(f"{corpus_name} has no finished run {run_id}. It has: {', '.join(map(str, runs))}.")
        latest = max(runs, key=lambda key: (self.needs_models and runs[key].kind == Run.Kind.TRAINING, key))
        return runs[latest if run_id is None else run_id]
