"""Scores by part of speech and by word, and a word's confusions."""

from collections import Counter
from dataclasses import replace

import numpy as np

from corpora.vocabulary import alphabetical
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys
from ensemble.predictions.filters import PARTS_OF_SPEECH
from ensemble.reports.leaderboard import SCORE_HEADINGS, ranked, system_cells
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Cell, Heading, Table
from ensemble.reports.word_rows import WordRows

_FEW_SENSES = 20


def _parts_of_speech(scope: Scope) -> dict[str, Mask]:
    parts = {pos: scope.scored & scope.results.scope(pos=pos) for pos in PARTS_OF_SPEECH}
    return {pos: rows for pos, rows in parts.items() if rows.any()}


def by_word(scope: Scope) -> list[Table]:
    """One system's scores by part of speech and by word, by default the hardest word first."""
    results, name = scope.results, scope.filters.system
    scope = scope.shared_with(results.system(name))
    label, parts = results.system(name).label, _parts_of_speech(scope)

    def row(title: Cell, rows: Keys, **narrowing: str) -> list[Cell]:
        size = Cell(len(rows), scope.link(system=name, labelled=True, **narrowing))
        return [title, size, *system_cells(scope, name, rows, **narrowing)]

    def table(key: str, noun: str, rows: list[list[Cell]]) -> Table:
        headings = [Heading(noun.capitalize()), Heading("Instances", "count"), *SCORE_HEADINGS]
        chart = {"type": "intervals", "value": 2, "low": 3, "high": 4, "x": "Recall (%), with 95% interval"}
        return Table(key, f"{label}, by {noun}", headings, rows, scope.basis, chart)

    words = WordRows(scope)
    page = scope.page_of(_in_order(scope, words))
    listed = []
    for place in page:
        word = words.names[place]
        listed.append(
            row(Cell(word, scope.link("reports/confusion/", system=name, word=word)), words.of(place), word=word)
        )
    tables = [replace(table("words", "word", listed), page=page)]
    if parts:
        summary = [row(Cell(PARTS_OF_SPEECH[pos]), np.flatnonzero(rows), pos=pos) for pos, rows in parts.items()]
        tables = [table("pos", "part of speech", summary), *tables, _systems_by_pos(scope, parts)]
    return tables


def _in_order(scope: Scope, words: WordRows) -> list[int]:
    """Of words that tie, the largest comes first: thousands have one instance, and a recall of 0 or 100."""
    if scope.filters.sort == "name":
        return sorted(range(len(words.names)), key=lambda place: alphabetical(words.names[place]))
    earned = words.totals(scope.results.credit(scope.results.system(scope.filters.system)).earned)
    keys = {"recall": earned / words.sizes, "errors": earned - words.sizes, "size": -words.sizes}
    return list(np.lexsort((-words.sizes, keys[scope.filters.sort or "recall"])).tolist())


def _systems_by_pos(scope: Scope, parts: dict[str, Mask]) -> Table:
    systems = ranked(scope, scope.results.systems)

    def recall(name: str, pos: str) -> Cell:
        score = scope.results.credit(systems[name]).score(parts[pos])
        if not score.total:
            return Cell(None)
        return Cell(100 * score.recall, scope.link(system=name, outcome="right", pos=pos))

    rows = [[Cell(system.label), *(recall(name, pos) for pos in parts)] for name, system in systems.items()]
    note = f"{scope.basis} {scope.note_on_older(systems.values())}".rstrip()
    headings = [Heading("System"), *(Heading(PARTS_OF_SPEECH[pos], "percent") for pos in parts)]
    return Table("systems", "Every system's recall, by part of speech", headings, rows, note)


def confusion(scope: Scope) -> list[Table]:
    """For one word, how often a system gave each answer to each gold sense."""
    results, name = scope.results, scope.filters.system
    system = results.system(name)
    scope = scope.shared_with(system)
    lexelt = scope.one_word
    best, gold = results.column(system).best, results.gold
    rows = np.flatnonzero(scope.scored & (results.rows.lexelts == lexelt.pk))
    counts = Counter((sense, int(best[row])) for row in rows.tolist() for sense in gold.senses(row))
    uses = Counter(sense for pair in counts.elements() for sense in pair if sense != NONE)
    shown = dict(uses.most_common(scope.most))
    senses = [sense for key, sense in results.senses.items() if key in shown]
    truths = {truth for truth, _ in counts}
    answers = {sense.pk: {"answer": sense.name} for sense in senses}
    if any(answer == NONE for _, answer in counts):
        answers[NONE] = {"outcome": "unanswered"}
    table = [
        [
            Cell(f"{truth.name} {truth.gloss}".strip()),
            *(
                Cell(counts[truth.pk, key], scope.link(system=name, word=lexelt.name, gold=truth.name, **given))
                for key, given in answers.items()
            ),
        ]
        for truth in senses
        if truth.pk in truths
    ]
    headings = [Heading("Gold"), *(Heading(given.get("answer", "No answer"), "count") for given in answers.values())]
    note = (
        f"{len(rows):,} {scope.split} instances against {results.describe_gold(scope.rows)}. "
        "An instance with several gold senses is counted in the row of each."
        f"{scope.note_on_cut(len(uses), 'commonest senses')}"
    )
    chart = {"type": "heatmap", "x": "Answer", "y": "Gold", "legend": "Instances", "zero": True}
    matrix = Table("confusion", f"{lexelt.name}: what {system.label} answered", headings, table, note, chart)
    return [matrix, _commonest_confusions(scope, counts)] if len(uses) > _FEW_SENSES else [matrix]


def _commonest_confusions(scope: Scope, counts: Counter[tuple[int, int]]) -> Table:
    """The largest cells off the diagonal, which are hard to find in a large matrix and may lie outside a cut one."""
    senses, word = scope.results.senses, scope.one_word.name
    confused = [(truth, answer, n) for (truth, answer), n in counts.most_common() if answer not in (truth, NONE)]
    rows = []
    for truth, answer, count in confused[:_FEW_SENSES]:
        link = scope.link(system=scope.filters.system, word=word, gold=senses[truth].name, answer=senses[answer].name)
        rows.append([Cell(senses[truth].name), Cell(senses[answer].name), Cell(count, link)])
    headings = [Heading("Gold"), Heading("Answer"), Heading("Instances", "count")]
    return Table("confusions", "The commonest confusions", headings, rows, f"Of {len(confused):,} pairs of senses.")
