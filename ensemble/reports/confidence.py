"""What confidence and agreement are worth: reliability, cross-entropy, and the paper's footnote 9."""

import numpy as np
from django.db.models import Count

from corpora.models import IS_OWN_SENSE, Sense
from ensemble.evaluation import calibration
from ensemble.predictions.arrays import NONE, Floats, Mask
from ensemble.reports.leaderboard import ranked
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Cell, Heading, Table

_CONFIDENCES = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def confidence(scope: Scope) -> list[Table]:
    """Precision against coverage, by agreement and by confidence, and how well each system is calibrated."""
    results = scope.results
    system = results.system(scope.filters.system)
    scope = scope.shared_with(system)
    column, earned = results.column(system), results.credit(system).earned[scope.scored]
    agreeing = np.where(column.best == NONE, np.nan, results.votes().agreeing)[scope.scored]
    claimed, members = column.confidence[scope.scored], range(1, len(results.group()) + 1)
    return [
        _trade_off(scope, "min_agreeing", "Members agreeing", agreeing, earned, [*members]),
        _trade_off(scope, "min_confidence", "Confidence", claimed, earned, [*_CONFIDENCES]),
        _reliability(scope, claimed, earned),
        _calibration(scope),
    ]


def _trade_off(scope: Scope, key: str, noun: str, demanded: Floats, earned: Floats, bounds: list[float]) -> Table:
    name, rows = scope.filters.system, []
    for bound, score in zip(bounds, calibration.scores_at_thresholds(demanded, earned, bounds), strict=True):
        kept = {"system": name, "labelled": True, key: bound}
        if score.attempted:
            rows.append(
                [
                    Cell(f"≥ {bound:g}"),
                    Cell(100 * score.coverage, scope.link(**kept)),
                    Cell(100 * score.precision, scope.link(**kept, outcome="wrong")),
                    Cell(100 * score.recall, scope.link(**kept, outcome="right")),
                ]
            )
    headings = [Heading(noun), *(Heading(label, "percent") for label in ("Coverage", "Precision", "Recall"))]
    note = f"{scope.basis} {scope.results.system(name).label} answers only at or above each threshold, as exports can."
    chart = {"type": "curve", "across": 1, "value": 2, "x": "Coverage (%)", "y": "Precision (%)", "labels": True}
    return Table(
        key.removeprefix("min_"), f"Precision against coverage, by {noun.lower()}", headings, rows, note, chart
    )


def _reliability(scope: Scope, claimed: Floats, earned: Floats) -> Table:
    name, rows = scope.filters.system, []
    for each in calibration.reliability_bins(claimed, earned):
        within = {"system": name, "labelled": True, "above_confidence": each.low or None, "max_confidence": each.high}
        rows.append(
            [
                Cell(f"{each.low:g} – {each.high:g}"),
                Cell(each.count, scope.link(**within)),
                Cell(100 * each.confidence, scope.link(**within)),
                Cell(100 * each.accuracy, scope.link(**within, outcome="right")),
            ]
        )
    headings = [
        Heading("Confidence"),
        Heading("Answers", "count"),
        Heading("Mean confidence", "percent"),
        Heading("Accuracy", "percent"),
    ]
    chart = {
        "type": "curve",
        "across": 2,
        "value": 3,
        "size": 1,
        "x": "Mean confidence (%)",
        "y": "Accuracy (%)",
        "diagonal": True,
    }
    note = f"{scope.basis} A well-calibrated system lies on the diagonal."
    if easy := int(_has_one_sense(scope).sum()):
        note += f" Instances of words with only one sense, of which a system is certain for want of another: {easy:,}."
    return Table("reliability", f"Reliability of {scope.results.system(name).label}", headings, rows, note, chart)


def _has_one_sense(scope: Scope) -> Mask:
    """For each scored row, whether its word has nothing else to choose."""
    own = Sense.objects.filter(IS_OWN_SENSE, lexelt__corpus=scope.results.corpus).order_by()
    words = own.values("lexelt").annotate(size=Count("id")).filter(size=1).values_list("lexelt", flat=True)
    return np.isin(scope.results.rows.lexelts[scope.scored], list(words))


def _calibration(scope: Scope) -> Table:
    results, scored = scope.results, scope.scored
    systems = {name: system for name, system in ranked(scope, results.systems).items() if system.has_distribution}
    probabilities, rows = results.gold_probabilities([*systems.values()]), []
    easy = _has_one_sense(scope)
    for name, system in systems.items():
        claimed, earned = results.column(system).confidence[scored], results.credit(system).earned[scored]
        bins = calibration.reliability_bins(claimed, earned)
        link = scope.link(system=name, labelled=True)
        rows.append(
            [
                Cell(system.label, scope.link("reports/confidence/", system=name)),
                Cell(calibration.cross_entropy(probabilities[system.pk][scored][~np.isnan(claimed)]), link),
                Cell(calibration.expected_calibration_error(bins), link),
            ]
        )
        if easy.any():
            bins = calibration.reliability_bins(claimed[~easy], earned[~easy])
            rows[-1].append(Cell(calibration.expected_calibration_error(bins)))
    headings = [
        Heading("System"),
        Heading("Cross-entropy (bits)", "number"),
        Heading("Expected calibration error", "number"),
    ]
    note = (
        f"{scope.basis} Over the instances that each system answered; lower is better. Cross-entropy is always "
        f"fine-grained, with probabilities raised to at least {calibration.PROBABILITY_FLOOR:g}."
    )
    if easy.any():
        headings.append(Heading("The same, without words of one sense", "number"))
        note += f" Words of one sense flatter both measures. Their instances: {easy.sum():,}."
    return Table("calibration", "Cross-entropy and calibration", headings, rows, note)
