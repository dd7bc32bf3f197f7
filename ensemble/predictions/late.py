"""The instances that were added to a corpus after a run, which it has not answered."""

from collections.abc import Iterator

from corpora.formats.parts.errors import counted
from corpora.models import Lexelt
from ensemble.models import Run
from ensemble.predictions.results import Results

_SPLIT_NOUNS = {"test": "test instance", "train": "training instance", "unlabelled": "unlabelled instance"}


def count_late(results: Results) -> dict[str, int]:
    """By split, how many instances the run predates. A split with none is absent."""
    counts = {split: int((results.scope(split) & ~results.asked).sum()) for split in _SPLIT_NOUNS}
    return {split: count for split, count in counts.items() if count}


def can_answer_late(results: Results) -> bool:
    """Whether the run can answer any of the instances that it predates."""
    late = results.scope() & ~results.asked
    return bool(late.any()) and any(answerable(results))


def answerable(results: Results) -> Iterator[tuple[Lexelt, list[int]]]:
    """Word by word, the keys of the instances that the run predates and has models for."""
    rows = results.rows
    late = ~results.asked & ~rows.excluded
    trained = set(results.run.words.values_list("lexelt", flat=True))
    for lexelt in sorted(trained.intersection(rows.lexelts[late].tolist())):
        yield results.lexelts[lexelt], rows.instances[late & (rows.lexelts == lexelt)].tolist()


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
