"""The same answers scored against two revisions of the gold."""

from dataclasses import replace

from ensemble.models import CONSENSUS
from ensemble.predictions.results import Results
from ensemble.reports.leaderboard import ranked
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.tables import Cell, Heading, Table


def side_by_side(scope: Scope) -> list[Table]:
    """Every system's F1 against the scope's gold and another.

    Unless another is asked for, that is the imported test key wherever it has been changed.
    """
    results, beside = scope.results, scope.filters.beside
    if not beside and not (results.test_relabelled & scope.rows).any():
        return []
    theirs = Results(results.run, beside or "imported", results.grain)
    other = Scope(theirs, replace(scope.filters, split=scope.split))
    if not (other.rows & theirs.labelled).any():
        raise NothingToShow(f"None of these instances has gold at revision {theirs.revision}. Choose another.")
    systems = ranked(scope, results.systems)
    changed_since = beside or "imported"

    def f1(within: Scope, name: str) -> Cell:
        score = within.results.credit(systems[name]).score(within.scored)
        return Cell(100 * score.f1, within.link(system=name, outcome="right"))

    rows = []
    for name, system in systems.items():
        before, after = f1(other, name), f1(scope, name)
        change = Cell(after.value - before.value, scope.link(system=name, changed_since=changed_since))
        rows.append([Cell(system.label), before, after, change])
    titles = [each.results.describe_gold(each.rows).capitalize() for each in (other, scope)]
    headings = [Heading("System"), *(Heading(title, "percent") for title in titles), Heading("Change", "points")]
    changed = int((results.gold.differs_from(theirs.gold) & (scope.rows | other.rows)).sum())
    note = f"{other.basis} {scope.basis} Instances whose gold differs: {changed:,}."
    return [Table("revisions", "F1 against two revisions", headings, rows, note, strong=([*systems].index(CONSENSUS),))]
