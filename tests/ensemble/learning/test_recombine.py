from dataclasses import replace

import numpy as np
import pytest

from ensemble.learning.config import ConfigError, make_config
from ensemble.learning.output import Answers
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from ensemble.learning.recombine import StoredWord, combine_stored
from tests.toy_words import noisy_word, train_word

CONFIG = make_config("paper")


@pytest.fixture(scope="module")
def stored():
    word = noisy_word(0)
    folds = train_word(word, make_config(), MemoryCache()).folds
    return StoredWord(
        word.name, word.entry.pos, word.senses, folds, word.gold, run_in_memory([word], CONFIG)[word.name]
    )


def combine(word, combiner):
    return combine_stored([word], CONFIG.combined, combiner).answers[word.name]


def bare(*best):
    return Answers(np.zeros((len(best), 2)), np.array(best))


@pytest.mark.parametrize("combiner", CONFIG.combiners[:-1])
def test_recombining_a_runs_members_gives_its_test_answers(stored, combiner):
    assert np.array_equal(combine(stored, combiner).best[40:], stored.answers[combiner].best[40:])


@pytest.mark.parametrize("combiner", ["em", "tag_pair", "stacking"])
def test_neither_a_test_key_nor_an_instances_own_fold_reaches_its_weights(stored, combiner):
    for fold in (-1, 3):
        rows = stored.folds == fold
        changed = replace(
            stored, gold=tuple(("row",) if row else gold for row, gold in zip(rows, stored.gold, strict=True))
        )
        assert np.array_equal(
            combine(changed, combiner).distribution[rows], combine(stored, combiner).distribution[rows]
        )


def test_bare_answers_for_a_test_set_can_be_voted_but_not_weighted():
    answers = {"x": bare(1, 0, -1), "y": bare(1, -1, -1), "z": bare(0, -1, -1)}
    word = StoredWord("w", "", ("a", "b"), np.full(3, -1), ((),) * 3, answers)
    assert combine_stored([word], ["x", "y", "z", "absent"], "vote").answers["w"].best.tolist() == [1, 0, -1]
    with pytest.raises(ConfigError, match="“x” has none"):
        combine_stored([word], ["x", "y"], "pb_vote")
