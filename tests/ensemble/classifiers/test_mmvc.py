import numpy as np
import pytest

from ensemble.classifiers.mmvc import MixtureMaximumVariance
from ensemble.features.counts import Query, Training
from tests.toy_words import features_of, fit

PLAIN = {"smoothing": 1, "focus": 0, "rarity": 0, "decay": 1, "shrinkage": 1e-6, "sharpness": 1}


def test_the_first_step_mixes_each_features_distribution():
    model, query = fit(MixtureMaximumVariance(PLAIN), [[1, 0], [1, 0], [1, 1], [0, 1]], [0, 0, 1, 1])
    first, second = np.array([2.5, 1.5]) / 4, np.array([0.5, 2.5]) / 3
    assert np.allclose(model.mixture(query([[1, 0.5], [0, 0]])), [(first + 0.5 * second) / 1.5, [0.5, 0.5]])


def test_leave_one_out_equals_training_without_each_instance():
    rng = np.random.default_rng(0)
    features = features_of((rng.random((20, 15)) < 0.3) / rng.integers(1, 5, (20, 15)))
    labels = np.eye(3)[rng.integers(3, size=20)]
    labels[0] = [0.5, 0.5, 0]
    whole = Training(features, labels)
    constants = {**PLAIN, "focus": 2, "rarity": 0.5}
    for row, scores in enumerate(MixtureMaximumVariance(constants).fit(whole).leave_one_out()):
        others = np.delete(np.arange(20), row)
        training = Training(features.take(others), labels[others])
        vars(training)["prior"] = whole.prior
        model = MixtureMaximumVariance(constants).fit(training)
        assert scores == pytest.approx(model.mixture(Query(training, features.take(np.array([row]))))[0])


def test_the_second_step_lets_a_rare_sense_win_when_it_stands_out():
    # Five features that every instance has drown the one that marks the rare sense.
    rows = [[1] * 5 + [0]] * 16 + [[1] * 6] * 4
    model, query = fit(MixtureMaximumVariance(PLAIN), rows, [0] * 16 + [1] * 4)
    asked = query([rows[0], rows[-1]])
    assert model.mixture(asked).argmax(axis=1).tolist() == [0, 0]
    assert model.score(asked).argmax(axis=1).tolist() == [0, 1]


def test_there_is_no_correction_where_it_would_not_help():
    model, _ = fit(MixtureMaximumVariance(PLAIN), [[1, 0]] * 6 + [[0, 1]] * 4, [0] * 6 + [1] * 4)
    assert model.threshold == np.inf
