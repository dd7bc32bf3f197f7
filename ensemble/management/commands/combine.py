import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from corpora.commands import CorpusCommand, JoinFilters
from corpora.fields import FILTER_HELP
from corpora.models import Corpus
from ensemble.combiners.weights import LEVELS
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results
from ensemble.reports.fields import scores_by_field
from ensemble.reports.leaderboard import leaderboard
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.scores import score_rows
from ensemble.runs.combining import METHODS, combinable, launch_combination
from jobs.lifecycle import without_broker


class Command(CorpusCommand):
    help = "Combine uploaded systems, and those of runs, into a new run with no retraining. Print its scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "systems",
            nargs="*",
            metavar="SYSTEM",
            help="a name, or a run's as NAME@RUN; default: all uploaded",
        )
        parser.add_argument("--run", type=int, nargs="+", default=[], metavar="ID", help="add these runs' consensus")
        parser.add_argument(
            "--learn-on",
            action=JoinFilters,
            default="",
            metavar="NAME=VALUE",
            help=f"the set to learn on. {FILTER_HELP}",
        )
        parser.add_argument("--combiner", choices=METHODS, default="", help="default: blend with --learn-on, else vote")
        parser.add_argument("--weight-level", choices=LEVELS, default="interpolated")
        parser.add_argument("--revision", help="the gold to learn from; default: latest")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, name: str, systems: list[str], run: list[int], **options: Any) -> None:
        corpus = self.corpus(name)
        settings = {setting: options[setting] for setting in ("combiner", "weight_level", "revision", "learn_on")}
        with without_broker():
            made = launch_combination(corpus, None, _keys(corpus, systems, run), **settings)
        self.finish(made.job)
        made.refresh_from_db()
        results = Results(made)
        if options["json"]:
            facts = {"run": made.pk, "corpus": corpus.name, "config": made.config, "weights": made.weights}
            self.stdout.write(json.dumps(facts | {"scores": score_rows(results, Filters())}))
            return
        self.stdout.write(f"Run {made.pk} of {corpus.name}: {made.title}. {made.analysis['summary']}\n\n")
        scope = Scope(results, Filters())
        try:
            self.stdout.write((scores_by_field(scope) or leaderboard(scope))[0].as_text())
        except NothingToShow as reason:
            self.stdout.write(reason.messages[0])


def _keys(corpus: Corpus, names: list[str], runs: list[int]) -> list[int]:
    known = {f"{each.name}@{each.run_id}" if each.run_id else each.name: each for each in combinable(corpus)}
    wanted = names or [name for name, system in known.items() if system.run_id is None]
    wanted = list(dict.fromkeys([*wanted, *(f"consensus@{run}" for run in runs)]))
    for name in wanted:
        if name not in known:
            raise CommandError(f"{corpus.name} has no system “{name}”. It has: {', '.join(known) or 'none'}.")
    return [known[name].pk for name in wanted]
