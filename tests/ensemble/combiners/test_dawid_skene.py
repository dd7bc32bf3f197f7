"""The confidence of the combiner `dawid_skene`."""

import numpy as np
import pytest

from ensemble.combiners.panel import one_hot
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.output import Answers
from ensemble.learning.recombine import StoredWord, combine_stored


def combined(chosen, truth, labelled=False, senses=("a", "b", "c")):
    answers = {str(number): Answers(one_hot(own, len(senses)), own) for number, own in enumerate(chosen)}
    folds = np.full(len(truth), 0 if labelled else NO_FOLD)
    folds[len(truth) // 2 :] = NO_FOLD
    word = StoredWord("w", "n", senses, folds, tuple((senses[each],) for each in truth), answers, listed=senses)
    return combine_stored([word], [*answers], "dawid_skene").answers["w"]


def test_labels_show_the_mistakes_that_systems_share_and_change_no_answer():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=1000)
    shared = np.where(random.random(1000) < 0.6, truth, (truth + 1) % 3)
    chosen = [np.where(random.random(1000) < 0.9, shared, (shared + 1) % 3) for _ in range(5)]
    blind, taught = combined(chosen, truth), combined(chosen, truth, labelled=True)
    assert (blind.best == taught.best)[500:].all()
    accuracy = (taught.best == truth)[500:].mean()
    assert taught.distribution[500:].max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)
    assert blind.distribution[500:].max(axis=1).mean() > accuracy + 0.1


def test_unanimous_systems_are_not_certain_while_the_inventory_has_another_sense():
    same = np.zeros(4, int)
    distribution = combined([same, same], same).distribution
    assert 0.5 < distribution[0, 0] < 0.95
    assert distribution.sum(axis=1) == pytest.approx(1)
