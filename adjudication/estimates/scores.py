"""A run's systems, scored against the judges' distributions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from adjudication.estimates.labels import ANOTHER_WORD, SoftLabel, counted_judgements, soft_labels
from corpora.formats.records import SPLITS
from corpora.gold.history import merged_senses
from corpora.models import Corpus, Sense
from corpora.split_policy import EARLY_SCORES
from ensemble.evaluation.calibration import PROBABILITY_FLOOR
from ensemble.evaluation.soft_scores import Distributions, soft_score
from ensemble.models import Run, System
from ensemble.predictions import arrays, blocks
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results, require_finished
from ensemble.reports.scope import NothingToShow, Scope, note_on_mapping
from ensemble.reports.tables import Cell, Heading, Table

FILTERS = ("split", "field", "pos", "word")
_TARGETS = {"votes": "Against the shares of the votes", "estimate": "Against the estimated distributions"}
_HEADINGS = [
    Heading("System"),
    Heading("Instances", "count"),
    Heading("Brier score", "number"),
    Heading("Cross-entropy (bits)", "number"),
    Heading("Agreement (%)", "percent"),
]


def has_blind_judgements(corpus: Corpus) -> bool:
    return counted_judgements(corpus.pk, blind=True).exists()


def soft_scope(run: Run, filters: Filters) -> Scope:
    """The rows that are asked for. With no split named, those of the split that has been judged most."""
    require_finished(run)
    results = Results(run)
    judged = _judged_rows(results, _scorable(run.corpus))
    most = max(SPLITS, key=lambda split: (results.in_split(split) & judged).sum())
    return Scope(results, replace(filters, split=filters.split or most))


def soft_score_tables(scope: Scope) -> list[Table]:
    """A table for the votes and one for the estimates. With nothing to score, it raises `NothingToShow`."""
    results = scope.results
    if not results.run.shows_scores(scope.split):
        raise NothingToShow("This corpus hides test scores until a run is marked final.")
    labels = _scorable(results.corpus)
    rows = scope.rows & _judged_rows(results, labels)
    if not rows.any():
        raise NothingToShow(f"None of these {scope.split} instances has a choice of senses and a blind judgement.")
    wanted = set(results.rows.instances[rows].tolist())
    labels = [label for label in labels if label.instance in wanted]
    said = list(_systems(results, rows))
    basis = (
        f"{scope.subject}: {len(labels):,} instances of {results.corpus.name}, with "
        f"{sum(label.given.total() for label in labels):,} judgements made without a suggestion. "
        "Words of one sense are left out. Each system is scored on those that it answered. "
        "Lower is better for the Brier score and for cross-entropy, whose probabilities are "
        f"raised to at least {PROBABILITY_FLOOR:g}. Agreement is the judges' share for the system's answer."
        f"{scope.note_on_optimism(results.run)}{note_on_mapping(results.run)}"
    )
    tables = []
    for key, title in _TARGETS.items():
        judges = _distributions(results, {label.instance: getattr(label, key) for label in labels})
        scores = [(system, soft_score(given, chosen, judges)) for system, given, chosen in said]
        scores.sort(key=lambda pair: pair[1].brier)
        cells = [
            [
                Cell(system.label),
                Cell(score.instances),
                Cell(score.brier),
                Cell(score.cross_entropy if system.has_distribution else None),
                Cell(100 * score.agreement),
            ]
            for system, score in scores
        ]
        strong = tuple(place for place, (system, _) in enumerate(scores) if system == results.consensus)
        tables.append(Table(key, title, _HEADINGS, cells, basis, strong=strong))
    return tables


def _scorable(corpus: Corpus) -> list[SoftLabel]:
    """A word of one sense would give every system a perfect score.

    No system can say “not this word”, so an instance is left out too if half of its judges did.
    """
    labels = soft_labels(corpus, blind=True)
    return [label for label in labels if label.has_choice and 2 * label.given[()] < label.given.total()]


def _judged_rows(results: Results, labels: list[SoftLabel]) -> Mask:
    rows = np.isin(results.rows.instances, [label.instance for label in labels])
    if results.run.hides_test:  # a test split may have been set aside since the run
        rows &= EARLY_SCORES.mask(results.rows.splits) & EARLY_SCORES.mask(arrays.rows_of(results.corpus).splits)
    return rows


def _distributions(results: Results, weights: Mapping[int, Mapping[int, float]]) -> Distributions:
    """By instance, its senses' weights, scaled to add up to 1 without “not this word”."""
    cells = [(key, *pair) for key, own in weights.items() for pair in own.items() if pair[0] != ANOTHER_WORD]
    instances, senses, shares = map(np.array, zip(*cells, strict=True))
    rows = results.rows.of(instances)
    return Distributions(rows, senses, shares / np.bincount(rows, shares)[rows])


def _systems(results: Results, rows: Mask) -> Iterator[tuple[System, Distributions, Distributions]]:
    """Each that answered any of the rows, with its distributions and its answers, as they read after any merges."""
    merged = merged_senses(Sense.objects.filter(lexelt__corpus=results.corpus))

    def renamed(senses: Keys) -> Keys:
        distinct, places = np.unique(senses, return_inverse=True)
        return np.array([merged.get(key, key) for key in distinct.tolist()], np.int64)[places]

    systems = [system for system in results.systems.values() if results.answered(system)[rows].any()]
    wanted, parts = results.rows.instances[rows], defaultdict(list)
    for key, cells in blocks.cells([system.pk for system in systems]):
        kept = np.isin(cells.instances, wanted)
        parts[key].append([values[kept] for values in cells])
    for system in systems:
        instances, senses, probabilities = map(np.concatenate, zip(*parts[system.pk], strict=True))
        best = results.column(system).best
        answered = np.flatnonzero(rows & (best != NONE))
        chosen = Distributions(answered, renamed(best[answered]), np.ones(len(answered)))
        yield system, Distributions(results.rows.of(instances), renamed(senses), probabilities), chosen
