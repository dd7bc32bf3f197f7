"""Who agrees with whom: the paper's Figures 2 and 3a."""

from dataclasses import asdict

from ensemble.evaluation.agreement import error_correlation, maximum_linkage, pairwise_agreement
from ensemble.predictions.filters import MEASURES
from ensemble.reports.leaderboard import ranked
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.tables import Cell, Heading, Table

_METHODS = {
    "raw": "The share of the instances that both answered on which they chose the same sense.",
    "kappa": "Agreement beyond chance, with chance taken within each word.",
    "errors": "Pearson's correlation of the credit that each earned.",
}


def agreement(scope: Scope) -> list[Table]:
    """How far each two systems agree, clustered as a heat map."""
    results, measure = scope.results, scope.filters.measure
    rows = scope.scored if measure == "errors" else scope.rows
    systems = results.answering(results.group(scope.filters.group), rows)
    if len(systems) < 2 or not rows.any():
        raise NothingToShow(f"Agreement needs two systems that answered {scope.split} instances.")
    has_gold = (rows & results.labelled).any()
    cut = scope.note_on_cut(len(systems), "best systems" if has_gold else "first systems")
    if cut:
        systems = dict([*(ranked(scope, systems) if has_gold else systems).items()][: scope.most])
    if measure == "errors":
        matrix = error_correlation([results.credit(system).earned[rows] for system in systems.values()])
        subject, filters = scope.basis, {"outcome": "wrong", "other_outcome": "wrong"}
    else:
        pairs = pairwise_agreement(results.choices(systems.values())[:, rows], results.rows.lexelts[rows])
        matrix = pairs.raw if measure == "raw" else pairs.kappa
        subject, filters = f"{scope.subject}: {int(rows.sum()):,} instances of {results.corpus.name}.", {}
    tree = maximum_linkage(matrix)
    kind, values = ("percent", (100 * matrix).tolist()) if measure == "raw" else ("number", matrix.tolist())
    names = [*systems]
    labels = [system.label for system in systems.values()]

    def cell(one: int, other: int) -> Cell:
        link = "" if one == other else scope.link(system=names[one], other=names[other], **filters)
        return Cell(values[one][other], link)

    table = [[Cell(labels[one]), *(cell(one, other) for other in tree.order)] for one in tree.order]
    chart = {
        "type": "heatmap",
        "x": "System",
        "y": "System",
        "legend": MEASURES[measure] + (" (%)" if measure == "raw" else ""),
        "order": tree.order,
        "merges": [asdict(merge) for merge in tree.merges],
    }
    opens = "both are wrong" if measure == "errors" else "the two differ"
    note = (
        f"{subject} {_METHODS[measure]} Ordered by maximum linkage. A cell stands for the instances on which {opens}."
    )
    headings = [Heading("System"), *(Heading(labels[index], kind) for index in tree.order)]
    return [Table("agreement", MEASURES[measure], headings, table, note + cut, chart)]
