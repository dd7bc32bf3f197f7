"""What the learner is told about one word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from corpora.text.arrays import Bools
from corpora.text.context import Context


@dataclass(frozen=True)
class Word:
    name: str
    lemma: str
    pos: str
    """n, v, a or r; empty when the file doesn't say."""
    language: str
    """An ISO 639 code; `und` if unknown."""
    ids: tuple[str, ...]
    """Unique within the word and stable between runs: the folds are drawn from them."""
    contexts: tuple[Context, ...]
    gold: tuple[tuple[str, ...], ...]
    """The senses of each training instance. Empty for every other instance, so no test key reaches the learner."""
    inventory: tuple[str, ...] = ()
    """Senses known from an inventory file."""
    glosses: Mapping[str, tuple[str, tuple[str, ...]]] = field(default_factory=dict)
    """By sense, in the order of the inventory, its definition and examples."""

    @property
    def senses(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.inventory).union(self.glosses, *self.gold)))


def gold_matrix(gold: Sequence[tuple[str, ...]], senses: Sequence[str]) -> Bools:
    """(instances, senses) true for each gold sense that is among `senses`."""
    columns = {sense: column for column, sense in enumerate(senses)}
    matrix = np.zeros((len(gold), len(senses)), bool)
    for row, right in enumerate(gold):
        matrix[row, [columns[sense] for sense in right if sense in columns]] = True
    return matrix
