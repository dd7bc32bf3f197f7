"""What the learner is told about one word: its entry in the inventory, and its instances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from corpora.text.arrays import Bools
from corpora.text.context import Context

Glosses = Mapping[str, tuple[str, tuple[str, ...]]]
"""By sense, its definition and examples."""
Relatives = Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]]
"""By sense, its synonyms and the words for its hypernyms."""


@dataclass(frozen=True)
class Entry:
    """What is known of a word without reading any label."""

    name: str
    lemma: str
    pos: str
    """n, v, a or r; empty when the file doesn't say."""
    language: str
    """An ISO 639 code; `und` if unknown."""
    inventory: tuple[str, ...] = ()
    """The senses that the inventory lists, in its own order."""
    glosses: Glosses = field(default_factory=dict)
    relatives: Relatives = field(default_factory=dict)


@dataclass(frozen=True)
class Word:
    """A word's instances, as columns of equal length."""

    entry: Entry
    ids: tuple[str, ...]
    """Each is `split:name`. They are unique within the word and stable between runs: folds are drawn from them."""
    contexts: tuple[Context, ...]
    gold: tuple[tuple[str, ...], ...]
    """The senses of each training instance. Empty for every other instance, so no test key reaches the learner."""
    folds: tuple[int, ...] = ()
    """The fold of each instance that has gold, and NO_FOLD for the rest. `splitting.with_folds` draws them."""

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def senses(self) -> tuple[str, ...]:
        """The inventory's, and then by name those that only the labels have."""
        unlisted = set().union(*self.gold).difference(self.entry.inventory)
        return (*self.entry.inventory, *sorted(unlisted))


def gold_matrix(gold: Sequence[tuple[str, ...]], senses: Sequence[str]) -> Bools:
    """(instances, senses) true for each gold sense that is among `senses`."""
    columns = {sense: column for column, sense in enumerate(senses)}
    matrix = np.zeros((len(gold), len(senses)), bool)
    for row, right in enumerate(gold):
        for sense in right:
            if sense in columns:
                matrix[row, columns[sense]] = True
    return matrix
