from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from ensemble.combiners.panel import HeldOut, Panel, logarithm
from ensemble.combiners.weights import EM, EM_OF_VOTES, MSE, PERFORMANCE

ESTIMATORS = [MSE, EM, EM_OF_VOTES, PERFORMANCE]


def held_out(seed, size=80):
    """Four members, from the best informed to one that knows nothing."""
    rng = np.random.default_rng(seed)
    gold = np.eye(3)[rng.integers(3, size=size)]
    says = rng.dirichlet(np.full(3, 0.4), (4, size)) + np.array([0.4, 0.3, 0.2, 0])[:, None, None] * gold
    return HeldOut(Panel(tuple("abcd"), logarithm(says / says.sum(axis=2, keepdims=True)), np.ones(3)), gold > 0)


def scipys_minimum(loss):
    adds_up = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    return minimize(loss, np.full(4, 0.25), bounds=[(0, 1)] * 4, constraints=adds_up, tol=1e-12).x


@pytest.mark.parametrize("seed", range(20))
def test_mse_weights_are_scipys_and_no_worse_than_the_average(seed):
    data = held_out(seed, size=4 + seed**2)

    def error(weights):
        return ((np.einsum("k,kms->ms", weights, data.panel.probabilities) - data.gold) ** 2).sum()

    weights = MSE.solve(MSE.tally(data))
    assert weights.min() >= 0
    assert weights == pytest.approx(scipys_minimum(error), abs=1e-4)
    assert error(weights) <= error(np.full(4, 0.25))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("estimator", [EM, EM_OF_VOTES])
def test_em_never_lowers_the_likelihood_and_nears_scipys_maximum(estimator, seed):
    tally = estimator.tally(held_out(seed))

    def likelihood(weights):
        return np.log(tally @ weights).mean()

    path = [likelihood(replace(estimator, steps=steps).solve(tally)) for steps in range(30)]
    assert (np.diff(path) >= -1e-12).all()
    best = likelihood(scipys_minimum(lambda weights: -likelihood(weights)))
    assert likelihood(estimator.solve(tally)) == pytest.approx(best, abs=2e-3)


def test_performance_weights_are_in_proportion_to_accuracy():
    data = held_out(0)
    right = (data.panel.best == data.gold.argmax(axis=1)).sum(axis=1)
    assert PERFORMANCE.solve(PERFORMANCE.tally(data)) == pytest.approx(right / right.sum())


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_stacked_tallies_give_the_weights_of_the_pooled_instances(estimator):
    first, second = held_out(0), held_out(1)
    panel = replace(first.panel, scores=np.concatenate([first.panel.scores, second.panel.scores], axis=1))
    pooled = estimator.tally(HeldOut(panel, np.vstack([first.gold, second.gold])))
    stacked = np.vstack([estimator.tally(first), estimator.tally(second)])
    assert estimator.solve(stacked) == pytest.approx(estimator.solve(pooled))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_no_data_gives_uniform_weights(estimator):
    assert estimator.solve(estimator.tally(held_out(0, size=0))) == pytest.approx([0.25] * 4)
