from itertools import product

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, matthews_corrcoef

from ensemble.evaluation.agreement import (
    NO_ANSWER,
    Dendrogram,
    Merge,
    error_correlation,
    maximum_linkage,
    pairwise_agreement,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def related_systems(word_count, systems=4, instances=300):
    """Systems that each copy a shared answer part of the time, and abstain at different rates."""
    random = np.random.default_rng(0)
    shape = (systems, instances)
    words = random.integers(word_count, size=instances)
    senses = np.where(random.random(shape) < 0.6, random.integers(3, size=instances), random.integers(5, size=shape))
    abstains = random.random(shape) < np.linspace(0, 0.4, systems)[:, None]
    return np.where(abstains, NO_ANSWER, words * 5 + senses), words


def pairs(choices):
    for first, second in product(range(len(choices)), repeat=2):
        yield first, second, (choices[first] != NO_ANSWER) & (choices[second] != NO_ANSWER)


def test_one_word_matches_scikit_learn():
    choices, words = related_systems(word_count=1)
    result = pairwise_agreement(choices, words)
    for first, second, both in pairs(choices):
        answers = choices[first, both], choices[second, both]
        assert result.shared[first, second] == both.sum()
        assert result.agreed[first, second] == accuracy_score(*answers, normalize=False)
        assert result.raw[first, second] == pytest.approx(accuracy_score(*answers))
        assert result.kappa[first, second] == pytest.approx(cohen_kappa_score(*answers))


def test_chance_agreement_is_taken_within_each_word():
    choices, words = related_systems(word_count=3)
    result = pairwise_agreement(choices, words)
    for first, second, both in pairs(choices):
        tables = [confusion_matrix(*choices[[first, second]][:, both & (words == word)]) for word in range(3)]
        agreed = sum(table.trace() for table in tables)
        chance = sum(table.sum(axis=0) @ table.sum(axis=1) / table.sum() for table in tables)
        assert result.kappa[first, second] == pytest.approx((agreed - chance) / (both.sum() - chance))


def test_knowing_the_word_earns_no_kappa():
    result = pairwise_agreement([[0, 0, 1, 1, 2, 2, 3, 3], [0, 1, 0, 1, 2, 3, 2, 3]], ["bank"] * 4 + ["draw"] * 4)
    assert (result.raw[0, 1], result.kappa[0, 1]) == (0.5, 0)


def test_kappa_is_undefined_when_chance_explains_everything():
    result = pairwise_agreement([[0, 0, 0, 4], [0, 0, 0, 4]], [0, 0, 0, 1])
    assert (result.raw == 1).all()
    assert np.isnan(result.kappa).all()


@pytest.mark.parametrize("choices", [[[0, NO_ANSWER, NO_ANSWER], [NO_ANSWER, 1, NO_ANSWER]], [[], []]])
def test_systems_with_no_instance_in_common_have_no_agreement(choices):
    result = pairwise_agreement(choices, range(len(choices[0])))
    assert result.shared[0, 1] == result.agreed[0, 1] == 0
    assert np.isnan([result.raw[0, 1], result.kappa[0, 1]]).all()


def test_every_instance_needs_a_word():
    with pytest.raises(ValueError, match="a word for each column"):
        pairwise_agreement([[0, 1, 1]], [0, 0])


def test_error_correlation_matches_scikit_learn():
    correct = related_systems(word_count=1)[0] == 1
    expected = [[matthews_corrcoef(~first, ~second) for second in correct] for first in correct]
    np.testing.assert_allclose(error_correlation(correct), expected)


def test_a_system_with_constant_scores_has_no_error_correlation():
    correlation = error_correlation([[1, 1, 1], [0.1, 0.1, 0.1], [1, 0, 1]])
    assert np.isnan(correlation[:2]).all()
    assert correlation[2, 2] == 1


def test_no_instances_give_no_error_correlation():
    np.testing.assert_array_equal(error_correlation([[], []]), np.full((2, 2), np.nan))


def test_clusters_join_at_their_least_similar_pair():
    tree = maximum_linkage([[1, 0.25, 0.75], [0.25, 1, 0.5], [0.75, 0.5, 1]])
    assert tree == Dendrogram(order=(1, 0, 2), merges=(Merge(0, 2, 0.25), Merge(1, 3, 0.75)))


def test_linkage_matches_scikit_learn_and_draws_without_crossings():
    similarity = np.corrcoef(np.random.default_rng(3).random((9, 20)))
    expected = AgglomerativeClustering(metric="precomputed", linkage="complete", compute_distances=True)
    expected.fit(1 - similarity)

    tree = maximum_linkage(similarity)

    assert [[merge.left, merge.right] for merge in tree.merges] == expected.children_.tolist()
    assert [merge.height for merge in tree.merges] == pytest.approx(expected.distances_)
    leaves = [(system,) for system in range(9)]
    for merge in tree.merges:
        leaves.append(leaves[merge.left] + leaves[merge.right])
    assert leaves[-1] == tree.order


@pytest.mark.parametrize(("known", "last_height"), [(0.75, 1), (-0.5, 1.5), (np.nan, 1)])
def test_a_system_with_undefined_similarity_joins_last(known, last_height):
    tree = maximum_linkage([[1, known, np.nan], [known, 1, np.nan], [np.nan] * 3])
    assert tree.merges[-1] == Merge(2, 3, last_height)


@pytest.mark.parametrize("systems", [0, 1])
def test_fewer_than_two_systems_need_no_merges(systems):
    assert maximum_linkage(np.eye(systems)) == Dendrogram(tuple(range(systems)), ())
