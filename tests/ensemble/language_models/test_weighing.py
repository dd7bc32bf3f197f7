from dataclasses import replace

import numpy as np
import pytest

from ensemble.language_models import routing
from ensemble.language_models.weighing import Case, pool_all

SENSES, LABELLED = 4, 200


def simulated(skill, labelled, size=2000):
    """A calibrated ensemble, and a model that knows the answer for a share of the instances and guesses the rest."""
    random, cases, truths = np.random.default_rng(0), [], []
    for number in range(size):
        ensemble = random.dirichlet(np.ones(SENSES))
        truths.append(random.choice(SENSES, p=ensemble))
        said = truths[-1] if random.random() < skill else random.integers(SENSES)
        gold = (np.arange(SENSES) == truths[-1]) & (number < labelled)
        cases.append(Case(ensemble, np.eye(SENSES)[said], gold, number % 5 if number < labelled else -1))
    return cases, np.array(truths)


@pytest.mark.parametrize("labelled", [0, LABELLED])
@pytest.mark.parametrize(("skill", "least_gain"), [(0, -0.01), (0.7, 0.2)])
def test_a_good_model_is_followed_and_a_random_one_is_not(skill, least_gain, labelled):
    cases, truths = simulated(skill, labelled)
    pooled, _ = pool_all(cases)
    alone = np.argmax([case.ensemble for case in cases], axis=1) == truths
    together = np.argmax(pooled, axis=1) == truths
    assert together.mean() - alone.mean() > least_gain
    excess = np.max(pooled, axis=1).mean() - together.mean()
    assert excess < 0.07
    if labelled:  # otherwise it allows for errors that both make, which this model does not
        assert excess > -0.07


def test_a_fold_s_labels_do_not_sway_its_own_answers():
    cases, _ = simulated(0.5, LABELLED, LABELLED)
    changed = [replace(case, gold=np.roll(case.gold, 1)) if case.fold == 0 else case for case in cases]
    same = [np.array_equal(a, b) for a, b in zip(pool_all(cases)[0], pool_all(changed)[0], strict=True)]
    assert same == [case.fold == 0 for case in cases]


def test_the_model_s_answer_stands_where_the_ensemble_has_none():
    cases, _ = simulated(0, LABELLED, LABELLED)
    alone = Case(np.zeros(SENSES), np.eye(SENSES)[2], np.zeros(SENSES, bool))
    assert pool_all([*cases, alone])[0][-1].argmax() == 2


def test_the_least_sure_are_routed_and_the_sample_is_as_doubtful():
    confidence = np.array([0.9, 0.3, np.nan, 0.5, 0.2, 0.95, 0.4, 0.1, 0.6])
    wanted, askable = np.arange(9) < 5, np.arange(9) != 4
    doubt, chance = routing.doubt_from(confidence), routing.chance_of(np.arange(9))
    routed = routing.least_sure(wanted, askable, doubt, chance, 0.6)
    assert routed.tolist() == [2, 1, 3]
    sample = routing.labelled_sample(~wanted, routed, doubt, chance, 3)
    assert (set(sample[:2]), sample[2]) == ({6, 7}, 8)
