"""The tables of a run's finished studies: the paper's Table 2, Table 4 and Figure 4."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ensemble.evaluation.calibration import PROBABILITY_FLOOR
from ensemble.evaluation.significance import holm, mcnemar_p
from ensemble.learning.studies import Cell as Figure
from ensemble.models import Run
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results
from ensemble.predictions.variants import variant_name
from ensemble.reports.leaderboard import mark_for
from ensemble.reports.scope import Scope, note_on_mapping
from ensemble.reports.tables import Cell, Heading, Table


@dataclass(frozen=True)
class _Grid:
    figures: list[Figure]
    basis: str
    names: dict[Figure, str]
    scope: Scope

    def table(self, key: str, title: str, noun: str, kind: str, value: Callable[[Figure], float], **more: Any) -> Table:
        first = self.figures[0].row
        tested = [figure for figure in self.figures if figure.row != first and kind != "number"]
        corrected = holm([mcnemar_p(figure.gained, figure.lost) for figure in tested])
        marks = {each: mark_for(each.gained - each.lost, p) for each, p in zip(tested, corrected, strict=True)}
        rows: dict[str, dict[str, Cell]] = {}
        for figure in self.figures:
            if kind != "points" or figure.row != first:
                rows.setdefault(figure.row, {})[figure.column] = Cell(
                    value(figure), self._link(figure, kind), marks.get(figure, "")
                )
        columns = list(dict.fromkeys(figure.column for figure in self.figures))
        if tested:
            note = f"▲ and ▼: better or worse than “{first}” (exact McNemar test, Holm-corrected, p < 0.05)."
        else:
            note = f"Probabilities are raised to at least {PROBABILITY_FLOOR:g}."
        return Table(
            key,
            title,
            [Heading(noun), *(Heading(column, kind) for column in columns)],
            [[Cell(row), *(cells[column] for column in columns)] for row, cells in rows.items()],
            f"{self.basis} {note}",
            **more,
        )

    def _link(self, figure: Figure, kind: str) -> str:
        """An accuracy opens what it got right, and a change the instances that the first row answers otherwise."""
        first = next(each for each in self.figures if each.column == figure.column)
        filters: dict[str, dict[str, Any]] = {
            "percent": {"outcome": "right"},
            "points": {"other": self.names[first]},
            "number": {"labelled": True},
        }
        return self.scope.link(system=self.names[figure], **filters[kind])


def _accuracy(figure: Figure) -> float:
    return 100 * figure.accuracy


def _change(figure: Figure) -> float:
    return 100 * figure.change


def _tables(kind: str, grid: _Grid) -> Iterator[Table]:
    if kind == "ablation":
        chart = {"type": "heatmap", "x": "Classifier", "y": "Features", "legend": "Accuracy (%)"}
        yield grid.table("ablation", "Accuracy by class of features", "Features", "percent", _accuracy, chart=chart)
    elif kind == "levels":
        yield grid.table("levels", "Accuracy by the level of the weights", "Level", "percent", _accuracy)
        title = "Cross-entropy (bits) by the level of the weights"
        yield grid.table("levels-entropy", title, "Level", "number", lambda figure: figure.cross_entropy)
    else:
        yield grid.table("members", "Accuracy of the consensus by training size", "Members", "percent", _accuracy)
        whole = replace(grid, figures=[figure for figure in grid.figures if figure.column == grid.figures[-1].column])
        if len(whole.figures) > 1:
            axis = "Change in accuracy (points)"
            bars = {"type": "bars", "value": 1, "x": axis}
            yield whole.table("loss", "The change when a member is left out", "Members", "points", _change, chart=bars)
            lines = {"type": "lines", "x": "Share of the training split learned from", "y": axis}
            yield grid.table("loss-by-size", "That change by training size", "Members", "points", _change, chart=lines)


def study_tables(run: Run) -> list[Table]:
    tables: list[Table] = []
    scope = Scope(Results(run), Filters(split="train"))
    for study in run.studies.filter(result__isnull=False).order_by("kind"):
        figures = [Figure(**fields) for fields in study.result or []]
        basis = (
            f"Cross-validation: {figures[0].instances:,} instances of {run.corpus.name}, fine-grained, "
            f"against gold revision {run.revision}.{note_on_mapping(run)}"
        )
        if study.kind == "members":
            basis += " A column is the share learned from; cross-validation's usual is 80%."
        names = {figure: variant_name(study, place) for place, figure in enumerate(figures)}
        tables += _tables(study.kind, _Grid(figures, basis, names, scope))
    return tables


def studies(scope: Scope) -> list[Table]:
    return study_tables(scope.results.run)
