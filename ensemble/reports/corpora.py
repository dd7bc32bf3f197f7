"""Tables with several corpora or runs as their columns, as in the paper."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from django.core.exceptions import ValidationError
from django.urls import get_script_prefix

from corpora.browse import split_sizes
from corpora.models import Corpus
from corpora.split_policy import LEARNING
from ensemble.models import CONSENSUS, Run
from ensemble.predictions import arrays
from ensemble.predictions.arrays import NONE
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import SPLIT_TITLES, Results, require_finished
from ensemble.reports.leaderboard import MARKS, leaderboard
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.reports.studies import study_tables
from ensemble.reports.tables import Cell, Heading, Table

MAX_COLUMNS = 12


def across(corpora: Sequence[Corpus], runs: Sequence[Run], filters: Filters) -> list[Table]:
    """Corpus statistics, and the runs' accuracies and studies, side by side."""
    corpora = list(dict.fromkeys([*corpora, *(run.corpus for run in runs)]))
    if max(len(corpora), len(runs)) > MAX_COLUMNS:
        raise ValidationError(f"A table takes at most {MAX_COLUMNS} corpora or runs.")
    for run in runs:
        require_finished(run)
    titles = {run: f"{run.corpus.name} (run {run.pk})" for run in runs}
    results = {title: Results(run, filters.revision, filters.grain) for run, title in titles.items()}
    leaderboards = (_leaderboards(results, split) for split in SPLIT_TITLES)
    studies = _studies({title: study_tables(run) for run, title in titles.items()})
    return [table for table in [statistics(corpora), *leaderboards, *studies] if table.rows]


def statistics(corpora: Sequence[Corpus]) -> Table:
    """Each corpus's words, instances and senses: the paper's Table 1."""
    columns = [_statistics(corpus) for corpus in corpora]
    rows = [[Cell(name), *(column[name] for column in columns)] for name in (columns[0] if columns else [])]
    revisions = ", ".join(f"{corpus.name} {corpus.revision}" for corpus in corpora)
    note = f"Senses are counted in the training gold or, with none, the test gold. Gold revisions: {revisions}."
    return Table(
        "statistics", "Corpus statistics", [Heading(""), *(Heading(c.name, "size") for c in corpora)], rows, note
    )


def _statistics(corpus: Corpus) -> dict[str, Cell]:
    rows, gold = arrays.rows_of(corpus), arrays.gold_at(corpus, corpus.revision)
    labelled = gold.set_of != NONE
    training = labelled & LEARNING.mask(rows.splits)
    counted = gold.set_of[training if training.any() else labelled]
    senses = len({sense for number in np.unique(counted) for sense in gold.sets[number]})
    several = int(np.array([len(senses) > 1 for senses in gold.sets], bool)[gold.set_of[labelled]].sum())
    sizes = split_sizes([corpus])[corpus.pk]
    words, page = len(np.unique(rows.lexelts)), f"{get_script_prefix()}corpora/{corpus.pk}/"
    words_with_senses = len(np.unique(rows.lexelts[training if training.any() else labelled]))
    return {
        "Words": Cell(words, page),
        **{
            f"{title} instances": Cell(sizes[split], f"{page}instances/?split={split}")
            for split, title in (("train", "Training"), ("test", "Test"), ("unlabelled", "Unlabelled"))
        },
        "Instances with several gold senses": Cell(several),
        "Senses": Cell(senses, page),
        "Senses a word": Cell(senses / words_with_senses if senses else None, page),
        "Training instances a sense": Cell(float(training.sum() / senses) if training.any() else None, page),
    }


def _leaderboards(results: dict[str, Results], split: str) -> Table:
    cells: dict[tuple[int, str], dict[str, Cell]] = defaultdict(dict)
    order, bases = ["baseline", "member", "uploaded", "combiner", CONSENSUS, "summary"], {}
    for title, own in results.items():
        scope = Scope(own, Filters(split=split))
        try:
            (table,) = leaderboard(scope)
        except NothingToShow:
            continue
        bases[title] = scope.basis_with_guesses
        for label, kind, recall, *_ in table.rows:
            cells[order.index(kind.value), label.value][title] = recall
    keys = sorted(cells, key=lambda key: key[0])
    return Table(
        f"accuracy-{split}",
        f"Accuracy: {SPLIT_TITLES[split].lower()}",
        [Heading("System"), *(Heading(title, "percent") for title in bases)],
        [[Cell(key[1]), *(cells[key].get(title, Cell(None)) for title in bases)] for key in keys],
        " ".join([*bases.values(), MARKS]),
        strong=tuple(row for row, (kind, _) in enumerate(keys) if order[kind] == CONSENSUS),
    )


def _studies(by_run: dict[str, list[Table]]) -> list[Table]:
    """Each study's columns, once for every run that has it."""
    alike: dict[str, dict[str, Table]] = defaultdict(dict)
    for title, tables in by_run.items():
        for table in tables:
            alike[table.key][title] = table
    joined = []
    for key, parts in alike.items():
        first, cells = next(iter(parts.values())), defaultdict[str, dict[Heading, Cell]](dict)
        for title, table in parts.items():
            for label, *row in table.rows:
                headings = (Heading(f"{title}: {heading.label}", heading.kind) for heading in table.headings[1:])
                cells[label.value] |= dict(zip(headings, row, strict=True))
        columns = list(dict.fromkeys(heading for row in cells.values() for heading in row))
        rows = [[Cell(label), *(row.get(heading, Cell(None)) for heading in columns)] for label, row in cells.items()]
        note = " ".join(dict.fromkeys(f"{part.rstrip('.')}." for t in parts.values() for part in t.note.split(". ")))
        joined.append(Table(key, first.title, [first.headings[0], *columns], rows, note))
    return joined
