"""Every system's score: the paper's Figure 3b and Tables 3 and 5."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble.evaluation.significance import McNemar, bootstrap_interval, holm, mcnemar
from ensemble.models import CONSENSUS, System
from ensemble.predictions.results import Credit
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Cell, Heading, Table

SIGNIFICANT = 0.05
SCORE_HEADINGS = [
    Heading("Recall", "percent"),
    Heading("95% from", "percent"),
    Heading("95% to", "percent"),
    Heading("Precision", "percent"),
    Heading("F1", "percent"),
    Heading("Coverage", "percent"),
]
_TEST_HEADINGS = [Heading("p", "p"), Heading("Lead", "points"), Heading("Both answered", "count")]
_LEAD = "Lead is the difference from that member there."
_UNTESTED = [Cell(None)] * len(_TEST_HEADINGS)
MARKS = (
    "▲ and ▼: better or worse than the best member, both overall and on the instances that the two answered "
    "(exact McNemar test on those, Holm-corrected, p < 0.05)."
)


@dataclass(frozen=True)
class Duel:
    """Two systems on the instances that both answered, so that neither wins by the other's abstaining."""

    instances: int
    test: McNemar

    @classmethod
    def between(cls, scope: Scope, first: System, second: System) -> "Duel":
        results = scope.results
        rows = scope.scored & results.answered(first) & results.answered(second)
        return cls(int(rows.sum()), mcnemar(results.credit(first).right[rows], results.credit(second).right[rows]))

    @property
    def lead(self) -> float:
        """How far the first is ahead, in points."""
        return 100 * (self.test.only_first - self.test.only_second) / self.instances


def mark_for(lead: float, p: float) -> str:
    """▲ for a significant lead, ▼ for a significant lag, and otherwise nothing."""
    if p >= SIGNIFICANT:
        return ""
    return "▲" if lead > 0 else "▼"


def corrected_p(duels: list[Duel]) -> list[float]:
    return [float(p) for p in holm([duel.test.p for duel in duels])]


def score_cells(credit: Credit, rows: Any, right: str, wrong: str, unanswered: str, mark: str = "") -> list[Cell]:
    """The cells under `SCORE_HEADINGS`. `right`, `wrong` and `unanswered` are their links."""
    score, interval = credit.score(rows), bootstrap_interval(credit.earned_on(rows))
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
    """The systems that answered, the best first."""
    results, rows = scope.results, scope.scored
    answering = results.answering(systems, rows)
    return dict(sorted(answering.items(), key=lambda pair: -results.credit(pair[1]).score(rows).recall))


def against_best_member(scope: Scope, systems: dict[str, System]) -> dict[str, tuple[str, list[Cell]]]:
    """For each system that shares answers with the best member: the mark for its recall, and the test's cells."""
    results = scope.results
    best = next(iter(ranked(scope, results.group())), None)
    if best is None:
        return {}
    duels = {name: Duel.between(scope, system, systems[best]) for name, system in systems.items() if name != best}
    duels = {name: duel for name, duel in duels.items() if duel.instances}
    recalls = {name: results.credit(system).score(scope.scored).recall for name, system in systems.items()}
    tested = {}
    for (name, duel), p in zip(duels.items(), corrected_p([*duels.values()]), strict=True):
        differing = scope.link(system=name, other=best, labelled=True)
        shared = scope.link(system=name, other=best, labelled=True, relation="answered")
        mark = mark_for(duel.lead, p)
        cells = [Cell(p, differing), Cell(duel.lead, differing, mark), Cell(duel.instances, shared)]
        # A system that answers little may lead on what it answers, and still have the lower recall.
        agrees = duel.lead * (recalls[name] - recalls[best]) > 0
        tested[name] = (mark if agrees else "", cells)
    return tested


