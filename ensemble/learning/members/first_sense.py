"""The members that read no context: the inventory's first sense, and the sense most frequent in training."""

from typing import Self

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.panel import by_place, logarithm, normalised
from ensemble.features.collocations import names_a_phrase
from ensemble.learning.dataset import Dataset, Targets
from ensemble.learning.members.base import Distribution, Member
from ensemble.learning.word import Entry


class FirstSense(Member):
    """Answers with the sense that the inventory lists first. By Zipf's law, P(s) ∝ 1 / place(s)."""

    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        return {
            name: _same_for_all(word.entry.inventory, _by_place(word.entry), len(word))
            for name, word in targets.items()
            if word.entry.inventory
        }


class MostFrequent(Member):
    """The baseline: each sense's share of the word's labels or, where it has none, the first sense."""

    def fit(self, labelled: Dataset) -> Self:
        self._counts = {
            name: (word.senses, word.frequencies) for name, word in labelled.words.items() if word.gold.any()
        }
        return self

    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        answers = FirstSense().predict_proba({name: targets[name] for name in targets if name not in self._counts})
        for name, word in targets.items():
            if name in self._counts:
                answers[name] = _same_for_all(*self._counts[name], len(word))
        return answers


def _by_place(entry: Entry) -> Floats:
    """A phrase's sense is no guess for the bare word, so it takes no place unless there is no other."""
    ordinary = np.array([not names_a_phrase(sense, entry.lemma) for sense in entry.inventory])
    return by_place(ordinary if ordinary.any() else ~ordinary)


def _same_for_all(senses: tuple[str, ...], weights: Floats, size: int) -> Distribution:
    return Distribution(senses, logarithm(normalised(weights))[None].repeat(size, axis=0))
