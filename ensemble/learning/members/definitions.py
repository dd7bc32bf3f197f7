"""The member that matches a context with each sense's definition, examples and synonyms."""

from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.learning.config import Config
from ensemble.learning.dataset import Dataset, Targets, WordTargets
from ensemble.learning.mapping.parts import GlossMapping
from ensemble.learning.mapping.points import SensePoints, plain_weights
from ensemble.learning.members.base import Distribution, Member
from ensemble.learning.members.per_word import models_for
from ensemble.learning.members.word_models import restricted
from ensemble.learning.reading import Reading


class Definitions(Member):
    """P(s) ∝ exp(the mapping's score of the use for s). The mapping is for all words, so a word needs no label.

    A sense with no gloss, among others that have them, gets their mean score.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._senses: WeakKeyDictionary[Reading, dict[tuple[str, ...], list[_Senses]]] = WeakKeyDictionary()

    def fit(self, labelled: Dataset) -> Self:
        self._labelled = labelled
        self._weights: dict[str, list[tuple[SensePoints, Floats]]] = {}
        for name, word in labelled.words.items():
            encoded = self._encoded(word.targets.reading, word.senses)
            self._weights[name] = [(each.space, each.weights(labelled.mapping)) for each in encoded]
        return self

    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        answers = {}
        for name, asked in targets.items():
            word = self._labelled.words.get(name)
            if word and self._weights[name]:
                allowed = models_for(word, self._config).ask(asked).allowed
                answers[name] = Distribution(word.senses, restricted(self._scores(name, asked), allowed))
            elif word and len(word.senses) == 1 and word.senses[0] in word.entry.glosses:
                answers[name] = Distribution(word.senses, np.zeros((len(asked), 1)))
        return answers

    def _scores(self, name: str, asked: WordTargets) -> Floats:
        """(m, S) the mean over the encoders."""
        by_encoder = zip(self._weights[name], asked.reading.vectors, strict=True)
        # Single precision would round differently for a use that is asked about with others.
        scores = [space.uses(vectors[asked.rows]).astype(float) @ weights.T for (space, weights), vectors in by_encoder]
        return np.asarray(sum(scores) / len(scores))

    def _encoded(self, reading: Reading, senses: tuple[str, ...]) -> list["_Senses"]:
        """By encoder, or none if there is no choice of glosses. Cross-validation fits a word many times."""
        known = self._senses.setdefault(reading, {})
        if senses not in known:
            known[senses] = []
            if glosses := reading.glosses(senses):
                defined, owners = np.unique(glosses.senses, return_inverse=True)
                columns = np.isin(np.arange(len(senses)), defined)
                for place, vectors in enumerate(glosses.vectors):
                    known[senses].append(_Senses(SensePoints.of(vectors, owners), columns, place))
        return known[senses]


class _Senses:
    """A word's senses by one encoder, and what each part of the mapping makes of them."""

    def __init__(self, space: SensePoints, defined: Bools, encoder: int) -> None:
        self.space = space
        self._defined = defined
        self._encoder = encoder
        self._by_fold: dict[int, Floats] = {}

    def weights(self, mapping: GlossMapping) -> Floats:
        """(S, 2d + 1) a use's product with these is its score for each sense."""
        total = plain_weights(self.space.points)
        for fold, part, share in mapping.shares(self._encoder):
            if fold not in self._by_fold:
                self._by_fold[fold] = part.weights(self.space.points)
            total += share * self._by_fold[fold]
        weights = np.zeros((len(self._defined), total.shape[1]), np.float32)
        weights[self._defined] = total
        return weights
