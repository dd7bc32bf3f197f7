"""Every system's score: the paper's Figure 3b and Tables 3 and 5."""

from typing import Any

import numpy as np

from ensemble.evaluation.significance import bootstrap_interval, holm, mcnemar
from ensemble.models import CONSENSUS, System
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Cell, Heading, Table
from ensemble.results import Credit

SIGNIFICANT = 0.05
SCORE_HEADINGS = [
    Heading("Recall", "percent"),
    Heading("95% from", "percent"),
    Heading("95% to", "percent"),
    Heading("Precision", "percent"),
    Heading("F1", "percent"),
    Heading("Coverage", "percent"),
]
MARKS = "▲ and ▼: better or worse than the best member (exact McNemar test, Holm-corrected, p < 0.05)."


def score_cells(credit: Credit, rows: Any, right: str, wrong: str, unanswered: str, mark: str = "") -> list[Cell]:
    score, interval = credit.score(rows), bootstrap_interval(credit.earned[rows])
    return [
        Cell(100 * score.recall, right, mark),
        Cell(100 * interval.low),
        Cell(100 * interval.high),
        Cell(100 * score.precision, wrong),
        Cell(100 * score.f1, right),
        Cell(100 * score.coverage, unanswered),
    ]


def system_cells(scope: Scope, name: str, rows: Any, mark: str = "", **narrowing: str) -> list[Cell]:
    right, wrong, unanswered = (
        scope.link(system=name, outcome=outcome, labelled=True, **narrowing)
        for outcome in ("right", "wrong", "unanswered")
    )
    return score_cells(scope.results.credit(scope.results.system(name)), rows, right, wrong, unanswered, mark)


def ranked(scope: Scope, systems: dict[str, System]) -> dict[str, System]:
    """Those that answered, the best first."""
    results, rows = scope.results, scope.scored
    answering = results.answering(systems, rows)
    return dict(sorted(answering.items(), key=lambda pair: -results.credit(pair[1]).earned[rows].sum()))


def against_best_member(scope: Scope, systems: dict[str, System]) -> dict[str, tuple[float, str]]:
    """Each other system's corrected p-value and mark."""
    results, rows = scope.results, scope.scored
    best = next(iter(ranked(scope, results.group())), None)
    if best is None:
        return {}
    reference = results.credit(results.systems[best]).right[rows]
    tests = {n: mcnemar(results.credit(s).right[rows], reference) for n, s in systems.items() if n != best}
    return {
        name: (p, "" if p >= SIGNIFICANT else "▲" if test.only_first > test.only_second else "▼")
        for (name, test), p in zip(tests.items(), holm([test.p for test in tests.values()]), strict=True)
    }


def group_rows(scope: Scope, group: str, noun: str) -> list[list[Cell]]:
    """The mean, the best, and an oracle that takes a right answer whenever any of them has one."""
    results, rows = scope.results, scope.scored
    systems = ranked(scope, results.group(group))
    if len(systems) < 2:
        return []
    credits = [results.credit(system) for system in systems.values()]
    mean = Credit(np.mean([c.earned for c in credits], axis=0), np.mean([c.attempted for c in credits], axis=0))
    every = scope.link(among=group, labelled=True)
    right, wrong = (scope.link(among=group, oracle=outcome) for outcome in ("right", "wrong"))
    summaries = {
        f"Mean of {noun}": score_cells(mean, rows, every, every, every),
        f"Best of {noun}": system_cells(scope, next(iter(systems)), rows),
        f"Oracle of {noun}": score_cells(results.oracle(systems.values()), rows, right, wrong, every),
    }
    return [[Cell(label), Cell("summary"), *cells, Cell(None)] for label, cells in summaries.items()]


def leaderboard(scope: Scope) -> list[Table]:
    results = scope.results
    systems = ranked(scope, results.systems)
    tests, rows = against_best_member(scope, systems), []
    best = next(iter(ranked(scope, results.group())), "")
    for name, system in systems.items():
        p, mark = tests.get(name, (None, ""))
        label = Cell(system.label, scope.link("reports/words/", system=name))
        differing = scope.link(system=name, other=best, labelled=True) if p is not None else ""
        rows.append([label, Cell(system.role), *system_cells(scope, name, scope.scored, mark), Cell(p, differing)])
    rows += group_rows(scope, "members", "the members")
    if results.group("uploaded").keys() != results.group("members").keys():
        rows += group_rows(scope, "uploaded", "the uploaded")
    basis = scope.basis_with_guesses
    return [
        Table(
            "leaderboard",
            f"Accuracy: {scope.subject.lower()}",
            [Heading("System"), Heading("Kind"), *SCORE_HEADINGS, Heading("p", "p")],
            rows,
            f"{basis} Recall is what papers call accuracy; its interval is a bootstrap. {MARKS}",
            {"type": "intervals", "value": 2, "low": 3, "high": 4, "series": 1, "x": "Recall (%), with 95% interval"},
            strong=([*systems].index(CONSENSUS),),
        )
    ]


def significance(scope: Scope) -> list[Table]:
    results, scored = scope.results, scope.scored
    systems = ranked(scope, {CONSENSUS: results.consensus} | results.group(scope.query.among or "members"))
    names, right = [*systems], [results.credit(system).right[scored] for system in systems.values()]
    pairs = [(one, other) for one in range(len(names)) for other in range(one)]
    tests = [mcnemar(right[one], right[other]) for one, other in pairs]
    cells = [[Cell(None)] * len(names) for _ in names]
    for (one, other), test, p in zip(pairs, tests, holm([test.p for test in tests]).tolist(), strict=True):
        for row, column, wins in (
            (one, other, test.only_first > test.only_second),
            (other, one, test.only_second > test.only_first),
        ):
            link = scope.link(system=names[row], outcome="right", other=names[column], other_outcome="wrong")
            cells[row][column] = Cell(p, link, "" if p >= SIGNIFICANT else "▲" if wins else "▼")
    note = (
        f"{scope.basis_with_guesses} Exact McNemar tests, Holm-corrected over {len(pairs):,} pairs. "
        "▲: the row's system is better (p < 0.05); ▼: worse. "
        "An answer that spreads its weight counts as right if it earns more than half."
    )
    headings = [Heading("System"), *(Heading(system.label, "p") for system in systems.values())]
    rows = [[Cell(system.label), *row] for system, row in zip(systems.values(), cells, strict=True)]
    return [Table("significance", "Which differences are significant", headings, rows, note)]
