"""Scores, and a word's senses, over the values of a field."""

from collections import defaultdict

import numpy as np

from corpora.fields import MAX_GROUPS, grouping_menu, groups, narrowed_to, values_by_field
from corpora.formats.parts.instance_fields import SET
from ensemble.models import CONSENSUS
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.fields import matching
from ensemble.predictions.filters import PARTS_OF_SPEECH
from ensemble.reports.leaderboard import ranked
from ensemble.reports.scope import Scope
from ensemble.reports.tables import Cell, Heading, Table

MAX_LINES = 7
"""As many as a chart has colours."""

_Part = tuple[str, Mask, dict[str, str]]
"""A column's label, its instances, and the filter that finds them."""


def scores_by_field(scope: Scope) -> list[Table]:
    """The table that all-words papers print: F1 on each set, on each part of speech and on all.

    Unless a grouping is asked for, there is none where the instances are all of one set.
    """
    results, scored, by = scope.results, scope.scored, scope.filters.by
    if not by and not 0 < len(values_by_field(results.corpus).get(SET, ())) <= MAX_GROUPS:
        return []
    parts = _parts(scope, by or SET, scored)
    if not by and len(parts) < 2:
        return []
    for pos, label in PARTS_OF_SPEECH.items():
        if (rows := scored & results.scope(pos=pos)).any():
            parts.append((label, rows, {"pos": pos}))
    parts.append(("All", scored, {}))
    systems = ranked(scope, results.systems)

    def f1(name: str, rows: Mask, narrowing: dict[str, str]) -> Cell:
        score = results.credit(systems[name]).score(rows)
        if not score.total:
            return Cell(None)
        return Cell(100 * score.f1, _link(scope, system=name, outcome="right", **narrowing))

    table = [[Cell(system.label), *(f1(name, *part[1:]) for part in parts)] for name, system in systems.items()]
    headings = [Heading("System"), *(Heading(label, "percent") for label, _, _ in parts)]
    sizes = _sizes(parts[:-1])
    note = f"{scope.basis} Instances: {sizes}. {scope.note_on_older(systems.values())}".rstrip()
    title = f"F1 by {(by or SET).partition('/')[0]} and part of speech"
    return [Table("fields", title, headings, table, note, strong=([*systems].index(CONSENSUS),))]


def charted(scope: Scope) -> tuple[str, str]:
    """The word and the grouping that were asked for, or else the commonest word and the first grouping."""
    results, filters = scope.results, scope.filters
    word = filters.word or results.lexelts[int(np.bincount(results.rows.lexelts).argmax())].name
    return word, filters.by or next(iter(grouping_menu(results.corpus)), "")


def senses_by_field(scope: Scope) -> list[Table]:
    """Each of a word's senses as a share of its uses, over a field and in all splits: by the gold, and by a system."""
    results, filters = scope.results, scope.filters
    word, by = charted(scope)
    if not by:
        return []
    rows, system = results.scope(word=word, field=filters.field), results.system(filters.system)
    best, name = results.column(system).best, by.partition("/")[0]
    gold = {row: results.gold.senses(row) for row in np.flatnonzero(rows & results.labelled).tolist()}
    answers: dict[int, tuple[int, ...]] = {
        row: (int(best[row]),) for row in np.flatnonzero(rows & (best != NONE)).tolist()
    }

    def table(key: str, source: str, senses_of: dict[int, tuple[int, ...]]) -> Table:
        parts = _parts(scope, by, np.isin(np.arange(len(rows)), [*senses_of]))
        uses = [_uses([senses_of[row] for row in np.flatnonzero(own).tolist()]) for _, own, _ in parts]
        commonest = _uses([*senses_of.values()])
        lines = []
        for sense in (results.senses[each] for each in sorted(commonest, key=lambda s: -commonest[s])[:MAX_LINES]):
            line = [Cell(f"{sense.name} {sense.gloss[:60]}".strip())]
            for (_, own, narrowing), counts in zip(parts, uses, strict=True):
                link = _link(scope, split="", word=word, system=filters.system, **{key: sense.name}, **narrowing)
                line.append(Cell(100 * counts[sense.pk] / int(own.sum()), link))
            lines.append(line)
        headings = [Heading("Sense"), *(Heading(label, "percent") for label, _, _ in parts)]
        note = f"Instances, in all splits: {_sizes(parts)}. One with several senses is shared among them."
        if len(commonest) > MAX_LINES:
            note += f" These are the {MAX_LINES} commonest of {len(commonest):,} senses."
        chart = {"type": "lines", "x": name, "y": "Share of the word's uses (%)"}
        return Table(key, f"{word} by {name}: {source}", headings, lines, note, chart)

    sources = [("gold", results.describe_gold(rows), gold), ("answer", system.label, answers)]
    return [table(*source) for source in sources if source[2]]


def _link(scope: Scope, **filters: str) -> str:
    """A cell's group narrows the report's own filters."""
    if "field" in filters:
        filters["field"] = narrowed_to(scope.results.corpus, scope.filters.field, filters["field"])
    return scope.link(**filters)


def _sizes(parts: list[_Part]) -> str:
    return ", ".join(f"{label} ({int(rows.sum()):,})" for label, rows, _ in parts)


def _uses(labels: list[tuple[int, ...]]) -> dict[int, float]:
    uses: dict[int, float] = defaultdict(float)
    for senses in labels:
        for sense in senses:
            uses[sense] += 1 / len(senses)
    return uses


def _parts(scope: Scope, by: str, rows: Mask) -> list[_Part]:
    """The groups that have any of these rows."""
    corpus = scope.results.corpus
    parts = [(label, rows & matching(corpus, field), {"field": field}) for field, label in groups(corpus, by).items()]
    return [part for part in parts if part[1].any()]
