import math

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss, precision_recall_curve

from ensemble.evaluation.calibration import (
    PROBABILITY_FLOOR,
    ReliabilityBin,
    cross_entropy,
    expected_calibration_error,
    reliability_bins,
    scores_at_thresholds,
)
from ensemble.evaluation.scorer import Score

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def overconfident():
    random = np.random.default_rng(0)
    confidence = random.uniform(0.25, 1, 500)
    return confidence, random.random(500) < confidence**2


def test_bins_and_their_error_match_scikit_learn(overconfident):
    confidence, right = overconfident
    accuracies, confidences = calibration_curve(right, confidence, n_bins=10)
    counts = np.histogram(confidence, 8, range=(0.2, 1))[0]

    bins = reliability_bins(confidence, right)

    assert [each.accuracy for each in bins] == pytest.approx(accuracies)
    assert [each.confidence for each in bins] == pytest.approx(confidences)
    assert [each.count for each in bins] == counts.tolist()
    assert expected_calibration_error(bins) == pytest.approx(np.average(abs(accuracies - confidences), weights=counts))


def test_bins_include_their_upper_edge_and_leave_out_unanswered_instances():
    assert reliability_bins([0, 3 / 5, 1, 1, np.nan], [0, 1, 1, 0.5, 0], bins=5) == [
        ReliabilityBin(low=0, high=0.2, count=1, confidence=0, accuracy=0),
        ReliabilityBin(low=0.4, high=0.6, count=1, confidence=0.6, accuracy=1),
        ReliabilityBin(low=0.8, high=1, count=2, confidence=1, accuracy=0.75),
    ]


def test_no_answers_give_no_measures():
    assert reliability_bins([np.nan], [0]) == []
    assert math.isnan(expected_calibration_error([]))
    assert math.isnan(cross_entropy([]))


def test_every_score_needs_a_confidence():
    with pytest.raises(ValueError, match="both a confidence and a score"):
        reliability_bins([0.5], [1, 0])


def test_cross_entropy_is_scikit_learns_log_loss_in_bits():
    random = np.random.default_rng(1)
    distributions, gold = random.dirichlet([2, 2, 2], 200), random.integers(3, size=200)
    bits = cross_entropy(distributions[np.arange(200), gold])
    assert bits == pytest.approx(log_loss(gold, distributions) / math.log(2))


def test_a_gold_sense_with_no_probability_costs_the_floor():
    assert cross_entropy([0, 1]) == pytest.approx(-math.log2(PROBABILITY_FLOOR) / 2)


def test_thresholds_match_scikit_learn(overconfident):
    confidence, right = overconfident
    precisions, shares_of_right_answers, thresholds = precision_recall_curve(right, confidence)

    scores = scores_at_thresholds(confidence, right, thresholds)

    assert [score.precision for score in scores] == pytest.approx(precisions[:-1])
    assert [score.recall for score in scores] == pytest.approx(shares_of_right_answers[:-1] * right.mean())


def test_demanding_more_votes_gives_up_coverage():
    scores = scores_at_thresholds([5, 5, 4, 3, np.nan], [1, 1, 0, 1, 0], thresholds=[0, 4, 5, 6])
    assert scores == [Score(3, 4, 5), Score(2, 3, 5), Score(2, 2, 5), Score(0, 0, 5)]
