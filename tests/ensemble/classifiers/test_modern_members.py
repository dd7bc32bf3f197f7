"""The SVM and the members on contextual vectors, against scikit-learn and worked cases."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier

from ensemble.classifiers import ridge
from ensemble.classifiers.neighbours import Neighbours
from ensemble.classifiers.svm import Svm
from ensemble.features.counts import Query, Training
from ensemble.learning.config import make_config
from ensemble.learning.explain import explain
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from tests.toy_words import features_of, fit, word_of

SENSES = np.arange(90) % 3


@pytest.fixture
def query():
    """60 training instances and 30 to answer, each near its sense's centre."""
    rng = np.random.default_rng(0)
    vectors = 2 * rng.normal(size=(3, 2, 8))[SENSES] + rng.normal(size=(90, 2, 8))
    features = replace(features_of(rng.random((90, 12)) < 0.3), vectors=(vectors,))
    return Query(Training(features.take(np.arange(60)), np.eye(3)[SENSES[:60]]), features.take(np.arange(60, 90)))


@pytest.mark.parametrize("kind", [ridge.Ridge, ridge.JointRidge])
def test_kernel_ridge_equals_scikit_learn_s(query, kind):
    training, model = query.training, kind().fit(query.training)
    constants, known = model.constants, training.features.matrix.toarray()

    def kernel(points, features):
        dense = constants["bias"] + np.exp(constants["width"] * (points @ training.points.T - 1))
        return dense + constants.get("sparse", 0) * features.matrix.toarray() @ known.T / known.sum(axis=1).mean()

    oracle = KernelRidge(constants["ridge"], kernel="precomputed")
    oracle.fit(kernel(training.points, training.features), training.labels)
    assert model.estimates(query) == pytest.approx(oracle.predict(kernel(query.points, query.features)), abs=1e-4)


def test_a_large_word_s_ridge_is_fitted_in_parts(query, monkeypatch):
    monkeypatch.setattr(ridge, "LARGEST_GRAM", 16)
    real, sizes = np.linalg.solve, []
    monkeypatch.setattr(np.linalg, "solve", lambda gram, labels: sizes.append(len(gram)) or real(gram, labels))
    assert ridge.JointRidge().fit(query.training).score(query).argmax(axis=1).tolist() == SENSES[60:].tolist()
    assert sizes == [15] * 4


def test_unweighted_neighbours_equal_scikit_learn_s(query):
    oracle = KNeighborsClassifier(25, metric="cosine").fit(query.training.points, SENSES[:60])
    votes = np.exp(Neighbours({"k": 25, "sharpness": 0, "smoothing": 1e-9}).fit(query.training).score(query))
    assert votes / 25 == pytest.approx(oracle.predict_proba(query.points), abs=1e-6)


@pytest.mark.parametrize("count", [2, 3])
def test_the_svm_scores_each_sense_by_its_own_feature(count):
    model, ask = fit(Svm(), np.eye(count).repeat(3, axis=0), np.arange(count).repeat(3))
    assert model.score(ask(np.eye(count))).argmax(axis=1).tolist() == list(range(count))
    assert model.explain(ask([[1] * count]), 1)[0].column == 1


def test_a_sense_with_no_training_instance_is_chosen_by_its_gloss(small_encoder):
    money = ["The <bank> charged a fee.", "She owes the <bank> money.", "My <bank> refused the loan."]
    examples = [*((text, "money") for text in money * 2), ("We fished from the muddy <bank> of the river.", "")]
    glosses = {"money": ("a firm that lends money", ()), "river": ("the land beside a river", ("a grassy bank",))}
    word, config = word_of(examples, glosses=glosses), make_config(language="en")
    answers = run_in_memory([word], config)["bank.n"]
    assert [word.senses[answers[name].best[-1]] for name in ("gloss", "ridge")] == ["river", "money"]
    assert "like the gloss" in explain(word, config, 6, MemoryCache()).members["gloss"].evidence[0].text
