from collections import Counter

import pytest

from ensemble.evaluation.folds import deal, document_folds

IDS = [f"bank.{number}" for number in range(21)]


def test_folds_are_balanced():
    assert sorted(Counter(deal(IDS, seed=0).values()).values()) == [4, 4, 4, 4, 5]


def test_folds_follow_the_ids_and_the_seed_but_not_the_order():
    assert deal(IDS[::-1], seed=0) == deal(IDS, seed=0) != deal(IDS, seed=1)


def test_words_of_one_instance_are_spread_over_the_folds():
    assert {deal([name], seed=0)[name] for name in IDS} == {0, 1, 2, 3, 4}


def test_ten_documents_are_dealt_two_to_a_fold():
    sizes = {(word, f"d{number}"): 5 for word in "ab" for number in range(10)}
    assert list(Counter(document_folds(sizes, seed=0).values()).values()) == [2] * 5


@pytest.mark.parametrize(
    "sizes",
    [
        {("a", f"d{number}"): 5 for number in range(9)},
        {(word, "BNC"): 50 for word in range(20)},
        {(word, f"{word}.txt"): 50 for word in range(20)},
        {(word, ""): 1 for word in range(20)},
    ],
    ids=["few", "one source", "a file a word", "none"],
)
def test_documents_that_would_leave_nothing_to_learn_from_make_no_folds(sizes):
    assert document_folds(sizes, seed=0) == {}
