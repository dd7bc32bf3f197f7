"""The shapes that a feature can have. A template finds all its occurrences in a word's contexts at once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from corpora.text.analysis import NO_TOKEN, Analysis
from corpora.text.arrays import Bools, Floats, Ints
from corpora.text.relations import RELATIONS
from corpora.text.word_classes import CONTENT

GRAM_LAYERS = tuple(f"gram {place}" for place in range(8))
"""A word's first character n-gram, its second, and so on."""


class Occurrences(NamedTuple):
    rows: Ints
    """(m,) the context of each occurrence."""
    tokens: Ints
    """(m, k) the tokens that it covers."""
    symbols: Ints
    """(m, k) what it reads there. With the template, this is the feature's identity."""
    closeness: Floats | float = 1.0
    """(m,) one over the distance from the target, for features that are weighted by it."""


@dataclass(frozen=True)
class Template(ABC):
    feature_type: str
    """Features of one type share a weight."""
    layer: str

    feature_class: ClassVar[str]
    """The grouping of Florian and Yarowsky's Table 2."""

    @property
    @abstractmethod
    def label(self) -> str:
        """Readable, and different for each template."""

    @abstractmethod
    def find(self, analysis: Analysis) -> Occurrences: ...

    def _at(self, analysis: Analysis, tokens: Ints) -> Occurrences:
        """The occurrences at (m, k) tokens, less those that reach no token or read nothing."""
        tokens = tokens[(tokens != NO_TOKEN).all(axis=1)]
        symbols = analysis.read(self.layer, tokens)
        kept = symbols.any(axis=1)
        return Occurrences(analysis.rows[tokens[kept, 0]], tokens[kept], symbols[kept])


@dataclass(frozen=True)
class Bag(Template):
    """Any token of these classes within `reach` of the target, wherever it stands."""

    reach: int
    classes: str = CONTENT
    by_distance: bool = False
    side: int = 0
    feature_class = "bag"

    @property
    def label(self) -> str:
        where = {-1: " to the left", 0: "", 1: " to the right"}[self.side]
        return f"{self.layer} in the context" if self.by_distance else f"{self.layer} within {self.reach}{where}"

    def find(self, analysis: Analysis) -> Occurrences:
        distances = analysis.offsets * self.side if self.side else np.abs(analysis.offsets)
        near = (distances > 0) & (distances <= self.reach) & _is_of_class(analysis.classes, self.classes)
        found = self._at(analysis, np.flatnonzero(near)[:, None])
        return found._replace(closeness=1 / distances[found.tokens[:, 0]]) if self.by_distance else found


@dataclass(frozen=True)
class Characters(Template):
    """What another template finds, in each of the layers of character n-grams, where the analysis has them."""

    inner: "Bag | Ngram"
    feature_class = "bag"

    @property
    def label(self) -> str:
        return self.inner.label

    def find(self, analysis: Analysis) -> Occurrences:
        if GRAM_LAYERS[0] not in analysis.layers:
            return self._at(analysis, np.empty((0, 1), int))
        rows, tokens, _, closeness = replace(self.inner, layer="word").find(analysis)
        symbols = np.stack([analysis.read(layer, tokens) for layer in GRAM_LAYERS])
        found = symbols[:, :, 0] > 0
        words = np.nonzero(found)[1]
        return Occurrences(rows[words], tokens[words], symbols[found], np.broadcast_to(closeness, len(rows))[words])


@dataclass(frozen=True)
class Sentence(Template):
    """Any content word of the target's own sentence."""

    feature_class = "bag"

    @property
    def label(self) -> str:
        return f"{self.layer} in the sentence"

    def find(self, analysis: Analysis) -> Occurrences:
        sentences = np.cumsum(analysis.classes == ord("."))
        own = (sentences == sentences[analysis.targets][analysis.rows]) & (analysis.offsets != 0)
        return self._at(analysis, np.flatnonzero(own & _is_of_class(analysis.classes, CONTENT))[:, None])


@dataclass(frozen=True)
class Ngram(Template):
    """The tokens at fixed offsets from the target. Past either end of the context they read as empty."""

    offsets: tuple[int, ...]
    feature_class = "local"

    @property
    def label(self) -> str:
        if self.offsets == (0,):
            return f"target's {self.layer}"
        return f"{self.layer} at {', '.join(f'{offset:+}' if offset else '0' for offset in self.offsets)}"

    def find(self, analysis: Analysis) -> Occurrences:
        rows = np.flatnonzero(analysis.read(self.layer, analysis.targets))
        tokens = analysis.around_target(self.offsets)[rows]
        return Occurrences(rows, tokens, analysis.read(self.layer, tokens))


@dataclass(frozen=True)
class Nearest(Template):
    """The first content word on one side of the target."""

    side: int
    feature_class = "local"
    REACH: ClassVar[int] = 6

    @property
    def label(self) -> str:
        return f"{self.layer} of the next content word to the {'left' if self.side < 0 else 'right'}"

    def find(self, analysis: Analysis) -> Occurrences:
        window = analysis.around_target(self.side * distance for distance in range(1, self.REACH + 1))
        content = (window != NO_TOKEN) & _is_of_class(analysis.classes[window], CONTENT)
        rows = np.flatnonzero(content.any(axis=1))
        return self._at(analysis, window[rows, content[rows].argmax(axis=1), None])


@dataclass(frozen=True)
class Capitalisation(Template):
    feature_class = "local"

    @property
    def label(self) -> str:
        return "target's capitalisation"

    def find(self, analysis: Analysis) -> Occurrences:
        return Occurrences(np.arange(len(analysis)), analysis.targets[:, None], analysis.shapes[:, None])


@dataclass(frozen=True)
class Relation(Template):
    """The words at the other end of one or more syntactic relations."""

    relations: tuple[str, ...]
    feature_class = "syntactic"

    @property
    def label(self) -> str:
        return f"{' and '.join(self.relations)} ({self.layer})"

    def find(self, analysis: Analysis) -> Occurrences:
        return self._at(analysis, analysis.relations[:, [RELATIONS.index(name) for name in self.relations]])


@dataclass(frozen=True)
class Frame(Template):
    """The tags of several relations together, where a missing relation counts too: transitive or not, say."""

    relations: tuple[str, ...]
    feature_class = "syntactic"

    @property
    def label(self) -> str:
        return f"frame of {', '.join(self.relations)} ({self.layer})"

    def find(self, analysis: Analysis) -> Occurrences:
        rows = np.flatnonzero(analysis.parsed)
        tokens = analysis.relations[rows][:, [RELATIONS.index(name) for name in self.relations]]
        return Occurrences(rows, tokens, analysis.read(self.layer, tokens))


@dataclass(frozen=True)
class Satellite(Template):
    """A word that the file marks as part of a phrasal target."""

    feature_class = "syntactic"

    @property
    def label(self) -> str:
        return "satellite"

    def find(self, analysis: Analysis) -> Occurrences:
        return self._at(analysis, analysis.satellites[:, None])


@dataclass(frozen=True)
class Topic(Template):
    feature_class = "topic"

    @property
    def label(self) -> str:
        return "document's topic"

    def find(self, analysis: Analysis) -> Occurrences:
        rows, symbols = analysis.topics.T
        return Occurrences(rows, np.full((len(rows), 1), NO_TOKEN), symbols[:, None])


def _is_of_class(codes: Ints, classes: str) -> Bools:
    table = np.zeros(256, bool)
    table[list(classes.encode())] = True
    return table.take(codes)
