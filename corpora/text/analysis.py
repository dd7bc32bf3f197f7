"""The analysed contexts of one word, as columns of integers that feature extraction can index all at once."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np

from corpora.text.arrays import Ints, pack, unpack
from corpora.text.context import Context, Span
from corpora.text.relations import RELATIONS, Relations

LAYERS = ("word", "lemma", "prefix", "suffix", "tag", "case")
PREFIX_LENGTH = 5
"""A word's first letters join its derivations, and the inflections that a stemmer misses."""
SUFFIX_LENGTH = 3
"""Its last letters stand for its inflection."""
NO_TOKEN = -1


@dataclass(frozen=True, slots=True)
class Passage:
    """One analysed context."""

    context: Context
    spans: list[Span]
    target: int
    layers: dict[str, list[str]]
    """A string for each token, in those of `LAYERS` that the analyser has."""
    classes: str
    relations: Relations | None
    """None where the analyser can't look for relations."""


@dataclass(frozen=True)
class Analysis:
    """T tokens of n contexts, end to end. Strings are indexes into `symbols`, where 0 is the empty string."""

    symbols: list[str]
    layers: Ints
    """(len(LAYERS), T); 0 where a layer is missing."""
    classes: Ints
    """(T,) the code of each token's class letter."""
    spans: Ints
    """(T, 2) offsets into the token's own context."""
    bounds: Ints
    """(n + 1,) where each context's tokens start."""
    targets: Ints
    """(n,) tokens."""
    shapes: Ints
    """(n,) the symbol for the target's capitalisation."""
    relations: Ints
    """(n, len(RELATIONS)) tokens, or NO_TOKEN."""
    parsed: Ints
    """(n,) 1 where relations were looked for."""
    satellites: Ints
    """Tokens."""
    topics: Ints
    """(any, 2) pairs of context and symbol."""

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def rows(self) -> Ints:
        """(T,) the context of each token."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    @cached_property
    def offsets(self) -> Ints:
        """(T,) each token's signed distance from its target."""
        return np.arange(len(self.rows)) - self.targets[self.rows]

    def around_target(self, offsets: Iterable[int]) -> Ints:
        """(n, len(offsets)) tokens, NO_TOKEN past the ends of the context."""
        tokens = self.targets[:, None] + np.array(list(offsets))
        return np.where((tokens >= self.bounds[:-1, None]) & (tokens < self.bounds[1:, None]), tokens, NO_TOKEN)

    def read(self, layer: str, tokens: Ints) -> Ints:
        """The symbols of these tokens; the empty string for NO_TOKEN."""
        return np.where(tokens == NO_TOKEN, 0, self.layers[LAYERS.index(layer)][tokens])

    def with_short_tags(self, letters: int) -> Self:
        """The same analysis with each tag cut to its first letters."""
        row = LAYERS.index("tag")
        tags, inverse = np.unique(self.layers[row], return_inverse=True)
        layers = self.layers.copy()
        layers[row] = np.where(self.layers[row] == 0, 0, len(self.symbols) + inverse)
        return replace(self, symbols=self.symbols + [self.symbols[tag][:letters] for tag in tags], layers=layers)

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> Self:
        """Takes one passage at a time, so that a large word's tokens are never all Python objects at once."""
        symbols: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        layers = {layer: array("i") for layer in LAYERS}
        names = ("spans", "targets", "shapes", "relations", "parsed", "satellites", "topics")
        columns = {name: array("i") for name in names}
        classes, bounds = bytearray(), [0]
        for row, passage in enumerate(passages):
            first, size, found = bounds[-1], len(passage.spans), passage.relations or {}
            given = {
                **passage.layers,
                "prefix": [word[:PREFIX_LENGTH] for word in passage.layers["word"]],
                "suffix": [word[-SUFFIX_LENGTH:] for word in passage.layers["word"]],
            }
            for layer, column in layers.items():
                column.extend(map(symbols.__getitem__, given.get(layer) or [""] * size))
            classes += passage.classes.encode()
            bounds.append(first + size)
            columns["spans"].extend(chain.from_iterable(passage.spans))
            columns["targets"].append(first + passage.target)
            columns["shapes"].append(symbols[_shape(passage)])
            columns["relations"].extend(first + found[name] if name in found else NO_TOKEN for name in RELATIONS)
            columns["parsed"].append(passage.relations is not None)
            columns["satellites"].extend(first + token for token in _satellites(passage))
            columns["topics"].extend(chain.from_iterable((row, symbols[topic]) for topic in passage.context.topics))
        widths = {"spans": (-1, 2), "relations": (-1, len(RELATIONS)), "topics": (-1, 2)}
        return cls(
            symbols=list(symbols),
            layers=np.array(list(layers.values()), np.int32),
            classes=np.frombuffer(bytes(classes), np.uint8),
            bounds=np.array(bounds),
            **{name: np.array(column, np.int32).reshape(widths.get(name, -1)) for name, column in columns.items()},
        )

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "symbols"}
        return pack({"symbols": self.symbols}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, arrays = unpack(data)
        return cls(header["symbols"], **arrays)


def _shape(passage: Passage) -> str:
    start, end = passage.spans[passage.target]
    form = passage.context.text[start:end]
    if not form[:1].isupper():
        return "lower case"
    if len(form) > 1 and form.isupper():
        return "capitals"
    return "opens a sentence" if passage.target == 0 or passage.classes[passage.target - 1] == "." else "capitalised"


def _satellites(passage: Passage) -> list[int]:
    return [
        token
        for start, end in passage.context.satellites
        for token, span in enumerate(passage.spans)
        if start <= span[0] < end
    ]
