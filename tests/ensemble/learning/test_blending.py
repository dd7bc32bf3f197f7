import numpy as np
import pytest
import scipy

from ensemble.learning.blending import Candidates, blend, system_weights

SENSES = 4


def candidates(answers, truth, labelled):
    """Each instance is of a word of its own. Only the first `labelled` have gold."""
    instances = np.arange(len(truth)).repeat(SENSES)
    senses = np.tile(np.arange(SENSES), len(truth))
    says = np.array([own[instances] == senses for own in answers], float).T
    gold = (truth[instances] == senses) & (instances < labelled)
    graded = np.zeros(len(answers), bool)
    says = scipy.sparse.csr_array(says)
    return Candidates(instances, np.arange(len(senses)), says, graded, says.sum(axis=1) > 0, senses == 0, gold)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def erring(random, truth, rate):
    return np.where(random.random(len(truth)) < rate, (truth + random.integers(1, SENSES, len(truth))) % SENSES, truth)


def test_copies_of_a_system_do_not_outvote_independent_ones(random):
    truth = random.integers(SENSES, size=4000)
    copied, *others = (erring(random, truth, 0.25) for _ in range(4))
    given = candidates([copied] * 4 + others, truth, labelled=300)
    blended = blend(given)
    assert blended.weights[:4].sum() < 0.45
    right = given.best(blended.probabilities) % SENSES == truth
    assert right.mean() > 0.87  # a vote would follow the copies, at 0.75
    assert blended.probabilities[given.best(blended.probabilities)].mean() == pytest.approx(right.mean(), abs=0.04)


def test_a_better_system_weighs_more_and_none_is_silenced(random):
    truth = random.integers(SENSES, size=1000)
    weights = system_weights(candidates([erring(random, truth, rate) for rate in (0, 0.2, 0.7)], truth, 300))
    assert weights[0] > weights[1] > weights[2] > 0
    assert weights.sum() == pytest.approx(1)


def test_a_lean_to_the_first_sense_that_all_share_is_discounted(random):
    truth = random.integers(SENSES, size=2000)
    answers = [np.where(random.random(len(truth)) < 0.5, 0, truth) for _ in range(3)]
    given = candidates(answers, truth, labelled=400)
    outvoted = (np.count_nonzero(answers, axis=0) == 1)[400:]
    right = (given.best(blend(given).probabilities) % SENSES == truth)[400:]
    assert right[outvoted].all()
