"""A run's reports, by name. Pages and the API both list these."""

from collections.abc import Callable
from dataclasses import dataclass

from ensemble.models import Run
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results, require_finished
from ensemble.reports import agreement, comparison, confidence, fields, leaderboard, revisions, studies, weights, words
from ensemble.reports.language_model import language_model
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Table

_SCORING = ("split", "grain", "revision", "field")


@dataclass(frozen=True)
class Report:
    title: str
    build: Callable[[Scope], list[Table]]
    parameters: tuple[str, ...]
    """The filters that it reads."""


def _accuracy(scope: Scope) -> list[Table]:
    return [*leaderboard.leaderboard(scope), *fields.scores_by_field(scope), *revisions.side_by_side(scope)]


REPORTS = {
    "leaderboard": Report("Accuracy", _accuracy, (*_SCORING, "pos", "word", "by", "beside")),
    "agreement": Report(
        "Agreement", agreement.agreement, ("split", "measure", "among", "pos", "word", "revision", "field")
    ),
    "words": Report("Words", words.by_word, ("system", *_SCORING, "pos", "sort")),
    "confusion": Report("Confusion", words.confusion, ("word", "system", "split", "revision", "field")),
    "senses": Report("Senses", fields.senses_by_field, ("word", "by", "system", "revision", "field")),
    "significance": Report("Significance", leaderboard.significance, ("among", *_SCORING, "pos", "word")),
    "confidence": Report("Confidence", confidence.confidence, ("system", *_SCORING, "pos", "word")),
    "weights": Report("Weights", weights.weights, ("word",)),
    "model": Report("Language model", language_model, (*_SCORING, "pos")),
    "studies": Report("Studies", studies.studies, ()),
    "compare": Report("Compare", comparison.compare, ("run", *_SCORING, "pos")),
}


def scope_of(run: Run, filters: Filters, most: int | None = None) -> Scope:
    return Scope(results_of(run, filters), filters, most)


def results_of(run: Run, filters: Filters) -> Results:
    require_finished(run)
    return Results(run, filters.revision, filters.grain)
