import numpy as np
import pytest
from scipy.stats import entropy

from ensemble.evaluation.ranking import DOUBTS, doubt, highest_first, suspicion, vote_entropy


def test_vote_entropy_is_that_of_the_members_who_answered():
    choices = np.array([[7, 7, 7, -1], [7, 8, 8, -1], [7, 8, -1, -1]])
    assert vote_entropy(choices) == pytest.approx([0, entropy([1, 2]), entropy([1, 1]), 0])


@pytest.mark.parametrize("measure", DOUBTS)
def test_the_most_doubted_comes_first_and_the_unanswered_last(measure):
    choices, confidence, margin = (
        np.array([[-1, 1, 1], [-1, 1, 2]]),
        np.array([np.nan, 0.9, 0.5]),
        np.array([0, 0.8, 0]),
    )
    assert highest_first(doubt(choices, confidence, margin, measure)).tolist() == [2, 1, 0]


def test_an_unlikely_label_is_more_suspect_where_there_are_few_senses():
    ranked = highest_first(suspicion(np.array([0.9, 0.02, 0.02]), np.full(3, 0.9), np.array([2, 40, 2]), np.zeros(3)))
    assert ranked.tolist() == [2, 1, 0]


def test_a_sense_that_no_model_saw_is_less_suspect_than_one_that_they_know_and_reject():
    odds = suspicion(np.array([0, 0.001]), np.full(2, 0.9), np.full(2, 5), unseen=np.array([1 / 100, 0]))
    assert highest_first(odds).tolist() == [1, 0]
