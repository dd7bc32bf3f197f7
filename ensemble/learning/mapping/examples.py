"""What a fold's part of the mapping is learnt from: a few of each word's labelled uses, with its senses."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpora.text.arrays import Floats, nested, pack_flat, unpack_flat
from ensemble.combiners.panel import normalised
from ensemble.evaluation.folds import FOLDS
from ensemble.learning.dataset import LabelledWord
from ensemble.learning.mapping.points import SensePoints
from ensemble.learning.word import Entry

MOST_USES = 20
"""Of one word in one fold. The mapping is for all words, and the commonest have models of their own."""


class Example(NamedTuple):
    """n uses of a word with S senses, by one encoder."""

    uses: Floats
    senses: Floats
    labels: Floats
    """(n, S) each row adds up to 1."""


Examples = dict[tuple[int, int], list[Example]]
"""By fold and the place of the encoder."""


def defined_senses(entry: Entry) -> list[str]:
    """Those of the inventory that have a gloss. A sense known only from labels would tell of other folds' labels."""
    return [sense for sense in entry.inventory if sense in entry.glosses]


def collect(words: Iterable[LabelledWord]) -> Examples:
    found: Examples = {}
    for word in words:
        for key, example in _examples_of(word):
            found.setdefault(key, []).append(example)
    return found


def _examples_of(word: LabelledWord) -> Iterator[tuple[tuple[int, int], Example]]:
    senses = defined_senses(word.entry)
    gold = word.gold[:, [word.senses.index(sense) for sense in senses]]
    reading = word.targets.reading
    if len(senses) < 2 or not gold.any() or not (glosses := reading.glosses(senses)):
        return
    for place, vectors in enumerate(reading.vectors):
        space = SensePoints.of(glosses.vectors[place], glosses.senses)
        for fold in range(FOLDS):
            rows = np.flatnonzero((word.folds == fold) & gold.any(axis=1))
            if len(rows):
                rows = rows[:: -(-len(rows) // MOST_USES)]
                uses = space.uses(vectors[word.targets.rows[rows]])
                labels = normalised(gold[rows].astype(float))
                yield (fold, place), Example(*(each.astype(np.float16) for each in (uses, space.points, labels)))


def to_bytes(examples: Sequence[Example]) -> bytes:
    arrays: dict[str, Floats] = {}
    for number, example in enumerate(examples):
        arrays |= nested(str(number), example._asdict())
    return pack_flat({"size": len(examples)}, arrays)


def from_bytes(data: bytes) -> list[Example]:
    header, arrays = unpack_flat(data)
    return [Example(*(arrays[f"{number}/{name}"] for name in Example._fields)) for number in range(header["size"])]
