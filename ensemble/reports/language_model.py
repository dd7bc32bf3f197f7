"""What asking a language model gained, and what it cost."""

import numpy as np
from django.db.models import Count

from corpora.text.arrays import Ints
from ensemble.language_models import routing
from ensemble.language_models.replies import OUTCOMES
from ensemble.models import ENSEMBLE, LANGUAGE_MODEL, Inquiry
from ensemble.predictions.arrays import Mask
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.tables import Cell, Heading, Table

_STEPS = 10


def language_model(scope: Scope) -> list[Table]:
    inquiry = Inquiry.objects.filter(run=scope.results.run).first()
    if inquiry is None:
        raise NothingToShow("This run asked no language model.")
    try:
        gains = [_by_share(scope, inquiry)]
    except NothingToShow as nothing:
        gains = [Table("share", "Accuracy against the share asked", [], [], nothing.messages[0])]
    return [*gains, _outcomes(scope, inquiry), _usage(inquiry)]


def _by_share(scope: Scope, inquiry: Inquiry) -> Table:
    """The consensus as it would be had the model been asked about fewer of the least sure instances."""
    results, scored = scope.results, scope.scored
    ensemble, model = results.system(ENSEMBLE), results.system(LANGUAGE_MODEL)
    keys = list(inquiry.questions.exclude(outcome="").values_list("instance", flat=True))
    asked: Mask = np.isin(results.rows.instances, keys) & scored
    confidence = results.column(ensemble).confidence
    order = routing.by_doubt(asked, routing.doubt_from(confidence), routing.chance_of(results.rows.instances))
    alone, by_model, together = (results.credit(system).earned for system in (ensemble, model, results.consensus))
    size, before = int(scored.sum()), alone[scored].sum()

    def row(first: Ints) -> list[Cell]:
        gain = (together[first] - alone[first]).sum()
        overall = [Cell(100 * len(first) / size), Cell(100 * (before + gain) / size), Cell(100 * gain / size)]
        if not len(first):
            return [Cell(0), *overall, Cell(None), Cell(None)]
        surest = confidence[first[-1]]
        within = {"system": ENSEMBLE, "labelled": True, "max_confidence": None if np.isnan(surest) else float(surest)}
        return [
            Cell(len(first), scope.link(**within, other=LANGUAGE_MODEL, relation="answered")),
            *overall,
            Cell(100 * alone[first].mean(), scope.link(**within, other=LANGUAGE_MODEL, relation="differ")),
            Cell(100 * by_model[first].mean(), scope.link(**within, other=LANGUAGE_MODEL, other_outcome="right")),
        ]

    counts = np.unique(np.linspace(0, len(order), _STEPS + 1).round().astype(int))
    headings = [
        Heading("Instances asked", "count"),
        Heading("Share asked", "percent"),
        Heading("Accuracy", "percent"),
        Heading("Gain", "points"),
        Heading("Ensemble on those", "percent"),
        Heading("Model on those", "percent"),
    ]
    note = (
        f"{scope.basis} Each row adds the next least sure instances, with this run's weights. "
        "An abstention counts against the model, and leaves the ensemble's answer standing."
    )
    chart = {"type": "curve", "across": 1, "value": 2, "x": "Share asked (%)", "y": "Accuracy (%)"}
    rows = [row(order[:count]) for count in counts]
    return Table("share", "Accuracy against the share asked", headings, rows, note, chart)


def _outcomes(scope: Scope, inquiry: Inquiry) -> Table:
    counts = dict(inquiry.questions.order_by().values_list("outcome").annotate(Count("id")))
    labels = OUTCOMES | {"": "Not asked, because of the cap"}
    rows = [[Cell(label), Cell(counts.get(outcome, 0))] for outcome, label in labels.items()]
    note = f"All of run {scope.results.run.pk}'s questions. An instance's page says why the model abstained on it."
    return Table("outcomes", "Answers and abstentions", [Heading("Outcome"), Heading("Instances", "count")], rows, note)


def _usage(inquiry: Inquiry) -> Table:
    amounts = {
        "Requests": inquiry.requests,
        "Tokens sent": inquiry.input_tokens,
        "Tokens received": inquiry.output_tokens,
        "Instances answered from kept replies": inquiry.questions.filter(reused=True).count(),
    }
    note = "Requests include those that were repeated. Tokens are the server's counts, or estimates where it gave none."
    rows = [[Cell(label), Cell(amount)] for label, amount in amounts.items()]
    return Table("usage", "What was used", [Heading("What"), Heading("Amount", "count")], rows, note)
