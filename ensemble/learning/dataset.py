"""What members learn from and what they are asked about: any number of words, each with any number of targets."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints
from corpora.text.context import Context
from ensemble.combiners.panel import normalised
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.config import Config
from ensemble.learning.mapping.parts import SHIPPED, GlossMapping
from ensemble.learning.mapping.shipped import shipped_parts
from ensemble.learning.reading import Cache, Reading, read_words
from ensemble.learning.word import Entry, Word, gold_matrix

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class WordTargets:
    """Some uses of one word. Nothing here leads to a label."""

    reading: Reading
    rows: Ints
    """(m,) which of the reading's contexts they are."""
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def entry(self) -> Entry:
        return self.reading.entry

    @property
    def contexts(self) -> list[Context]:
        return [self.reading.contexts[row] for row in self.rows.tolist()]

    def take(self, chosen: Ints | Bools | slice) -> "WordTargets":
        return WordTargets(self.reading, self.rows[chosen])

    def once(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Lets the members that are given these targets share what they work out from them."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept


Targets = Mapping[str, WordTargets]
"""By word."""


@dataclass(frozen=True, eq=False)
class LabelledWord:
    """n uses of one word, with the labels of those that have a fold."""

    targets: WordTargets
    senses: tuple[str, ...]
    """The candidates: the inventory's senses in its order, and then by name the others that these labels have."""
    gold: Bools
    """(n, S)"""
    folds: Ints
    """(n,)"""

    @property
    def entry(self) -> Entry:
        return self.targets.entry

    @cached_property
    def labels(self) -> Floats:
        """(n, S) each use's one count, shared equally among its gold senses."""
        return normalised(self.gold.astype(float))

    @cached_property
    def frequencies(self) -> Floats:
        """(S,)"""
        return np.asarray(self.labels.sum(axis=0))

    def take(self, chosen: Ints | Bools) -> "LabelledWord":
        """Only these uses, and so only the candidates that they and the inventory give."""
        gold = self.gold[chosen]
        known = np.asarray(gold.any(axis=0))
        known[: len(self.entry.inventory)] = True
        senses = tuple(sense for sense, is_known in zip(self.senses, known.tolist(), strict=True) if is_known)
        return LabelledWord(self.targets.take(chosen), senses, gold[:, known], self.folds[chosen])


@dataclass(frozen=True)
class Dataset:
    """Targets of any words, with their inventory and their labels."""

    words: Mapping[str, LabelledWord]
    mapping: GlossMapping = field(default_factory=GlossMapping)
    """What the labels of all the corpus's words taught, which may be more words than these."""

    @classmethod
    def of(cls, words: Collection[Word], config: Config, cache: Cache, mapping: GlossMapping | None = None) -> Self:
        """A word's targets are put in order of id, so that not even rounding depends on the order they came in.

        The mapping is by default the shipped one.
        """
        labelled = {}
        readings = read_words([(word.entry, word.contexts) for word in words], config, cache)
        for word, reading in zip(words, readings, strict=True):
            order = np.array(sorted(range(len(word.ids)), key=word.ids.__getitem__), int)
            senses = word.senses
            gold = gold_matrix(word.gold, senses)[order]
            folds = np.array(word.folds, int)[order]
            labelled[word.name] = LabelledWord(WordTargets(reading, order), senses, gold, folds)
        return cls(labelled, mapping or GlossMapping({SHIPPED: shipped_parts(config)}))

    def only(self, names: Iterable[str]) -> "Dataset":
        return Dataset({name: self.words[name] for name in names}, self.mapping)

    def training(self, names: Iterable[str], without: Collection[int] = ()) -> "Dataset":
        """The labelled uses of these words, less those in some folds."""
        chosen = {}
        for name in names:
            word = self.words[name]
            kept = word.folds != NO_FOLD
            for fold in without:
                kept &= word.folds != fold
            chosen[name] = word.take(kept)
        return Dataset(chosen, self.mapping.without(without))
