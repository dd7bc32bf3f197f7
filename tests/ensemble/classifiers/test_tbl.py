import numpy as np
import pytest

from ensemble.classifiers.tbl import TransformationBased
from tests.toy_words import fit

CONSTANTS = {"cost": 0.5, "growth": 0, "doubt": 1, "reliability": 0.5, "smoothing": 1, "sharpness": 1}
# Feature 0 marks sense 1, except beside feature 1. Feature 2 marks sense 1 too, but never alone.
ROWS = [[0, 0, 0]] * 4 + [[1, 1, 0]] + [[1, 0, 1]] * 3 + [[1, 0, 0]] * 2
SENSES = [0] * 5 + [1] * 5


def answers(asked, **constants):
    model, query = fit(TransformationBased({**CONSTANTS, **constants}), ROWS, SENSES)
    return model.score(query(asked)).argmax(axis=1).tolist()


def test_a_later_rule_mends_what_an_earlier_one_broke():
    assert answers([[0, 0, 0], [1, 0, 0], [1, 1, 0]], reliability=1) == [0, 1, 0]


def test_a_redundant_rule_covers_a_feature_that_appears_alone():
    assert answers([[0, 0, 1]]) == [1]
    assert answers([[0, 0, 1]], reliability=1) == [0]


def test_the_distribution_is_the_smoothed_count_of_the_deciding_rule():
    model, query = fit(TransformationBased(CONSTANTS), ROWS, SENSES)
    assert np.exp(model.score(query([[1, 0, 0]])))[0] == pytest.approx([1.5 / 7, 5.5 / 7])
    assert model.explain(query([[1, 0, 0]]), 1) == [(0, 5, True)]


@pytest.mark.parametrize("seed", range(5))
def test_incremental_learning_equals_rescoring_every_rule_and_redundant_rules_do_no_harm(seed):
    rng = np.random.default_rng(seed)
    rows, senses = rng.random((60, 40)) < 0.1, np.sort(rng.choice(3, 60, p=[0.5, 0.3, 0.2]))
    current, expected = np.zeros(60, int), []
    while True:
        gains = [[(senses[has] == s).sum() - (senses[has] == current[has]).sum() for s in range(3)] for has in rows.T]
        feature, sense = np.unravel_index(np.argmax(gains), (40, 3))
        if np.max(gains) < 1:
            break
        expected.append((feature, sense))
        current[rows[:, feature]] = sense

    model, query = fit(TransformationBased(CONSTANTS), rows, list(senses))
    assert list(zip(model.rule_columns, model.rule_senses, strict=True))[: model.greedy_rules] == expected
    assert len(model.rule_columns) > model.greedy_rules
    assert (model.score(query(rows)).argmax(axis=1) == senses)[current == senses].all()
