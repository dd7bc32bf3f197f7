"""A run's reports, by name. Pages and the API both list these."""

from collections.abc import Callable
from dataclasses import dataclass

from corpora.fields import grouping_menu
from ensemble.models import Run
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results, has_training_labels, require_finished
from ensemble.reports import agreement, comparison, confidence, fields, leaderboard, revisions, studies, weights, words
from ensemble.reports.language_model import language_model
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Table
from ensemble.runs.launching import finished_runs

_SCORING = ("split", "grain", "revision", "field")


@dataclass(frozen=True)
class Report:
    title: str
    build: Callable[[Scope], list[Table]]
    parameters: tuple[str, ...]
    """The filters that it reads."""
    applies: Callable[[Results], bool] = lambda _: True
    """Whether it can have anything to show for a run. Pages offer it only then."""


def has_gold(results: Results) -> bool:
    """Whether the run can be scored, against its own gold or the latest."""
    return any((each.labelled & results.asked).any() for each in (results, Results(results.run, "latest")))


def _has_fields(results: Results) -> bool:
    return bool(grouping_menu(results.corpus))


def _asked_a_model(results: Results) -> bool:
    return hasattr(results.run, "inquiry")


def _has_weights(results: Results) -> bool:
    """A language model's weight is in its own report."""
    return not _asked_a_model(results) and Run.objects.filter(pk=results.run.pk).exclude(weights=[]).exists()


def _can_be_studied(results: Results) -> bool:
    return results.run.kind == Run.Kind.TRAINING and has_training_labels(results.run)


def _has_a_rival(results: Results) -> bool:
    return finished_runs(results.corpus).exclude(pk=results.run.pk).exists() and has_gold(results)


def _accuracy(scope: Scope) -> list[Table]:
    return [*leaderboard.leaderboard(scope), *fields.scores_by_field(scope), *revisions.side_by_side(scope)]


REPORTS = {
    "leaderboard": Report("Accuracy", _accuracy, (*_SCORING, "pos", "word", "by", "beside")),
    "agreement": Report(
        "Agreement", agreement.agreement, ("split", "measure", "among", "pos", "word", "revision", "field")
    ),
    "words": Report("Words", words.by_word, ("system", *_SCORING, "pos", "sort"), has_gold),
    "confusion": Report("Confusion", words.confusion, ("word", "system", "split", "revision", "field"), has_gold),
    "senses": Report("Senses", fields.senses_by_field, ("word", "by", "system", "revision", "field"), _has_fields),
    "significance": Report("Significance", leaderboard.significance, ("among", *_SCORING, "pos", "word"), has_gold),
    "confidence": Report("Confidence", confidence.confidence, ("system", *_SCORING, "pos", "word"), has_gold),
    "weights": Report("Weights", weights.weights, ("word",), _has_weights),
    "model": Report("Language model", language_model, (*_SCORING, "pos"), _asked_a_model),
    "studies": Report("Studies", studies.studies, (), _can_be_studied),
    "compare": Report("Compare", comparison.compare, ("run", *_SCORING, "pos"), _has_a_rival),
}


def scope_of(run: Run, filters: Filters, most: int | None = None) -> Scope:
    return Scope(results_of(run, filters), filters, most)


def results_of(run: Run, filters: Filters) -> Results:
    require_finished(run)
    return Results(run, filters.revision, filters.grain)
