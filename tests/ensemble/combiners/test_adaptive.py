import numpy as np
import pytest

from ensemble.combiners.adaptive import LEVELS, Adaptive, level_shares, starting_weights
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import HeldOut, Panel, logarithm
from ensemble.learning.config import ALL_WORDS_MEMBERS, make_config

MEMBERS = ("early", "late")
ESTIMATOR = Adaptive.estimators[0].for_members(MEMBERS)
LISTED = np.ones(3, bool)


def word(seed, labels, knowing, shares=(1 / 3,) * 3):
    """One member knows the answer, and the other guesses."""
    rng = np.random.default_rng(seed)
    gold = np.eye(3, dtype=bool)[rng.choice(3, 600, p=shares)]
    says = rng.dirichlet(np.ones(3), (2, 600))
    if knowing:
        says[MEMBERS.index(knowing)] = 0.1 + 0.7 * gold
    return HeldOut(Panel(MEMBERS, logarithm(says), np.full(3, labels / 3), LISTED), gold)


def combine(panel, weights):
    return Adaptive().combine(panel, Lessons({ESTIMATOR.name: weights}))


def test_it_learns_whom_to_trust_by_the_number_of_labels():
    weights = ESTIMATOR.solve(np.vstack([ESTIMATOR.tally(word(0, 0, "early")), ESTIMATOR.tally(word(1, 90, "late"))]))
    for new in (word(2, 0, "early"), word(3, 200, "late")):
        assert new.gold[np.arange(600), combine(new.panel, weights).argmax(axis=1)].mean() > 0.99
    reported = ESTIMATOR.reported(weights)
    assert (reported["0"].argmax(), reported["64"].argmax()) == (0, 1)


def test_a_number_of_labels_between_two_levels_mixes_them():
    assert level_shares(np.array([0, 1, 500.0])).tolist() == np.eye(len(LEVELS))[[0, 1, -1]].tolist()
    assert level_shares(np.array([np.sqrt(18) - 1]))[0] == pytest.approx([0, 0.5, 0.5, 0])


def test_an_order_that_was_counted_from_the_labels_gains_no_trust():
    counted = word(0, 0, None, shares=(0.98, 0.01, 0.01))
    flat = Panel(MEMBERS, np.full((2, 1, 3), -np.log(3)), np.zeros(3), LISTED)
    assert combine(flat, ESTIMATOR.solve(ESTIMATOR.tally(counted)))[0] == pytest.approx([1 / 3] * 3, abs=0.001)


@pytest.mark.parametrize("members", [make_config(language="en").combined, ALL_WORDS_MEMBERS])
def test_one_label_favours_its_sense_and_leaves_the_other_listed_ones_a_real_chance(members):
    scores = np.tile(logarithm(np.array([0.0, 1, 0])), (len(members), 1, 1))
    scores[members.index("gloss")] = np.log([0.2, 0.6, 0.2])
    scores[members.index("definitions")] = -np.log(3)
    [shares] = combine(Panel(members, scores, np.array([0.0, 1, 0]), LISTED), np.append(starting_weights(members), 0))
    assert shares.argmax() == 1
    assert shares[1] < 0.75


def test_a_phrase_that_decides_is_not_overruled_by_the_list():
    panel = Panel(MEMBERS, logarithm(np.eye(3)[[[2], [2]]]), np.zeros(3), np.array([True, True, False]))
    assert combine(panel, np.append(starting_weights(MEMBERS), 0)).tolist() == [[0, 0, 1]]
