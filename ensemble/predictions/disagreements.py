"""A run's instances, filtered and in order of consensus."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError

from corpora.gold.revisions import resolve_revision
from corpora.models import Instance, Sense, prefetch_text
from ensemble.models import System
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys
from ensemble.predictions.fields import in_groups
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results, Votes


@dataclass(frozen=True)
class Camp:
    """The systems that chose one sense."""

    sense: Sense
    systems: dict[str, System]

    @property
    def labels(self) -> list[str]:
        return [system.label for system in self.systems.values()]


@dataclass(frozen=True)
class Case:
    """An instance with what the systems said of it, as a list of disagreements shows it."""

    instance: Instance
    gold: list[Sense]
    sense: Sense | None
    confidence: float | None
    right: bool | None
    other_sense: Sense | None
    agreeing: int
    dissenters: int
    camps: list[Camp]
    guessed: bool


def select(results: Results, filters: Filters) -> Keys:
    """The matching rows, least consensus first: by the share that agrees with the consensus, then by its margin."""
    votes = results.votes(filters.group)
    rows = np.flatnonzero(np.logical_and.reduce([*_conditions(results, filters, votes)]))
    final = results.column(results.consensus)
    rows = rows[np.lexsort((final.margin[rows], votes.share[rows], final.best[rows] == NONE))]
    return in_groups(results.corpus, rows, filters.by)


def _conditions(results: Results, filters: Filters, votes: Votes) -> Iterator[Mask]:
    yield results.scope(filters.split, filters.word, filters.pos, filters.field)
    system = results.system_or_variant(filters.system)
    column = results.column(system)
    if filters.outcome or filters.other_outcome or filters.oracle or filters.gold or filters.labelled:
        # These filters find the instances behind a score, which leaves out what its systems predate.
        yield results.asked & results.asked_of(system)
        if filters.other:
            yield results.asked_of(results.system_or_variant(filters.other))
    if filters.outcome:
        yield _with_outcome(results, system, filters.outcome)
    if filters.other:
        yield from _pair_conditions(results, filters, column.best)
    elif filters.relation not in ("", "any") or filters.other_outcome:
        raise ValidationError("Choose the other system to compare with.")
    if filters.oracle:
        right = results.oracle(results.group(filters.group).values()).right
        yield results.labelled & (right == (filters.oracle == "right"))
    if filters.gold:
        named = _senses_named(results, filters.gold)
        yield np.isin(results.gold.set_of, [n for n, senses in enumerate(results.gold.sets) if named & {*senses}])
    if filters.answer:
        yield np.isin(column.best, [*_senses_named(results, filters.answer)])
    if filters.labelled is not None:
        yield results.labelled == filters.labelled
    if filters.changed_since.strip().lower() == "imported":
        yield results.changed_since_import
    elif filters.changed_since:
        yield results.gold.differs_from(results.gold_at(resolve_revision(results.corpus, filters.changed_since)))
    for values, compare, bound in (
        (votes.dissenters, np.equal, filters.dissenters),
        (votes.dissenters, np.greater_equal, filters.min_dissenters),
        (votes.agreeing, np.greater_equal, filters.min_agreeing),
        (column.confidence, np.greater_equal, filters.min_confidence),
        (column.confidence, np.greater, filters.above_confidence),
        (column.confidence, np.less_equal, filters.max_confidence),
    ):
        if bound is not None:
            yield compare(values, bound)


def _pair_conditions(results: Results, filters: Filters, chosen: Keys) -> Iterator[Mask]:
    other = results.system_or_variant(filters.other)
    if (relation := filters.pair_relation) != "any":
        others = results.column(other).best
        yield (chosen != NONE) & (others != NONE)
        if relation != "answered":
            yield (chosen == others) == (relation == "agree")
    if filters.other_outcome:
        yield _with_outcome(results, other, filters.other_outcome)


def _with_outcome(results: Results, system: System, outcome: str) -> Mask:
    if outcome == "unanswered":
        return np.asarray(results.column(system).best == NONE)
    return np.asarray(results.labelled & (results.credit(system).right == (outcome == "right")))


def _senses_named(results: Results, name: str) -> set[int]:
    return {key for key, sense in results.senses.items() if sense.name == name}


def describe(results: Results, filters: Filters, rows: Keys) -> list[Case]:
    """The case of each of these rows."""
    keys = results.rows.instances[rows].tolist()
    instances = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text()).in_bulk(keys)
    system, group = results.system_or_variant(filters.system), results.group(filters.group)
    column = results.column(system)
    right = results.credit(system).right
    votes = results.votes(filters.group)
    other = results.column(results.system_or_variant(filters.other)).best if filters.other else None
    cases = []
    for row, key in zip(rows.tolist(), keys, strict=True):
        camps: dict[int, dict[str, System]] = defaultdict(dict)
        for name, voter in group.items():
            if (sense := int(results.column(voter).best[row])) != NONE:
                camps[sense][name] = voter
        cases.append(
            Case(
                instance=instances[key],
                gold=[results.senses[sense] for sense in results.gold.senses(row)],
                sense=results.senses.get(int(column.best[row])),
                confidence=None if np.isnan(column.confidence[row]) else float(column.confidence[row]),
                right=bool(right[row]) if results.labelled[row] else None,
                other_sense=None if other is None else results.senses.get(int(other[row])),
                agreeing=int(votes.agreeing[row]),
                dissenters=int(votes.dissenters[row]),
                camps=[Camp(results.senses[s], camps[s]) for s in sorted(camps, key=lambda s: -len(camps[s]))],
                guessed=bool(results.guessed[row]),
            )
        )
    return cases
