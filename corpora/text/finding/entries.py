"""What a finder looks for, and what it reports."""

from collections.abc import Sequence
from typing import NamedTuple

from corpora.text.context import Span
from corpora.text.lemmas import normalise


class Entry(NamedTuple):
    name: str
    lemma: str
    pos: str
    forms: Sequence[str] = ()
    """Known to be this word, whatever a lemmatiser says."""
    left_out: Sequence[str] = ()
    """Known not to be."""


class Found(NamedTuple):
    word: str
    """The entry's name."""
    start: int
    end: int
    satellites: tuple[Span, ...] = ()
    """A particle that stands apart from its verb."""


def form_of(written: str) -> str:
    return " ".join(normalise(written).split())