def group_rows(scope: Scope, group: str, noun: str) -> list[list[Cell]]:
    """The mean, the best, and an oracle that takes a right answer whenever any of them has one."""
    results, rows = scope.results, scope.scored
    systems = ranked(scope, results.group(group))
    if len(systems) < 2:
        return []
    credits = [results.credit(system) for system in systems.values()]
    mean = Credit(
        earned=np.mean([credit.earned for credit in credits], axis=0),
        attempted=np.mean([credit.attempted for credit in credits], axis=0),
        asked=np.all([credit.asked for credit in credits], axis=0),
    )
    every = scope.link(among=group, labelled=True)
    right, wrong = (scope.link(among=group, oracle=outcome) for outcome in ("right", "wrong"))
    summaries = {
        f"Mean of {noun}": score_cells(mean, rows, every, every, every),
        f"Best of {noun}": system_cells(scope, next(iter(systems)), rows),
        f"Oracle of {noun}": score_cells(results.oracle(systems.values()), rows, right, wrong, every),
    }
    return [[Cell(label), Cell("summary"), *cells, *_UNTESTED] for label, cells in summaries.items()]


def leaderboard(scope: Scope) -> list[Table]:
    """Every system's score, the best first, each tested against the best member."""
    results = scope.results
    systems = ranked(scope, results.systems)
    tests, rows = against_best_member(scope, systems), []
    for name, system in systems.items():
        mark, test = tests.get(name, ("", _UNTESTED))
        label = Cell(system.label, scope.link("reports/words/", system=name))
        rows.append([label, Cell(results.role_of(system)), *system_cells(scope, name, scope.scored, mark), *test])
    rows += group_rows(scope, "members", "the members")
    if results.group("uploaded").keys() != results.group("members").keys():
        rows += group_rows(scope, "uploaded", "the uploaded")
    basis = f"{scope.basis_with_guesses} {scope.note_on_older(systems.values())}".rstrip()
    return [
        Table(
            "leaderboard",
            f"Accuracy: {scope.subject.lower()}",
            [Heading("System"), Heading("Kind"), *SCORE_HEADINGS, *_TEST_HEADINGS],
            rows,
            f"{basis} Recall is what papers call accuracy; its interval is a bootstrap. {MARKS} {_LEAD}",
            {"type": "intervals", "value": 2, "low": 3, "high": 4, "series": 1, "x": "Recall (%), with 95% interval"},
            strong=([*systems].index(CONSENSUS),),
        )
    ]


def significance(scope: Scope) -> list[Table]:
    """Every pair of systems, each tested on the instances that both answered."""
    results = scope.results
    systems = ranked(scope, {CONSENSUS: results.consensus} | results.group(scope.filters.group))
    names = [*systems]
    pairs = {}
    for one in range(len(names)):
        for other in range(one):
            duel = Duel.between(scope, systems[names[one]], systems[names[other]])
            if duel.instances:
                pairs[one, other] = duel
    shown = [*systems.values()][: scope.most]
    cells = [[Cell(None)] * len(shown) for _ in shown]
    for ((one, other), duel), p in zip(pairs.items(), corrected_p([*pairs.values()]), strict=True):
        if one >= len(shown):
            continue
        for row, column, lead in ((one, other, duel.lead), (other, one, -duel.lead)):
            pair = {"system": names[row], "other": names[column], "relation": "answered"}
            cells[row][column] = Cell(p, scope.link(**pair, outcome="right", other_outcome="wrong"), mark_for(lead, p))
    note = (
        f"{scope.basis_with_guesses} Exact McNemar tests on the instances that both systems answered, "
        f"Holm-corrected over {len(pairs):,} pairs. "
        "▲: the row's system is better (p < 0.05); ▼: worse. "
        "An answer that spreads its weight counts as right if it earns more than half."
        f"{scope.note_on_cut(len(systems), 'best systems')}"
    )
    headings = [Heading("System"), *(Heading(system.label, "p") for system in shown)]
    rows = [[Cell(system.label), *row] for system, row in zip(shown, cells, strict=True)]
    return [Table("significance", "Which differences are significant", headings, rows, note)]
