"""A run's first screen: its score, its best member, and the way to its disagreements."""

from dataclasses import replace
from typing import Any

from adjudication.judging.queue import count_disputed
from adjudication.judging.settled import used_by
from corpora.gold.changes import changes_since
from ensemble.models import Run, System
from ensemble.predictions.results import SPLIT_TITLES
from ensemble.reports.catalogue import has_gold
from ensemble.reports.leaderboard import ranked
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Table
from frontend.leading.steps import review_link
from jobs.progress import progress_of


def summary_of(scope: Scope, tables: list[Table]) -> dict[str, Any]:
    """The page's context. Its `tables` lack the run's other combiners, unless all systems are asked for."""
    results, run = scope.results, scope.results.run
    combiners = {
        system.label
        for system in results.systems.values()
        if system.run_id == run.pk and system.role == System.Role.COMBINER
    }
    shows_combiners = scope.filters.among == "all"
    undecided = count_disputed(results)
    return {
        "tables": tables if shows_combiners else [_without(combiners, table) for table in tables],
        "other_combiners": len(combiners),
        "shows_combiners": shows_combiners,
        "has_gold": has_gold(results),
        "headlines": _headlines(scope),
        "best_member": _best_member(scope) if tables else None,
        "grain": results.grain,
        "disputed": int(((results.votes().dissenters > 0) & results.scope()).sum()),
        "instances": int(results.asked.sum()),
        "answered": int((results.answered(results.consensus) & results.scope()).sum()),
        "undecided": undecided,
        "review": review_link(run, undecided) if undecided else None,
        "decisions_used": used_by(run).count() if run.kind == Run.Kind.TRAINING else 0,
        "decisions_since": changes_since(run.corpus, run.revision).decisions,
        "test_relabelled": int(results.test_relabelled.sum()),
        "progress": progress_of(run.job),
    }


def _headlines(scope: Scope) -> list[tuple[Any, ...]]:
    """The consensus's score on each split, the chosen one first."""
    results = scope.results
    credit, headlines = results.credit(results.consensus), []
    for split in sorted(SPLIT_TITLES, key=lambda split: split != scope.split):
        rows = results.in_split(split) & results.labelled
        if credit.attempted[rows].any():
            headlines.append((SPLIT_TITLES[split], split, credit.score(rows), results.describe_gold(rows)))
    return headlines


def _best_member(scope: Scope) -> dict[str, Any] | None:
    results = scope.results
    for name, system in ranked(scope, results.group()).items():
        recall = results.credit(system).score(scope.scored).recall
        link = scope.link("reports/words/", system=name)
        return {"label": system.label, "recall": recall, "subject": scope.subject, "link": link}
    return None


def _without(labels: set[str], table: Table) -> Table:
    """A table of systems without the rows of these. Any other table is left as it is."""
    if table.headings[0].label != "System":
        return table
    kept = [place for place, row in enumerate(table.rows) if row[0].value not in labels]
    strong = tuple(kept.index(place) for place in table.strong if place in kept)
    return replace(table, rows=[table.rows[place] for place in kept], strong=strong)
