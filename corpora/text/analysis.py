"""The analysed contexts of one word, as columns of integers that feature extraction can index all at once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np

from corpora.text.arrays import Ints, pack, unpack
from corpora.text.context import Context
from corpora.text.relations import RELATIONS, Relations
from corpora.text.tokens import Tokens

LAYERS = ("word", "lemma", "tag", "case")
NO_TOKEN = -1


@dataclass(frozen=True, slots=True)
class AnalysedContext:
    """One context as tokens, with what is known of each and of its target."""

    context: Context
    tokens: Tokens
    layers: dict[str, list[str]]
    """A string for each token, in those of `LAYERS` that the analyser has."""
    classes: str
    relations: Relations | None
    """None where the analyser can't look for relations."""


@dataclass(frozen=True)
class Analysis:
    """T tokens of n contexts, end to end. Strings are indexes into `symbols`, where 0 is the empty string."""

    symbols: list[str]
    layers: dict[str, Ints]
    """(T,) for each layer; 0 where the analyser lacks it."""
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
        return np.where(tokens == NO_TOKEN, 0, self.layers[layer][tokens])

    def with_layer(self, layer: str, source: str, change: Callable[[str], str]) -> Self:
        """The same analysis with one layer made from another, such as each tag cut to its first letter."""
        originals = self.layers[source]
        used = np.flatnonzero(np.bincount(originals))
        symbols = _symbol_table(self.symbols)
        changed = np.zeros(len(self.symbols), np.int32)
        changed[used] = [symbols[change(self.symbols[symbol])] for symbol in used.tolist()]
        return replace(self, symbols=list(symbols), layers={**self.layers, layer: changed[originals]})

    @classmethod
    def of(cls, contexts: Iterable[AnalysedContext]) -> Self:
        """Takes one context at a time, so that a large word's tokens are never all Python objects at once."""
        symbols = _symbol_table([""])
        layers = {layer: array("i") for layer in LAYERS}
        names = ("spans", "targets", "shapes", "relations", "parsed", "satellites", "topics")
        columns = {name: array("i") for name in names}
        classes, bounds = bytearray(), [0]
        for row, analysed in enumerate(contexts):
            first, size, found = bounds[-1], len(analysed.tokens.forms), analysed.relations or {}
            for layer, column in layers.items():
                column.fromlist(list(map(symbols.__getitem__, analysed.layers.get(layer) or [""] * size)))
            classes += analysed.classes.encode()
            bounds.append(first + size)
            columns["spans"].fromlist(analysed.tokens.edges)
            columns["targets"].append(first + analysed.tokens.target)
            columns["shapes"].append(symbols[_shape(analysed)])
            columns["relations"].extend(first + found[name] if name in found else NO_TOKEN for name in RELATIONS)
            columns["parsed"].append(analysed.relations is not None)
            columns["satellites"].extend(first + token for token in _satellites(analysed))
            columns["topics"].extend(chain.from_iterable((row, symbols[topic]) for topic in analysed.context.topics))
        widths = {"spans": (-1, 2), "relations": (-1, len(RELATIONS)), "topics": (-1, 2)}
        return cls(
            symbols=list(symbols),
            layers={layer: np.array(column, np.int32) for layer, column in layers.items()},
            classes=np.frombuffer(bytes(classes), np.uint8),
            bounds=np.array(bounds),
            **{name: np.array(column, np.int32).reshape(widths.get(name, -1)) for name, column in columns.items()},
        )

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__ if name not in ("symbols", "layers")}
        for name, column in [*self.layers.items(), ("spans", self.spans)]:
            arrays[name] = column.astype(np.min_scalar_type(column.max(initial=0)))
        return pack({"symbols": self.symbols, "layers": list(self.layers)}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, arrays = unpack(data)
        layers: dict[str, Ints] = {layer: arrays.pop(layer).astype(np.int32) for layer in header["layers"]}
        return cls(header["symbols"], layers, **arrays)


def _symbol_table(symbols: list[str]) -> dict[str, int]:
    """Gives each new string the next index."""
    return defaultdict(count(len(symbols)).__next__, zip(symbols, count()))


def _shape(analysed: AnalysedContext) -> str:
    target = analysed.tokens.target
    form = analysed.tokens.forms[target]
    if not form[:1].isupper():
        return "lower case"
    if len(form) > 1 and form.isupper():
        return "capitals"
    return "opens a sentence" if target == 0 or analysed.classes[target - 1] == "." else "capitalised"


def _satellites(analysed: AnalysedContext) -> list[int]:
    return [
        token
        for start, end in analysed.context.satellites
        for token, edge in enumerate(analysed.tokens.edges[::2])
        if start <= edge < end
    ]
