"""The text around a target word, with that word marked."""

from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]
"""Offsets in code points; the end is exclusive."""

TaggedSpan = tuple[int, int, str]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class ParsedWord(NamedTuple):
    """A word as a treebank gives it. What the file leaves open is empty."""

    start: int
    end: int
    head: int
    """The index of the word that it depends on; its own, for a root."""
    form: str
    lemma: str
    universal_tag: str
    tag: str
    morphology: str
    dependency: str


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    spans: tuple[Span, ...]
    """The target. There are several where a file marks the word more than once."""
    satellites: tuple[Span, ...] = ()
    """The other words of a phrasal target, such as *for* in *call for*."""
    tags: tuple[TaggedSpan, ...] = ()
    """Tokens and their part-of-speech tags, where the file came tagged."""
    topics: tuple[str, ...] = ()
    parse: tuple[ParsedWord, ...] = ()
    shared: bool = field(default=False, compare=False)
    """It is cut from a passage that has other targets, which are best read together with it."""
