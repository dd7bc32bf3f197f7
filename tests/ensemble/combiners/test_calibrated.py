import numpy as np
import pytest

from ensemble.combiners.base import Lessons
from ensemble.combiners.calibrated import Calibrated
from ensemble.combiners.panel import HeldOut, Panel, logarithm, normalised
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins

(ESTIMATOR,) = Calibrated.estimators


def word(seed, senses):
    """A member that ranks rightly but is far too sure, and two that guess."""
    rng = np.random.default_rng(seed)
    truth = rng.dirichlet(np.ones(senses), 1000)
    gold = rng.multinomial(1, truth).astype(bool)
    says = [normalised(truth**3), *rng.dirichlet(np.ones(senses), (2, 1000))]
    return HeldOut(Panel(("sure", "guess", "hunch"), logarithm(np.array(says)), gold.sum(axis=0)), gold)


def test_what_is_learnt_on_some_words_calibrates_another_and_ignores_guessers():
    weights = ESTIMATOR.solve(np.vstack([ESTIMATOR.tally(word(seed, 2 + seed)) for seed in range(4)]))
    new = word(9, 4)

    def judged(distributions):
        right = new.gold[np.arange(1000), distributions.argmax(axis=1)]
        return right.mean(), expected_calibration_error(reliability_bins(distributions.max(axis=1), right))

    accuracy, error = judged(Calibrated().combine(new.panel, Lessons({ESTIMATOR.name: weights})))
    own_accuracy, own_error = judged(new.panel.probabilities[0])
    assert error < 0.05 < 0.15 < own_error
    assert accuracy == pytest.approx(own_accuracy, abs=0.02)
    assert ESTIMATOR.by_member(weights)[1:] == pytest.approx([0, 0], abs=0.1)


def test_where_every_member_abstains_so_does_it():
    panel = Panel(("a", "b"), np.full((2, 1, 3), -np.inf), np.zeros(3))
    weights = ESTIMATOR.solve(ESTIMATOR.tally(HeldOut(panel, np.ones((1, 3), bool))))
    assert Calibrated().combine(panel, Lessons({ESTIMATOR.name: weights})).tolist() == [[0, 0, 0]]


def test_a_sense_that_a_phrase_decides_is_only_as_sure_as_phrases_have_been():
    panel = Panel(("a",), logarithm(np.eye(3)[[[0] * 99]]), np.array([5.0, 3, 1]))
    weights = ESTIMATOR.solve(ESTIMATOR.tally(HeldOut(panel, np.eye(3, dtype=bool)[[0] * 79 + [1] * 20])))
    assert Calibrated().combine(panel, Lessons({ESTIMATOR.name: weights}))[0] == pytest.approx([0.8, 0.15, 0.05])
