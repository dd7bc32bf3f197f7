"""The members of an ensemble, trained on some of a word's instances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.base import Classifier
from ensemble.classifiers.constants import constants_for
from ensemble.combiners.panel import choose, logarithm, normalised, one_hot
from ensemble.combiners.voting import TIE_BREAK
from ensemble.features.catalogue import FULL_SET, in_subset
from ensemble.features.counts import Query, Training
from ensemble.features.extract import Features
from ensemble.features.space import Glosses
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
    def of(cls, features: Features, labels: Floats, glosses: Glosses | None = None) -> "Sample":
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
    sample: Sample
    model: Classifier | None
    """None where the sample has a single sense, and so nothing to learn."""


@dataclass(frozen=True)
class Asked:
    """m instances to answer, with features in the word's columns. The voters of one sample share their look-up."""

    features: Features
    allowed: Bools
    """(m, S) the senses that each may have."""
    _subsets: dict[str, Features] = field(default_factory=dict, init=False)
    _queries: dict[int, Query] = field(default_factory=dict, init=False)

    def take(self, rows: Ints) -> "Asked":
        return Asked(self.features.take(rows), self.allowed[rows])

    def query(self, voter: Voter) -> Query:
        sample = voter.sample
        if voter.subset not in self._subsets:
            self._subsets[voter.subset] = self.features.only(in_subset(voter.subset))
        if id(sample) not in self._queries:
            features = self._subsets[voter.subset]
            self._queries[id(sample)] = Query(sample.training, features, self.allowed[:, sample.senses])
        return self._queries[id(sample)]

    def scores(self, voter: Voter) -> Floats:
        """(m, S)"""
        scores = np.full(self.allowed.shape, -np.inf)
        scores[:, voter.sample.senses] = voter.model.score(self.query(voter)) if voter.model else 0
        return _restricted(scores, self.allowed)


class Members:
    """Every member, trained on `rows`, and answering only with the senses that `allowed` (n, S) leaves."""

    def __init__(self, prepared: PreparedWord, config: Config, rows: Ints, allowed: Bools) -> None:
        self.prepared, self.config, self.rows, self.allowed = prepared, config, rows, allowed
        self.instances = Asked(prepared.features, allowed)
        self._labels = normalised(prepared.gold[rows].astype(float))
        self.frequencies: Floats = self._labels.sum(axis=0)
        self._samples: dict[tuple[str, int | None, bool], Sample] = {}
        self._voters: dict[str, list[list[Voter]]] = {}

    def scores(self, names: Sequence[str], rows: Ints) -> Floats:
        """(len(names), len(rows), S) log probabilities; all minus infinity where a member abstains."""
        return self.answer(names, self.instances, rows)

    def answer(self, names: Sequence[str], asked: Asked, rows: Ints | None = None) -> Floats:
        """As `scores`, for any instances."""
        rows = np.arange(len(asked.allowed)) if rows is None else rows
        scores = np.empty((len(names), len(rows), len(self.frequencies)), np.float32)
        for start in range(0, len(rows), BATCH):
            batch = asked.take(rows[start : start + BATCH])
            for index, name in enumerate(names):
                scores[index, start : start + BATCH] = self._member_scores(name, batch)
        return scores

    def voters(self, name: str) -> list[list[Voter]]:
        """The member's voters, by subset and then by bag. It has none if it has nothing to learn from."""
        if name not in self._voters:
            kind = CLASSIFIERS[name]
            glossed = kind.reads_glosses and self.prepared.glosses is not None
            subsets = [] if not len(self.rows) and not glossed else [FULL_SET] if kind.needs_vectors else self._subsets
            self._voters[name] = [list(self._fit(name, subset, glossed)) for subset in subsets]
        return self._voters[name]

    @cached_property
    def _subsets(self) -> list[str]:
        """Those that have features in training. A language without case, say, has no voter for it."""
        subsets = self.config.subsets
        return [name for name in subsets if self._sample(name).training.features.matrix.nnz] or [subsets[0]]

    def _member_scores(self, name: str, asked: Asked) -> Floats:
        if not (voters := self.voters(name)):
            return _restricted(np.full(asked.allowed.shape, -np.inf), asked.allowed)
        by_subset = [self._vote(list(map(asked.scores, bags)), np.ones(len(bags))) for bags in voters]
        favoured = np.array([bags[0].subset == FULL_SET for bags in voters])
        return self._vote(by_subset, 1 + TIE_BREAK * self.config.tie_break * favoured)

    def _vote(self, scores: list[Floats], weights: Floats) -> Floats:
        if len(scores) == 1:
            return scores[0]
        votes = one_hot(choose(np.exp(scores), self.frequencies), len(self.frequencies))
        return logarithm(normalised(np.einsum("k,kms->ms", weights, votes)))

    def _fit(self, name: str, subset: str, glossed: bool) -> Iterator[Voter]:
        kind, word = CLASSIFIERS[name], self.prepared.word
        for bag in range(BAGS) if self.config.bagging and kind.bagged else [None]:
            sample = self._sample(subset, bag, glossed)
            model = kind(constants_for(name, word.language, word.pos))
            yield Voter(subset, sample, model.fit(sample.training) if len(sample.senses) > 1 else None)

    def _sample(self, subset: str, bag: int | None = None, glossed: bool = False) -> Sample:
        if (subset, bag, glossed) not in self._samples:
            copies = np.ones(len(self.rows), int)
            if bag is not None:
                draws = np.random.default_rng([self.config.seed, bag]).integers(len(copies), size=len(copies))
                copies = np.bincount(draws, minlength=len(copies))
            drawn = np.flatnonzero(copies)
            features = self.prepared.subset(subset).take(self.rows[drawn])
            labels, glosses = self._labels[drawn] * copies[drawn, None], self.prepared.glosses if glossed else None
            self._samples[subset, bag, glossed] = Sample.of(features, labels, glosses)
        return self._samples[subset, bag, glossed]


def _restricted(scores: Floats, allowed: Bools) -> Floats:
    """Log probabilities over the allowed senses."""
    kept = np.where(allowed, scores, -np.inf)
    none_left = ~np.isfinite(kept).any(axis=1, keepdims=True)
    # A collocation can call for a sense that training never showed. Otherwise a barred answer beats no answer.
    called_for = allowed.sum(axis=1, keepdims=True) == 1
    kept = np.where(none_left, np.where(allowed & called_for, 0, np.where(called_for, -np.inf, scores)), kept)
    total = np.logaddexp.reduce(kept, axis=1, keepdims=True)
    return np.asarray(kept - np.where(np.isfinite(total), total, 0))
