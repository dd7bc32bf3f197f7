"""The contract of a classifier."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from corpora.text.arrays import Floats, Ints
from ensemble.features.catalogue import TEMPLATES
from ensemble.features.counts import Query, Training
from ensemble.features.sparse import with_values

STRONGEST_CLUES = 6
STRONGEST_PRECEDENTS = 3

Learnt = dict[str, NDArray[Any]]


class Clue(NamedTuple):
    """A feature that bore on an answer."""

    column: int
    weight: float
    rule: bool = False
    """It decided alone, rather than adding to a score."""


class Precedent(NamedTuple):
    """A training instance, or a gloss, that is like the instance being answered."""

    row: int
    weight: float
    is_gloss: bool = False


class Classifier(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    position: ClassVar[int] = 100
    """Its place in lists."""
    bagged: ClassVar[bool] = False
    """Whether the bagging option applies to it."""
    needs_vectors: ClassVar[bool] = False
    """It reads contextual vectors, so the run must have an encoder. Feature subsets don't apply to it."""
    reads_features: ClassVar[bool] = True
    """It reads the sparse features. A run in which none does never analyses its text."""
    reads_glosses: ClassVar[bool] = False
    """Its training set has the glosses, and with them senses of no instance. It may have no instance at all."""
    defaults: ClassVar[Mapping[str, float]] = {}
    """Its constants, where a language has no estimates of its own."""

    def __init__(self, constants: Mapping[str, float] | None = None) -> None:
        """`constants` overrides `defaults`, and gives the weight of each feature type, which is otherwise 1."""
        self.constants = {**self.defaults, **(constants or {})}

    def fit(self, training: Training) -> Self:
        """Learn from at least two senses."""
        self.training = training
        return self

    def learnt(self) -> Learnt:
        """What `fit` had to search for, so that a run can keep it. Nothing, if `fit` only adds up counts."""
        return {}

    def restore(self, training: Training, learnt: Learnt) -> Self:
        """Become the model that gave `learnt`, which was fitted on the same instances."""
        return self.fit(training)

    @abstractmethod
    def score(self, query: Query) -> Floats:
        """(m, S) the log of each sense's probability, up to a constant in each row."""

    @abstractmethod
    def explain(self, query: Query, sense: int) -> list[Clue]:
        """Why the query's one instance would have this sense, strongest first."""

    def precedents(self, query: Query, sense: int) -> list[Precedent]:
        """The uses of this sense that the query's one instance resembles, if the classifier goes by that."""
        return []

    @cached_property
    def type_weights(self) -> Floats:
        """The weight of each template."""
        return _type_weights(tuple(self.constants.items()))

    def for_size(self, constant: str) -> float:
        """A constant that is given for 100 training instances, and rises with their number to the power `growth`."""
        return float(self.constants[constant] * (self.training.size / 100) ** self.constants["growth"])

    def weigh(self, matrix: scipy.sparse.csr_array, templates: Ints) -> scipy.sparse.csr_array:
        """Each cell becomes its type's weight over its distance to the power `decay`."""
        weights = self.type_weights.take(templates).take(matrix.indices)
        return with_values(matrix, weights * matrix.data ** self.constants.get("decay", 0.0))


class AdditiveClassifier(Classifier):
    """A classifier whose score for a sense is a sum over the instance's features."""

    @abstractmethod
    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        """The (m, K) weight of each feature in each instance, and the (K, S) say of each feature for each sense."""

    def sums(self, query: Query) -> Floats:
        weights, says = self.terms(query)
        sums: Floats = weights @ says
        return sums

    def explain(self, query: Query, sense: int) -> list[Clue]:
        """The features that most widen the sense's lead over its nearest rival."""
        scores = np.where(query.allowed[0], self.score(query)[0], -np.inf)
        rival = np.where(np.arange(len(scores)) == sense, -np.inf, scores).argmax()
        weights, says = self.terms(query)
        leads = weights.toarray()[0] * (says[:, sense] - says[:, rival])
        strongest = np.argsort(-leads, kind="stable")[:STRONGEST_CLUES]
        return [Clue(int(query.columns[k]), float(leads[k])) for k in strongest if leads[k] > 0]


class VectorClassifier(Classifier):
    """A classifier of contextual vectors, whose evidence is precedents rather than features."""

    needs_vectors = True
    reads_features = False

    def explain(self, query: Query, sense: int) -> list[Clue]:
        return []


@lru_cache(256)
def _type_weights(constants: tuple[tuple[str, float], ...]) -> Floats:
    by_type = dict(constants)
    weights = np.array([by_type.get(template.feature_type, 1.0) for template in TEMPLATES])
    weights.flags.writeable = False  # every model with these constants shares them
    return weights


def strongest_precedents(weights: Floats) -> list[Precedent]:
    strongest = np.argsort(-weights, kind="stable")[:STRONGEST_PRECEDENTS]
    return [Precedent(int(row), float(weights[row])) for row in strongest if weights[row] > 0]


def towards_prior(counts: Floats, prior: Floats, strength: Floats | float) -> Floats:
    """The m-estimate of P(s|f) from (K, S) counts: (c(f, s) + m P(s)) / (c(f) + m)."""
    smoothed: Floats = counts + np.reshape(strength, (-1, 1)) * prior
    smoothed /= smoothed.sum(axis=1, keepdims=True)
    return smoothed


def on_top(scores: Floats, answers: Ints) -> Floats:
    """The (m, S) scores, with each row's answer raised just above the other senses where it isn't already."""
    is_answer = np.arange(scores.shape[1]) == answers[:, None]
    runner_up = np.where(is_answer, -np.inf, scores).max(axis=1, keepdims=True)
    return np.where(is_answer, np.maximum(scores, runner_up + 0.01), scores)
