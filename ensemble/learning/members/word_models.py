"""The classifiers of one word, trained on the same labels, which they count and look up only once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints, nested, part_of
from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.base import Classifier, Learnt
from ensemble.classifiers.constants import constants_for
from ensemble.combiners.panel import choose, logarithm, normalised, one_hot
from ensemble.combiners.voting import TIE_BREAK
from ensemble.features.catalogue import FULL_SET, in_subset
from ensemble.features.collocations import Collocation, labelled_senses, restricted_senses
from ensemble.features.counts import Query, Training
from ensemble.features.extract import Features
from ensemble.features.space import Glosses
from ensemble.learning.config import Config
from ensemble.learning.dataset import LabelledWord, WordTargets

BAGS = 5
SHOWN = "shown"


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What one or more voters learn from."""

    training: Training
    senses: Ints
    """The word's column for each of the training set's senses."""

    @classmethod
    def of(cls, features: Features, labels: Floats, glosses: Glosses | None = None) -> "TrainingSet":
        """From (n, S) labels over all the word's senses, of which only those that occur or have a gloss are kept."""
        counts = labels.sum(axis=0).round(6)
        order = np.argsort(-counts, kind="stable")
        if glosses is None:
            senses = order[: np.count_nonzero(counts)]
            return cls(Training(features, labels[:, senses]), senses)
        senses = order[(counts[order] > 0) | np.isin(order, glosses.senses)]
        glosses = replace(glosses, senses=(glosses.senses[:, None] == senses).argmax(axis=1))
        return cls(Training(features, labels[:, senses], glosses), senses)


@dataclass(frozen=True)
class Voter:
    """One fitted classifier. A member is one voter, or several under bagging or feature subsets."""

    subset: str
    trained_on: TrainingSet
    model: Classifier | None
    """None where its training set has a single sense, and so nothing to learn."""


class WordModels:
    """A word's classifiers, each fitted when it is first wanted."""

    def __init__(
        self, labelled: LabelledWord, config: Config, shown: Ints | None = None, kept: Learnt | None = None
    ) -> None:
        """`shown` narrows the instances that the classifiers learn from. Phrases are still judged by all.

        With `kept`, which `learnt` gave for the same labels, the classifiers are restored rather than fitted.
        """
        self.labelled = labelled
        self.config = config
        self._shown, self._kept = shown, kept
        chosen = slice(None) if shown is None else shown
        self.reading = labelled.targets.reading
        self.rows: Ints = labelled.targets.rows[chosen]
        self.labels: Floats = labelled.labels[chosen]
        self.frequencies: Floats = self.labels.sum(axis=0)
        self.collocations = self.reading.collocations(labelled.senses)
        self._sense_count = np.count_nonzero(self.frequencies)
        self._training_sets: dict[tuple[str, int | None, bool], TrainingSet] = {}
        self._voters: dict[str, list[list[Voter]]] = {}

    def scores(self, name: str, targets: WordTargets) -> Floats:
        """(m, S) a classifier's log probabilities; all minus infinity where it abstains."""
        asked = self.ask(targets)
        if not (voters := self.voters(name)):
            return asked.without_a_model
        by_subset = [self._vote(list(map(asked.scores, bags)), np.ones(len(bags))) for bags in voters]
        favoured = np.array([bags[0].subset == FULL_SET for bags in voters])
        return self._vote(by_subset, 1 + TIE_BREAK * self.config.tie_break * favoured)

    def ask(self, targets: WordTargets) -> "Question":
        return targets.once(self, lambda: Question(self, targets))

    def voters(self, name: str) -> list[list[Voter]]:
        """The classifier's voters, by subset and then by bag. It has none if there is no choice to learn."""
        if name not in self._voters:
            kind = CLASSIFIERS[name]
            glossed = kind.reads_glosses and len(self.labelled.senses) > 1 and self.glosses is not None
            if self._sense_count < 2 and not glossed:
                subsets = []
            else:
                subsets = [FULL_SET] if kind.needs_vectors else self._subsets
            self._voters[name] = [list(self._fit(name, subset, glossed)) for subset in subsets]
        return self._voters[name]

    def learnt(self) -> Learnt:
        """What the classifiers that have been fitted had to search for."""
        found: Learnt = {} if self._shown is None else {SHOWN: self._shown}
        for name, by_subset in self._voters.items():
            for bags in by_subset:
                for number, voter in enumerate(bags):
                    if voter.model:
                        found |= nested(f"{name} {voter.subset} {number}", voter.model.learnt())
        return found

    @cached_property
    def glosses(self) -> Glosses | None:
        return self.reading.glosses(self.labelled.senses)

    @cached_property
    def _subsets(self) -> list[str]:
        """Those that have features in training. A language without case, say, has no voter for it."""
        subsets = self.config.subsets
        return [name for name in subsets if self.training_set(name).training.features.matrix.nnz] or [subsets[0]]

    def _vote(self, scores: list[Floats], weights: Floats) -> Floats:
        if len(scores) == 1:
            return scores[0]
        votes = one_hot(choose(np.exp(scores), self.frequencies), len(self.frequencies))
        return logarithm(normalised(np.einsum("k,kms->ms", weights, votes)))

    def _fit(self, name: str, subset: str, glossed: bool) -> Iterator[Voter]:
        kind, entry = CLASSIFIERS[name], self.labelled.entry
        bags = range(BAGS) if self.config.bagging and kind.bagged else [None]
        for number, bag in enumerate(bags):
            trained_on = self.training_set(subset, bag, glossed)
            model = kind(constants_for(name, entry.language, entry.pos))
            if len(trained_on.senses) < 2:
                yield Voter(subset, trained_on, None)
            elif self._kept is None:
                yield Voter(subset, trained_on, model.fit(trained_on.training))
            else:
                learnt = part_of(self._kept, f"{name} {subset} {number}")
                yield Voter(subset, trained_on, model.restore(trained_on.training, learnt))

    def training_set(self, subset: str, bag: int | None = None, glossed: bool = False) -> TrainingSet:
        if (subset, bag, glossed) not in self._training_sets:
            copies = np.ones(len(self.rows), int)
            if bag is not None:
                draws = np.random.default_rng([self.config.seed, bag]).integers(len(copies), size=len(copies))
                copies = np.bincount(draws, minlength=len(copies))
            drawn = np.flatnonzero(copies)
            features = self.reading.subset(subset).take(self.rows[drawn])
            labels = self.labels[drawn] * copies[drawn, None]
            glosses = self.glosses if glossed else None
            self._training_sets[subset, bag, glossed] = TrainingSet.of(features, labels, glosses)
        return self._training_sets[subset, bag, glossed]


