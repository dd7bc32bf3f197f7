"""The instances that were added to a corpus after a run, which it has not answered."""

import numpy as np

from corpora.formats.parts.errors import counted
from ensemble.models import Run
from ensemble.predictions.arrays import Mask
from ensemble.predictions.results import Results

_SPLIT_NOUNS = {"test": "test instance", "train": "training instance", "unlabelled": "unlabelled instance"}


def count_late(results: Results) -> dict[str, int]:
    """By split, how many instances the run predates. A split with none is absent."""
    counts = {split: int((results.scope(split) & results.predated).sum()) for split in _SPLIT_NOUNS}
    return {split: count for split, count in counts.items() if count}


def predated_by(run: Run) -> dict[str, int]:
    """`count_late` for lists of runs. It reads no gold for a run that was asked about everything."""
    if not run.job.finished:
        return {}
    results = Results(run)
    return {} if results.asked.all() else count_late(results)


def can_answer_late(results: Results) -> bool:
    """Whether the run can answer any of the instances that it predates."""
    return bool(answerable(results).any())


def answerable(results: Results) -> Mask:
    """The rows that the run predates and has models for."""
    trained = list(results.run.words.values_list("lexelt", flat=True))
    return np.asarray(~results.asked & ~results.rows.excluded & np.isin(results.rows.lexelts, trained))


def note_on_late(results: Results) -> str:
    """Says which instances the run predates, if any, and why it cannot answer them if so."""
    counts = [counted(count, _SPLIT_NOUNS[split]) for split, count in count_late(results).items()]
    if not counts:
        return ""
    note = f"Run {results.run.pk} predates {' and '.join(counts)}, which it has not answered and is not scored on."
    if results.run.kind != Run.Kind.TRAINING:
        return f"{note} It only combines stored answers."
    if can_answer_late(results):
        return note
    return f"{note} It has no models for their words."
