"""Each classifier against an example worked by hand, or against scikit-learn."""

from math import log

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import normalize

from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.bayes_ratio import BayesRatio
from ensemble.classifiers.constants import _files, constants_for
from ensemble.classifiers.cosine import Cosine
from ensemble.classifiers.decision_list import DecisionList
from ensemble.classifiers.naive_bayes import NaiveBayes
from ensemble.classifiers.plain_bayes import PlainBayes
from ensemble.classifiers.plain_cosine import PlainCosine
from ensemble.classifiers.plain_list import PlainDecisionList
from ensemble.features.catalogue import FEATURE_TYPES, TEMPLATES
from tests.toy_words import fit

ROWS = [[1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 1, 0, 0]]
SENSES = [0, 0, 0, 1, 1, 2]
DIRICHLET = {"smoothing": 2, "growth": 0, "decay": 1, "prior": 1, "sharpness": 1}


@pytest.fixture
def random_data():
    rng = np.random.default_rng(0)
    return (rng.random((40, 25)) < 0.3) * 1.0, [*range(4)] * 10, (rng.random((9, 25)) < 0.3) * 1.0


def test_naive_bayes_weighs_each_log_term_by_type_and_distance():
    model, query = fit(NaiveBayes({**DIRICHLET, TEMPLATES[1].feature_type: 3}), ROWS, SENSES, [0, 0, 1, 0])
    # P(f) is 3/6 for the first feature and 2/6 for the third. The fourth was never seen, and says nothing.
    expected = [
        log(3 / 6) + 0.5 * log((3 + 1) / 5) + 3 * log((0 + 2 / 3) / 5),
        log(2 / 6) + 0.5 * log((0 + 1) / 4) + 3 * log((2 + 2 / 3) / 4),
        log(1 / 6) + 0.5 * log((0 + 1) / 3) + 3 * log((0 + 2 / 3) / 3),
    ]
    assert model.score(query([[0.5, 0, 1, 1]]))[0] == pytest.approx(expected)


def test_bayes_ratio_sets_each_sense_against_the_rest():
    model, query = fit(BayesRatio(DIRICHLET), ROWS, SENSES)
    expected = [
        log(3 / 3) + log((4 / 5) / (1 / 5)),
        log(2 / 4) + log((1 / 4) / (4 / 6)),
        log(1 / 5) + log((1 / 3) / (4 / 7)),
    ]
    assert model.score(query([[1, 0, 0, 0]]))[0] == pytest.approx(expected)


def test_plain_bayes_is_scikit_learns(random_data):
    rows, senses, asked = random_data
    model, query = fit(PlainBayes(), rows, senses)
    assert np.allclose(
        softmax(model.score(query(asked)), axis=1), MultinomialNB().fit(rows, senses).predict_proba(asked)
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_cosine_is_the_cosine_to_scikit_learns_centroids(random_data, weighted):
    rows, senses, asked = random_data
    model, query = fit(Cosine({"idf": 1}) if weighted else PlainCosine(), rows, senses)
    idf = np.log(41 / rows.sum(axis=0)) if weighted else 1
    centroids = NearestCentroid().fit(normalize(rows * idf), senses).centroids_
    assert np.allclose(
        model.score(query(asked)) / model.constants["sharpness"], cosine_similarity(asked * idf, centroids)
    )


def test_a_plain_list_answers_by_its_strongest_matching_rule_or_else_the_prior():
    model, query = fit(PlainDecisionList(), ROWS, SENSES)
    # The odds of the rules are 4/1, 3/3 and 3/1.
    found = np.exp(model.score(query([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]])))
    assert np.allclose(found, [[4 / 6, 1 / 6, 1 / 6], [1 / 5, 3 / 5, 1 / 5], [3 / 6, 2 / 6, 1 / 6]])
    assert model.explain(query([[1, 1, 1, 0]]), 0) == [(0, pytest.approx(4), True)]


def test_a_decision_list_smooths_towards_the_prior_and_trusts_far_words_less():
    constants = {"smoothing": 1, "growth": 0, "flattening": 0, "decay": 1, "sharpness": 1}
    model, query = fit(DecisionList(constants), ROWS, SENSES)
    near, far = np.exp(model.score(query([[1, 0, 1, 0], [0.1, 0, 1, 0]])))
    assert near == pytest.approx(np.array([3 + 3 / 6, 2 / 6, 1 / 6]) / 4)
    assert far == pytest.approx(np.array([3 / 6, 2 + 2 / 6, 1 / 6]) / 3)


def test_a_rule_for_a_barred_sense_does_not_fire():
    model, query = fit(PlainDecisionList(), ROWS, SENSES)
    assert model.score(query([[1, 0, 1, 0]], np.array([[False, True, True]]))).argmax() == 1


def test_evidence_is_what_widens_the_lead_over_the_nearest_rival():
    model, query = fit(NaiveBayes(DIRICHLET), ROWS, SENSES)
    strongest, *others = model.explain(query([[1, 1, 0, 0]]), 0)
    assert strongest == (0, pytest.approx(log((4 / 5) / (1 / 4))), False)
    assert [clue.column for clue in others] == [1]


def test_every_estimate_is_of_a_constant_that_exists():
    for estimates in _files().values():
        for name, by_pos in estimates.items():
            for constants in by_pos.values():
                # Character n-grams are read only in languages that have no data to estimate from.
                estimated = {kind for kind in FEATURE_TYPES if not kind.endswith(" characters")}
                assert constants.keys() == {*CLASSIFIERS[name].defaults, *estimated}


def test_a_language_without_estimates_gets_the_pooled_ones():
    assert constants_for("naive_bayes", "fi", "n") == constants_for("naive_bayes", "und", "") != {}
    assert constants_for("plain_bayes", "en", "n") == {}
