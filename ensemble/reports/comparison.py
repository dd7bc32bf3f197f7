"""Two runs side by side."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ensemble.evaluation.significance import bootstrap_interval, holm, mcnemar, mcnemar_p
from ensemble.models import CONSENSUS, Run
from ensemble.predictions.arrays import Floats, Mask
from ensemble.predictions.blocks import Keys
from ensemble.reports.leaderboard import mark_for
from ensemble.reports.scope import NothingToShow, Scope, note_on_mapping
from ensemble.reports.tables import Cell, Heading, Table
from ensemble.reports.word_rows import WordRows
from ensemble.runs.launching import finished_runs

Part = tuple[str, str, Mask | Keys, dict[str, str]]
"""A row's label, its system, its instances, and the filter that finds them."""


def compare(scope: Scope) -> list[Table]:
    """What changed between two runs, on the instances that both could answer."""
    run, others = scope.results.run, finished_runs(scope.results.corpus).exclude(pk=scope.results.run.pk)
    if scope.filters.run:
        other = others.filter(pk=scope.filters.run).first()
    else:
        other = others.filter(pk__lt=run.pk).first() or others.last()
    if other is None:
        raise NothingToShow("There is no such other finished run of this corpus to compare with. Train again first.")
    results = scope.results
    scope = scope.shared_with(results.system(f"{CONSENSUS}@{other.pk}"))
    scored = scope.scored
    theirs, ours = (dict(each.systems.values_list("name", "label")) for each in (other, run))
    shared = sorted((name for name in theirs if name in ours), key=lambda name: name != CONSENSUS)
    systems: list[Part] = [(_label_of_pair(theirs[name], ours[name]), name, scored, {}) for name in shared]
    return [_settings(scope, other), _changes(scope, other, "systems", "System", systems), _by_word(scope, other)]


def _label_of_pair(before: str, after: str) -> str:
    """Two runs may reach their consensus by different combiners."""
    return after if before == after else f"{before} → {after}"


def _by_word(scope: Scope, other: Run) -> Table:
    """The words with the most changed outcomes come first. A page's tests are corrected over all the words."""
    results, words = scope.results, WordRows(scope)
    before = results.credit(results.system(f"{CONSENSUS}@{other.pk}")).right
    after = results.credit(results.consensus).right
    fixed, broken = words.totals(after & ~before).astype(int), words.totals(before & ~after).astype(int)
    corrected = holm(list(map(cache(mcnemar_p), fixed.tolist(), broken.tolist())))
    page = scope.page_of(np.argsort(-(fixed + broken), kind="stable").tolist())
    parts: list[Part] = [(words.names[at], CONSENSUS, words.of(at), {"word": words.names[at]}) for at in page]
    return replace(_changes(scope, other, "words", "Word", parts, corrected[list(page)]), page=page)


def _settings(scope: Scope, other: Run) -> Table:
    results = scope.results
    run = results.run

    def describe(of: Run) -> dict[str, Any]:
        versions = {f"{name} version": version for name, version in of.versions.items()}
        folds = "may be too high" if of.optimistic else "sound"
        return {"gold revision": of.revision, **of.config, **versions, "cross-validation": folds}

    def text(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return "" if value is None else str(value)

    before, after = describe(other), describe(run)
    rows = [
        [Cell(name.replace("_", " ").capitalize()), Cell(text(before.get(name))), Cell(text(after.get(name)))]
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    if changed := int(results.gold_at(run.revision).differs_from(results.gold_at(other.revision)).sum()):
        link = scope.link(split="", word="", pos="", field="", revision=run.revision, changed_since=other.revision)
        rows.append([Cell("Instances with other gold"), Cell(""), Cell(f"{changed:,}", link)])
    headings = [Heading("Setting"), Heading(f"Run {other.pk}"), Heading(f"Run {run.pk}")]
    note = "" if rows else "The two runs have the same configuration, gold and library versions."
    return Table("settings", f"What changed from run {other.pk} to run {run.pk}", headings, rows, note)


def _changes(
    scope: Scope, other: Run, key: str, noun: str, parts: list[Part], corrected_ps: Floats | None = None
) -> Table:
    results, rows, tests = scope.results, [], []
    earlier = {name: results.system(f"{name}@{other.pk}") for name in {name for _, name, _, _ in parts}}
    for label, name, own, narrowing in parts:
        theirs = f"{name}@{other.pk}"
        before, after = results.credit(earlier[name]), results.credit(results.system(name))
        test, change = mcnemar(after.right[own], before.right[own]), after.earned[own] - before.earned[own]
        interval, pair = bootstrap_interval(change), {"system": name, "other": theirs, **narrowing}
        tests.append(test)
        rows.append(
            [
                Cell(label),
                Cell(100 * before.score(own).recall, scope.link(system=theirs, outcome="right", **narrowing)),
                Cell(100 * after.score(own).recall, scope.link(**pair, outcome="right", relation="any")),
                Cell(100 * np.mean(change), scope.link(**pair, labelled=True)),
                Cell(100 * interval.low),
                Cell(100 * interval.high),
                Cell(test.only_first, scope.link(**pair, outcome="right", other_outcome="wrong")),
                Cell(test.only_second, scope.link(**pair, outcome="wrong", other_outcome="right")),
            ]
        )
    if corrected_ps is None:
        corrected_ps = holm([test.p for test in tests])
    for row, test, corrected in zip(rows, tests, corrected_ps, strict=True):
        row += [Cell(test.p), Cell(corrected, mark=mark_for(test.only_first - test.only_second, corrected))]
    headings = [
        Heading(noun),
        *(Heading(f"Run {run.pk}", "percent") for run in (other, results.run)),
        *(Heading(label, "points") for label in ("Change", "95% from", "95% to")),
        *(Heading(label, "count") for label in ("Fixed", "Broken")),
        *(Heading(label, "p") for label in ("p", "Corrected p")),
    ]
    note = (
        f"{scope.basis}{scope.note_on_optimism(other)}{note_on_mapping(other)} "
        f"Both runs are scored against that gold. Exact McNemar tests, Holm-corrected over all the {key}."
    )
    title = "Recall of the systems that both have" if key == "systems" else "Recall of the consensus, by word"
    return Table(key, title, headings, rows, note, strong=(0,) if key == "systems" else ())
