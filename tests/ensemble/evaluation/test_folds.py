import numpy as np

from ensemble.evaluation.folds import NO_FOLD, assign_folds

IDS = [f"bank.{number}" for number in range(23)]


def test_folds_are_balanced_and_hold_only_training_instances():
    folds = assign_folds(IDS, [True] * 21 + [False] * 2, seed=0)
    assert sorted(np.bincount(folds[:21])) == [4, 4, 4, 4, 5]
    assert list(folds[21:]) == [NO_FOLD] * 2


def test_folds_follow_the_ids_and_the_seed_but_not_the_order():
    folds = assign_folds(IDS, [True] * 23, seed=0)
    assert np.array_equal(assign_folds(IDS[::-1], [True] * 23, seed=0), folds[::-1])
    assert not np.array_equal(assign_folds(IDS, [True] * 23, seed=1), folds)
