"""The weights that a run's combiners estimated."""

from collections import defaultdict
from typing import Any

from ensemble.predictions.filters import PARTS_OF_SPEECH
from ensemble.predictions.results import has_training_labels
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.tables import Cell, Heading, Table
from ensemble.runs.combining import METHODS


def weights(scope: Scope) -> list[Table]:
    """A table of the members' weights for each combiner that learned any."""
    by_combiner: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in scope.results.run.weights:
        if row["level"] != "word" or row["scope"] == scope.filters.word:
            by_combiner[row["combiner"]].append(row)
    if not by_combiner:
        raise NothingToShow("This run's combiners weigh every member alike. Those of the paper preset learn weights.")
    return [_table(scope, combiner, rows) for combiner, rows in by_combiner.items()]


def _table(scope: Scope, combiner: str, rows: list[dict[str, Any]]) -> Table:
    def title(level: str, name: str) -> Cell:
        if level == "labels":
            return Cell({"0": "Words with no label", "1": "Words with 1 label"}.get(name, f"Words with {name} labels"))
        text = {"all": "All words", "pos": PARTS_OF_SPEECH.get(name, "No part of speech"), "word": name}[level]
        if learn_on:
            return Cell(text)
        return Cell(text, scope.link(**{"split": "train", "word": "", "labelled": True, level: name}))

    members, run = [*rows[0]["weights"]], scope.results.run
    learn_on = run.config.get("learn_on")
    source = learn_on or "held-out answers for the training split"
    note = f"Fitted on {source}, at gold revision {run.revision}."
    if combiner == "adaptive" and not has_training_labels(run):
        note = "The run had no labels to fit weights on, so these are the starting weights."
    elif level := run.config.get("weight_level"):
        note += f" These are the weights for new instances; the run uses the level “{level}”."
        note += " Choose a word to see its own."
    return Table(
        combiner,
        METHODS.get(combiner, combiner),
        [Heading("Estimated on"), *(Heading(scope.results.system(name).label, "number") for name in members)],
        [[title(row["level"], row["scope"]), *(Cell(row["weights"][name]) for name in members)] for row in rows],
        note,
        {"type": "heatmap", "x": "Member", "y": "Estimated on", "legend": "Weight", "zero": True},
    )
