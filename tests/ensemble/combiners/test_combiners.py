import numpy as np
import pytest
from scipy.stats import rankdata

from ensemble.combiners import COMBINERS
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import ABSTAINS, HeldOut, Panel, choose, logarithm
from ensemble.combiners.rank import reciprocal_ranks

MEMBERS = ("naive_bayes", "cosine", "decision_list")
SAYS = np.array([[[0.9, 0.06, 0.04]], [[0.2, 0.5, 0.3]], [[0.1, 0.5, 0.4]]])
WEIGHTS = {"mse": [1, 0, 0], "em": [0.5, 0.5, 0], "em_votes": [0.6, 0.2, 0.2], "performance": [0.2, 0.3, 0.5]}
RANK = np.array([1 + 1 / 3 + 1 / 3, 1 / 2 + 1 + 1, 1 / 3 + 1 / 2 + 1 / 2]) / 5.5


def panel_of(probabilities, members=MEMBERS):
    return Panel(members, logarithm(np.asarray(probabilities, float)), np.ones(np.shape(probabilities)[2]))


def votes(*answers):
    return panel_of(np.eye(3)[list(answers)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("average", [1.2 / 3, 1.06 / 3, 0.74 / 3]),
        ("mse", [0.9, 0.06, 0.04]),
        ("em", [0.55, 0.28, 0.17]),
        ("pb", [0.29, 0.412, 0.298]),
        ("rank", RANK),
        ("vote", [1 / 3, 2 / 3, 0]),
        ("em_vote", [0.6, 0.4, 0]),
        ("pb_vote", [0.2, 0.8, 0]),
        ("two_tier_vote", [1 / 3.1, 2.1 / 3.1, 0]),
        ("stacking", (RANK + np.array([0.8, 1.2, 0])) / 3),
    ],
)
def test_worked_example(name, expected):
    lessons = Lessons({estimator: np.array(weights) for estimator, weights in WEIGHTS.items()})
    assert COMBINERS[name].combine(panel_of(SAYS), lessons)[0] == pytest.approx(expected)


def test_the_decision_list_wins_a_three_way_tie_only_with_the_tie_break():
    panel = votes([0], [1], [2])
    for tie_break, winner in ((True, 2), (False, 0)):
        assert choose(COMBINERS["two_tier_vote"].combine(panel, Lessons(tie_break=tie_break)), np.ones(3)) == winner


def test_tag_pair_lets_pairs_vote_for_what_was_right_and_unseen_pairs_abstain():
    held_out = HeldOut(votes([0, 0, 0], [1, 1, 1], [1, 1, 1]), np.eye(3, dtype=bool)[[2, 2, 0]])
    combined = COMBINERS["tag_pair"].combine(votes([0, 0], [1, 1], [1, 0]), Lessons(held_out=held_out))
    assert np.allclose(combined, [[1 / 6, 2 / 6, 3 / 6], [2 / 4, 1 / 4, 1 / 4]])


def test_ranks_are_scipys_and_survive_underflow():
    scores = np.random.default_rng(0).integers(-4, 0, (3, 20, 6)) * 1000.0
    assert np.allclose(reciprocal_ranks(scores), 1 / rankdata(-scores, "min", axis=-1))
    assert reciprocal_ranks(np.array([-np.inf, 0.0])).tolist() == [0, 1]


def test_a_tie_goes_to_the_more_frequent_sense_and_then_the_first():
    distributions = np.array([[0.4, 0.4, 0.2], [0.2, 0.4, 0.4], [0, 0, 0]])
    assert choose(distributions, np.array([1.0, 2, 2])).tolist() == [1, 1, ABSTAINS]


@pytest.mark.parametrize("name", COMBINERS)
def test_member_order_changes_nothing_and_only_a_silent_panel_abstains(name):
    rng = np.random.default_rng(0)
    says, gold = rng.dirichlet(np.ones(4), (3, 60)), np.eye(4, dtype=bool)[rng.integers(4, size=40)]
    says[:, -1] = says[:2, -2] = 0

    def combine(order):
        members = tuple(MEMBERS[index] for index in order)
        held_out = HeldOut(panel_of(says[order, :40], members), gold)
        estimators = [each.for_members(members) for each in COMBINERS[name].estimators]
        weights = {each.name: each.solve(each.tally(held_out)) for each in estimators}
        return COMBINERS[name].combine(panel_of(says[order, 40:], members), Lessons(weights, held_out))

    assert np.allclose(combine([0, 1, 2]), combine([2, 0, 1]))
    assert np.allclose(combine([0, 1, 2]).sum(axis=1), [1] * 19 + [0])
