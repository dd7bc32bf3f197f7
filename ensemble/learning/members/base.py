"""The contract of a member."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.panel import normalised
from ensemble.learning.dataset import Dataset, Targets


class Distribution(NamedTuple):
    """A member's answers for m targets of one word."""

    senses: tuple[str, ...]
    """The candidates, which come from the inventory and from what `fit` was given."""
    scores: Floats
    """(m, S) log probabilities; all minus infinity where the member abstains."""

    @property
    def probabilities(self) -> Floats:
        return normalised(np.exp(self.scores.astype(float)))


class Member(ABC):
    """Learns from labelled targets of any words, and answers for others. It is never shown the labels of those."""

    def fit(self, labelled: Dataset) -> Self:
        """Learn from these labels, and forget any others."""
        return self

    @abstractmethod
    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        """A distribution over each target's candidates, by word. It abstains on a word by leaving it out."""