class Question:
    """m targets put to a word's classifiers. The voters of one training set share their look-up."""

    def __init__(self, models: WordModels, targets: WordTargets) -> None:
        self._models = models
        self._reading, self._rows = targets.reading, targets.rows
        self.collocations = _found_in(targets, models.labelled.senses)
        self.allowed = self._allowed_senses()
        self._subsets: dict[str, Features] = {}
        self._queries: dict[TrainingSet, Query] = {}

    @cached_property
    def without_a_model(self) -> Floats:
        """(m, S) the one sense that training has, if any, unless a phrase calls for another."""
        scores = np.where(self._models.frequencies > 0, 0.0, -np.inf)
        return restricted(scores[None].repeat(len(self._rows), axis=0), self.allowed)

    def scores(self, voter: Voter) -> Floats:
        """(m, S)"""
        scores = np.full(self.allowed.shape, -np.inf)
        scores[:, voter.trained_on.senses] = voter.model.score(self.query(voter)) if voter.model else 0
        return restricted(scores, self.allowed)

    def query(self, voter: Voter) -> Query:
        trained_on = voter.trained_on
        if voter.subset not in self._subsets:
            self._subsets[voter.subset] = self._features.only(in_subset(voter.subset))
        if trained_on not in self._queries:
            allowed = self.allowed[:, trained_on.senses]
            self._queries[trained_on] = Query(trained_on.training, self._subsets[voter.subset], allowed)
        return self._queries[trained_on]

    @cached_property
    def _features(self) -> Features:
        features = self._reading.features.take(self._rows)
        if self._reading is self._models.reading:
            return features
        return features.in_columns_of(self._models.reading.features)

    def _allowed_senses(self) -> Bools:
        """(m, S) the senses that the collocations leave."""
        labelled = self._models.labelled
        if self._models.config.collocations != "restrict":
            return labelled_senses(self.collocations, len(self._rows), len(labelled.senses))
        trained = [each.at(labelled.targets.rows) for each in self._models.collocations]
        return restricted_senses(trained, labelled.gold, self.collocations, len(self._rows))


def _found_in(targets: WordTargets, senses: tuple[str, ...]) -> list[Collocation]:
    return [each.at(targets.rows) for each in targets.reading.collocations(senses)]


def restricted(scores: Floats, allowed: Bools) -> Floats:
    """Log probabilities over the allowed senses."""
    kept = np.where(allowed, scores, -np.inf)
    none_left = ~np.isfinite(kept).any(axis=1, keepdims=True)
    if none_left.any():
        # A collocation can call for a sense that training never showed. Otherwise a barred answer beats no answer.
        called_for = allowed.sum(axis=1, keepdims=True) == 1
        kept = np.where(none_left, np.where(called_for, np.where(allowed, 0, -np.inf), scores), kept)
    total = np.logaddexp.reduce(kept, axis=1, keepdims=True)
    return np.asarray(kept - np.where(np.isfinite(total), total, 0))
