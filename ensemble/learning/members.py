"""The members of an ensemble, trained on some of a word's instances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.base import Classifier
from ensemble.classifiers.constants import constants_for
from ensemble.combiners.panel import choose, logarithm, normalised, one_hot
from ensemble.combiners.voting import TIE_BREAK
from ensemble.features.catalogue import FULL_SET
from ensemble.features.counts import Query, Training
from ensemble.features.extract import Features
from ensemble.learning.config import Config
from ensemble.learning.preparation import PreparedWord

BAGS = 5
BATCH = 512
"""Instances scored at once, which bounds the size of a query's tables."""


@dataclass
class Sample:
    """One training set, whose counts every member shares."""

    training: Training
    senses: Ints
    """The word's column for each of the training set's senses."""

    @classmethod
    def of(cls, features: Features, labels: Floats) -> "Sample":
        """From (n, S) labels over all the word's senses, of which only those that occur are kept."""
        counts = labels.sum(axis=0).round(6)
        senses = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return cls(Training(features, labels[:, senses]), senses)


@dataclass(frozen=True)
class Voter:
    """One fitted classifier. A member is one voter, or several under bagging or feature subsets."""

    subset: str
    sample: Sample
    model: Classifier | None
    """None where the sample has a single sense, and so nothing to learn."""


class Members:
    """Every member, trained on `rows`, and answering only with the senses that `allowed` (n, S) leaves."""

    def __init__(self, prepared: PreparedWord, config: Config, rows: Ints, allowed: Bools) -> None:
        self.prepared, self.config, self.rows, self.allowed = prepared, config, rows, allowed
        self._labels = normalised(prepared.gold[rows].astype(float))
        self.frequencies: Floats = self._labels.sum(axis=0)
        self._samples: dict[tuple[str, int | None], Sample] = {}
        self._voters: dict[str, list[list[Voter]]] = {}

    def scores(self, names: Sequence[str], rows: Ints) -> Floats:
        """(len(names), len(rows), S) log probabilities; all minus infinity where a member abstains."""
        scores = np.empty((len(names), len(rows), len(self.frequencies)), np.float32)
        for start in range(0, len(rows), BATCH):
            batch, queries = rows[start : start + BATCH], dict[int, Query]()
            for index, name in enumerate(names):
                scores[index, start : start + BATCH] = self._member_scores(name, batch, queries)
        return scores

    def voters(self, name: str) -> list[list[Voter]]:
        """The member's voters, by subset and then by bag."""
        if name not in self._voters:
            self._voters[name] = [list(self._fit(name, subset)) for subset in self._subsets]
        return self._voters[name]

    def query(self, voter: Voter, rows: Ints) -> Query:
        features = self.prepared.subset(voter.subset).take(rows)
        return Query(voter.sample.training, features, self.allowed[np.ix_(rows, voter.sample.senses)])

    def voter_scores(self, voter: Voter, rows: Ints, queries: dict[int, Query]) -> Floats:
        """(len(rows), S). `queries` lets the voters of one sample share their look-up of these rows."""
        scores = np.full((len(rows), len(self.frequencies)), -np.inf)
        if voter.model and id(voter.sample) not in queries:
            queries[id(voter.sample)] = self.query(voter, rows)
        scores[:, voter.sample.senses] = voter.model.score(queries[id(voter.sample)]) if voter.model else 0
        return _restricted(scores, self.allowed[rows])

    @cached_property
    def _subsets(self) -> list[str]:
        """Those that have features in training. A language without case, say, has no voter for it."""
        subsets = self.config.subsets
        return [name for name in subsets if self._sample(name, None).training.features.matrix.nnz] or [subsets[0]]

    def _member_scores(self, name: str, rows: Ints, queries: dict[int, Query]) -> Floats:
        if not len(self.rows):
            return _restricted(np.full((len(rows), len(self.frequencies)), -np.inf), self.allowed[rows])
        by_subset = [
            self._vote([self.voter_scores(voter, rows, queries) for voter in bags], np.ones(len(bags)))
            for bags in self.voters(name)
        ]
        return self._vote(by_subset, 1 + TIE_BREAK * self.config.tie_break * (np.array(self._subsets) == FULL_SET))

    def _vote(self, scores: list[Floats], weights: Floats) -> Floats:
        if len(scores) == 1:
            return scores[0]
        votes = one_hot(choose(np.exp(scores), self.frequencies), len(self.frequencies))
        return logarithm(normalised(np.einsum("k,kms->ms", weights, votes)))

    def _fit(self, name: str, subset: str) -> Iterator[Voter]:
        kind, word = CLASSIFIERS[name], self.prepared.word
        for bag in range(BAGS) if self.config.bagging and kind.bagged else [None]:
            sample = self._sample(subset, bag)
            model = kind(constants_for(name, word.language, word.pos))
            yield Voter(subset, sample, model.fit(sample.training) if len(sample.senses) > 1 else None)

    def _sample(self, subset: str, bag: int | None) -> Sample:
        if (subset, bag) not in self._samples:
            copies = np.ones(len(self.rows), int)
            if bag is not None:
                draws = np.random.default_rng([self.config.seed, bag]).integers(len(copies), size=len(copies))
                copies = np.bincount(draws, minlength=len(copies))
            drawn = np.flatnonzero(copies)
            features = self.prepared.subset(subset).take(self.rows[drawn])
            self._samples[subset, bag] = Sample.of(features, self._labels[drawn] * copies[drawn, None])
        return self._samples[subset, bag]


def _restricted(scores: Floats, allowed: Bools) -> Floats:
    """Log probabilities over the allowed senses."""
    kept = np.where(allowed, scores, -np.inf)
    none_left = ~np.isfinite(kept).any(axis=1, keepdims=True)
    # A collocation can call for a sense that training never showed. Otherwise a barred answer beats no answer.
    called_for = allowed.sum(axis=1, keepdims=True) == 1
    kept = np.where(none_left, np.where(allowed & called_for, 0, np.where(called_for, -np.inf, scores)), kept)
    total = np.logaddexp.reduce(kept, axis=1, keepdims=True)
    return np.asarray(kept - np.where(np.isfinite(total), total, 0))
