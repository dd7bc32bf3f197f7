import json
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from corpora.commands import CorpusCommand
from ensemble.encoders.models import is_folder
from ensemble.learning.config import DEFAULT_PRESET, OPTIONS, PRESETS
from ensemble.models import Run
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import SPLIT_TITLES, Results
from ensemble.reports.fields import scores_by_field
from ensemble.reports.revisions import side_by_side
from ensemble.reports.scope import Scope
from ensemble.reports.scores import score_rows
from ensemble.reports.tables import show
from ensemble.runs.launching import launch
from jobs.commands import count, usual_processes
from jobs.lifecycle import without_broker
from jobs.progress import progress_of

_SHAPES: dict[str, dict[str, Any]] = {
    "many": {"nargs": "*", "metavar": "NAME"},
    "names": {"nargs": "*", "metavar": "NAME"},
    "flag": {"action": BooleanOptionalAction},
}


class Command(CorpusCommand):
    help = "Train an ensemble on a corpus, and print its scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--preset", default=DEFAULT_PRESET, help=f"{', '.join(PRESETS)} (default: %(default)s)")
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        parser.add_argument("--workers", type=count, default=0, metavar="N", help="default: one for each core")
        parser.add_argument(
            "--revision", help="the gold to learn from: imported, latest (default), a number or a release"
        )
        parser.add_argument("--final", action="store_true", help="show test scores although the corpus hides them")
        parser.add_argument("--json", action="store_true")
        group = parser.add_argument_group("changes to the preset")
        for option in OPTIONS:
            shape = _SHAPES.get(option.kind, {"metavar": "NAME"})
            names = f" From: {', '.join(name for name, _ in option.choices)}." if option.choices else ""
            group.add_argument(
                f"--{option.name.replace('_', '-')}", help=f"{option.label}. {option.help}{names}", **shape
            )

    def handle(self, *args: Any, name: str, preset: str, seed: int, workers: int, **options: Any) -> None:
        changes = {option.name: options[option.name] for option in OPTIONS}
        # A server that uses the run later has another working folder.
        if changes["encoders"]:
            changes["encoders"] = list(map(_absolute, changes["encoders"]))
        if changes["spacy_model"]:
            changes["spacy_model"] = _absolute(changes["spacy_model"])
        with without_broker():
            run = launch(self.corpus(name), None, preset, seed, options["revision"], **changes)
        Run.objects.filter(pk=run.pk).update(final=options["final"])
        self.finish(run.job, workers or usual_processes())
        run.refresh_from_db()
        results = Results(run)
        scores = score_rows(results, Filters())
        self.stdout.write(json.dumps(_record(run, scores)) if options["json"] else _table(results, scores))


def _absolute(model: str) -> str:
    return str(Path(model).expanduser().absolute()) if is_folder(model) else model


def _record(run: Run, scores: list[dict[str, Any]]) -> dict[str, Any]:
    progress = progress_of(run.job)
    facts = {name: getattr(run, name) for name in ("config", "revision", "analysis", "versions")}
    failures = {unit.label: unit.error for unit in progress.failures}
    return {
        "run": run.pk,
        "corpus": run.corpus.name,
        **facts,
        "seconds": progress.seconds,
        "failures": failures,
        "scores": scores,
    }


def _instead_of_scores(results: Results) -> str:
    rows = results.scope()
    answered = int((results.answered(results.consensus) & rows).sum())
    return (
        f"There is no gold to score it against. It answered {answered:,} of {int(rows.sum()):,} instances. "
        "`wsdweb export_predictions --split all --format csv` writes the answers, "
        "and `wsdweb queue` lists what to label first."
    )


def _table(results: Results, scores: list[dict[str, Any]]) -> str:
    run, recalls = results.run, {(row["system"], row["split"]): show(100 * row["recall"], "percent") for row in scores}
    splits = [split for split in SPLIT_TITLES if any(row["split"] == split for row in scores)]
    width = max(map(len, results.systems))
    lines = [
        f"Run {run.pk} of {run.corpus.name}: {run.title}. {run.analysis['summary']}",
        *(
            [f"Feature classes that it lacked: {', '.join(run.analysis['missing'])}."]
            if run.analysis["missing"]
            else []
        ),
    ]
    if splits:
        lines.append(f"Fine-grained accuracy (%) against gold revision {run.revision}:")
        lines.append(" " * width + "".join(f"{SPLIT_TITLES[split]:>18}" for split in splits))
        for name in results.systems:
            lines.append(f"{name:{width}}" + "".join(f"{recalls.get((name, split), '-'):>18}" for split in splits))
    else:
        lines.append(_instead_of_scores(results))
    if "test" in splits:
        scope = Scope(results, Filters(split="test"))
        for table in (*scores_by_field(scope), *side_by_side(scope)):
            lines += ["", f"Test set. {table.as_text()}"]
    if changed := int(results.test_relabelled.sum()):
        lines.append(
            f"Test labels changed since the import: {changed:,}. Only scores against the imported key are official."
        )
    return "\n".join([*lines, results.note_on_guesses(results.scope())]).rstrip()
