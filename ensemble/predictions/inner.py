"""An uploaded system's inner answers: for a training instance, from models that never saw its fold or one other.

With them a combiner learns each fold's weights from models that never saw that fold, as it does for a run's members.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from corpora.bulk import create_rows
from corpora.text.arrays import Floats, Ints
from ensemble.combiners.panel import logarithm, normalised
from ensemble.evaluation.folds import FOLDS, NO_FOLD
from ensemble.models import InnerBlock, System
from ensemble.predictions.blocks import FOLD, KEY, PROBABILITY, Keys


@dataclass(frozen=True, slots=True)
class InnerAnswer:
    instance: int
    lexelt: int
    fold: int
    distributions: list[Mapping[int, float]]
    """For each fold that the model never saw, by sense key. For the instance's own, it is the ordinary answer."""


def store_inner(system: System, answers: Iterable[InnerAnswer]) -> None:
    by_word = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.instance):
        by_word[answer.lexelt].append(answer)
    create_rows(InnerBlock, (_block(system, lexelt, own) for lexelt, own in by_word.items()))


def _block(system: System, lexelt: int, answers: list[InnerAnswer]) -> InnerBlock:
    senses = sorted({sense for answer in answers for distribution in answer.distributions for sense in distribution})
    column_of = {sense: column for column, sense in enumerate(senses)}
    probabilities = np.zeros((FOLDS, len(answers), len(senses)), PROBABILITY)
    for row, answer in enumerate(answers):
        for unseen, distribution in enumerate(answer.distributions):
            probabilities[unseen, row, [column_of[sense] for sense in distribution]] = [*distribution.values()]
    return InnerBlock(
        system=system,
        lexelt_id=lexelt,
        instances=np.array([answer.instance for answer in answers], KEY).tobytes(),
        folds=np.array([answer.fold for answer in answers], FOLD).tobytes(),
        senses=np.array(senses, KEY).tobytes(),
        distributions=probabilities.tobytes(),
    )


def inner_scores(block: InnerBlock, instances: Keys, senses: Keys, folds: Ints) -> Floats | None:
    """(FOLDS, instances, senses) log probabilities. None if the block was made on other folds than these."""
    training = np.flatnonzero(folds != NO_FOLD)
    if not np.array_equal(np.frombuffer(block.instances, KEY), instances[training]):
        return None
    if not np.array_equal(np.frombuffer(block.folds, FOLD), folds[training]):
        return None
    stored = np.frombuffer(block.senses, KEY)
    given = np.frombuffer(block.distributions, PROBABILITY).reshape(FOLDS, len(training), len(stored))
    _, columns, theirs = np.intersect1d(senses, stored, return_indices=True)
    probabilities = np.zeros((FOLDS, len(instances), len(senses)))
    probabilities[:, training[:, None], columns] = given[:, :, theirs]
    return logarithm(normalised(probabilities))
