"""Cross-validation folds."""

import hashlib
from collections.abc import Sequence

import numpy as np

from corpora.text.arrays import Ints

FOLDS = 5
NO_FOLD = -1


def assign_folds(ids: Sequence[str], in_training: Sequence[bool], seed: int) -> Ints:
    """The fold of each training instance and NO_FOLD for the rest. Sizes differ by at most one.

    Folds follow from the ids and the seed alone. Stratifying would let one instance's label move another's fold.
    """
    training = [index for index, trains in enumerate(in_training) if trains]
    training.sort(key=lambda index: hashlib.blake2b(f"{seed} {ids[index]}".encode(), digest_size=8).digest())
    folds = np.full(len(ids), NO_FOLD)
    folds[training] = np.arange(len(training)) % FOLDS
    return folds
