import krippendorff
import numpy as np
import pytest
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from ensemble.evaluation.annotators import Ratings, measure_agreement
from ensemble.evaluation.dawid_skene import dawid_skene

SETS = [frozenset(each) for each in ("a", "b", "c", "ab", "bc")]


def judged(accuracies, size, seed=0, missing=0.0):
    """The true senses, and the answers of people who otherwise guess."""
    random, shape = np.random.default_rng(seed), (len(accuracies), size)
    truth = random.choice(5, size, p=[0.4, 0.3, 0.1, 0.1, 0.1])
    chosen = np.where(random.random(shape) < np.array(accuracies)[:, None], truth, random.integers(5, size=shape))
    return truth, np.where(random.random(shape) < missing, -1, chosen)


def values(*words):
    estimates = measure_agreement([Ratings(chosen, SETS) for chosen in words]).overall.estimates
    return {name: estimate.value for name, estimate in estimates.items()}


def test_two_people_s_figures_match_scikit_learn():
    _, chosen = judged([0.8, 0.6], 200)
    assert values(chosen)["cohen"] == pytest.approx(cohen_kappa_score(*chosen))
    assert values(chosen)["observed"] == pytest.approx((chosen[0] == chosen[1]).mean())


def test_fleiss_kappa_matches_statsmodels():
    _, chosen = judged([0.8, 0.6, 0.7, 0.9], 200)
    assert values(chosen)["fleiss"] == pytest.approx(fleiss_kappa(aggregate_raters(chosen.T)[0]))


def test_alpha_with_gaps_matches_krippendorff_and_for_sets_nltk():
    _, chosen = judged([0.8, 0.6, 0.7, 0.9], 200, missing=0.4)
    gapped = np.where(chosen < 0, np.nan, chosen)
    assert values(chosen)["alpha"] == pytest.approx(krippendorff.alpha(gapped, level_of_measurement="nominal"))
    triples = [(who, item, SETS[answer]) for (who, item), answer in np.ndenumerate(chosen) if answer >= 0]
    assert values(chosen)["masi"] == pytest.approx(AnnotationTask(triples, masi_distance).alpha(), abs=1e-3)


def test_guessing_earns_nothing_however_many_words_there_are():
    figures = values(*(judged([0, 0], 300, seed)[1] for seed in range(10)))
    assert max(abs(figures[name]) for name in ("cohen", "fleiss", "alpha", "masi")) < 0.03


def test_kappa_is_undefined_where_everyone_always_chose_one_sense():
    figures = values(np.zeros((2, 5), int))
    assert (figures["observed"], np.isnan(figures["cohen"]), np.isnan(figures["alpha"])) == (1, True, True)


@pytest.mark.parametrize(("words", "size"), [(1, 100), (8, 15)])
def test_about_95_in_100_intervals_hold_the_true_value(words, size):
    true, held = values(judged([0.8, 0.7], 100_000)[1])["alpha"], 0
    for trial in range(150):
        sample = [Ratings(judged([0.8, 0.7], size, (trial, word))[1], SETS) for word in range(words)]
        _, low, high = measure_agreement(sample, 200).overall.estimates["alpha"]
        held += low <= true <= high
    assert 0.89 < held / 150 < 0.995


def test_dawid_skene_finds_who_is_reliable_and_beats_the_vote():
    words = [judged([0.9, 0.8, 0.3, 0.3, 0.2], 200, seed, missing=0.1) for seed in range(5)]
    truth, chosen = (np.concatenate(each, axis=-1) for each in zip(*words, strict=True))
    found = dawid_skene([chosen for _, chosen in words])
    assert found.reliability == pytest.approx((chosen == truth).sum(axis=1) / (chosen >= 0).sum(axis=1), abs=0.04)
    vote = (chosen[:, :, None] == np.arange(5)).sum(axis=0).argmax(axis=1)
    assert (np.concatenate(found.senses).argmax(axis=1) == truth).mean() > (vote == truth).mean() + 0.04


def test_a_word_of_one_sense_makes_nobody_look_more_reliable():
    chosen = judged([0.9, 0.6, 0.5], 50)[1]
    alone, beside = dawid_skene([chosen]), dawid_skene([chosen, np.zeros((3, 500), int)])
    assert beside.reliability == pytest.approx(alone.reliability)
    assert beside.senses[0] == pytest.approx(alone.senses[0])


def test_a_sense_that_nobody_chose_keeps_some_chance():
    [estimate] = dawid_skene([np.zeros((1, 3), int)], [2]).senses
    assert 0.5 < estimate[0, 0] < 0.9
