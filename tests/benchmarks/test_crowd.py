"""The published figures for the MASC crowd, on one shuffle."""

import pytest

from benchmarks import crowd
from ensemble.evaluation.stopping import RECORD_LENGTH


@pytest.fixture(scope="module")
def words(public_data):
    return crowd.read_words("masc-crowd/judgements.csv.gz")


@pytest.mark.parametrize("method", [crowd.ours, crowd.combiner])
def test_estimates_from_three_judgements_are_accurate_and_calibrated(words, method):
    accuracy, _, error, *_ = map(float, crowd.estimating(words, method, judgements=3, draws=1))
    assert accuracy > 82.3
    assert error <= 0.03


def test_stopping_early_matches_a_vote_of_five(words):
    asked, accuracy, *_ = map(float, crowd.stopping(words, 1, 5, RECORD_LENGTH))
    assert asked <= 3.2
    assert accuracy >= float(crowd.stopping(words, 1, 5)[1])
