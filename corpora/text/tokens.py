"""Split a context into tokens, of which the target is always exactly one."""

import re
import sys
import threading
from array import array
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from cachetools import LRUCache, cached

from corpora.text.context import Context
from corpora.text.markup import blank_markup

REACH = 1500
"""Characters read on each side of the target."""
_KEPT_TOKENS = 3_000_000
"""Of the texts that targets share, at about 20 bytes each."""

# `\w` leaves out combining marks: decomposed accents, and the vowel signs of Hebrew, Arabic and Indic scripts.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff]"
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that are written without spaces, for a character class."""
SPACED_LETTER = rf"(?:(?![{UNSPACED}]){_LETTER})"
_TOKEN = re.compile(
    rf"""( [A-Za-z]++(?=[ ,.])  # the common case, first for speed
    | [A-Za-z]+(?=n['’]t\b) | n['’]t\b | ['’](?:s|re|ve|ll|d|m)\b  # English clitics, as in the Penn Treebank
    | \d+(?:[.,:]\d+)+
    | [\u3040-\u30ff\u3400-\u9fff]  # scripts without spaces go by the character
    | {_LETTER}+
    | \.{{2,}} | -{{2,}} | `` | '' | \S )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Tokens:
    edges: list[int]
    """Each token's start and end in turn. A flat list is several times quicker to make than pairs."""
    forms: list[str]
    target: int
    tags: list[str] | None = None
    """The file's own tags, where it has them."""


def tokenise(context: Context) -> Tokens:
    """The tokens within reach of the context's first target."""
    if context.tags:
        return _as_tagged(context)
    if context.shared and (tokens := _from_whole_text(context)):
        return tokens
    start, end = context.spans[0]
    first, text = max(0, start - REACH), blank_markup(context.text)
    # Gaps and tokens alternate, starting and ending with a gap.
    before = _TOKEN.split(text[first:start])
    parts = [*before, context.text[start:end], *_TOKEN.split(text[end : end + REACH])]
    return Tokens(list(accumulate(map(len, parts), initial=first))[1:-1], parts[1::2], len(before) // 2)


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _from_whole_text(context: Context) -> Tokens | None:
    """The same tokens, from one split of the text for all its targets. None where this target would change them."""
    text, (start, end) = context.text, context.spans[0]
    if len(text) > REACH or text[start - 1 : start].isalnum():
        return None
    edges, forms = _split(text)
    edge = bisect_right(edges, start) - 1
    if edge % 2 or edges[edge : edge + 2].tolist() != [start, end]:
        return None
    return Tokens(edges.tolist(), forms, edge // 2)


@cached(LRUCache(_KEPT_TOKENS, getsizeof=lambda split: len(split[1]) + 10), lock=threading.Lock())
def _split(text: str) -> tuple["array[int]", list[str]]:
    parts = _TOKEN.split(blank_markup(text))
    return array("I", accumulate(map(len, parts[:-1]))), list(map(sys.intern, parts[1::2]))


def _as_tagged(context: Context) -> Tokens:
    start, end = context.spans[0]
    before = [token for token in context.tags if start - REACH <= token[0] and token[1] <= start]
    after = [token for token in context.tags if end <= token[0] and token[1] <= end + REACH]
    own = next((tag for left, right, tag in context.tags if left < end and right > start), "")
    tokens = [*before, (start, end, own), *after]
    return Tokens(
        [edge for left, right, _ in tokens for edge in (left, right)],
        [context.text[left:right] for left, right, _ in tokens],
        len(before),
        [tag for _, _, tag in tokens],
    )
