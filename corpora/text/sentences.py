"""Where sentences start, in text of any language."""

import re
import unicodedata
from bisect import bisect_right

from corpora.text.context import Context, Span

_STOPS = ".!?…؟۔।։።"
_BREAK = re.compile(rf"""[{_STOPS}]["'”’»)\]]*\s+|[。！？]["”」』）]*\s*|\n\s*""")
_ABBREVIATION = re.compile(r"\b(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Sra?|vs|cf|No)\.$")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_SAMPLE = 20_000
_WIDEST_WRAP = 120
_LONGEST_SENTENCE = 400
_TELLING_LENGTH = 20
"""A shorter sentence, such as "Thank you.", recurs by chance."""


def sentence_starts(text: str) -> list[int]:
    """A line's end is a sentence's end, so wrapped text must be `unwrapped` first."""
    starts = [0]
    for found in _BREAK.finditer(text):
        after = found.end()
        goes_on = text[after : after + 1].islower() or _ABBREVIATION.search(
            text, max(0, found.start() - 5), found.start() + 1
        )
        if after < len(text) and ("\n" in found[0] or not goes_on):
            starts.append(after)
    return starts


def unwrapped(text: str) -> str:
    """If the text was broken into lines of one width, those breaks become spaces. No offset moves."""
    lines = [line.rstrip() for line in text[:_SAMPLE].split("\n") if line.strip()]
    widest = max(map(len, lines), default=0)
    broken = [line for line in lines if len(line) > 0.7 * widest and line.rstrip("\"'”’»)")[-1:] not in _STOPS]
    has_stops = any(stop in line for line in lines for stop in _STOPS)
    if widest > _WIDEST_WRAP or len(broken) < 0.4 * len(lines) or not has_stops:
        return text
    return re.sub(r"\n(\s*\n)?", lambda found: found[0] if found[1] else " ", text)


def sentence_of(context: Context) -> Span:
    """The target's sentence. A long one is halved until it is short, at the same places for all its targets."""
    text, (start, end) = context.text, context.spans[0]
    starts = [*sentence_starts(unwrapped(text)), len(text)]
    first = starts[bisect_right(starts, start) - 1]
    last = next(place for place in starts if place >= end)
    while last - first > _LONGEST_SENTENCE:
        half = (first + last) // 2
        middle = max(half, text.find(" ", half, last))
        if start < middle < end:
            break
        first, last = (first, middle) if end <= middle else (middle, last)
    return first, last


def twin_key(context: Context) -> tuple[str, str]:
    """What the uses of a word share if they have the same sentence and target: the text up to it, and from it on.

    Letter case, spacing and punctuation don't count. A sentence too short to tell by is taken with the text around it.
    """
    start, end = context.spans[0]
    left = max(0, start - _LONGEST_SENTENCE)
    text, start, end = context.text[left : end + _LONGEST_SENTENCE], start - left, end - left
    starts = [*sentence_starts(text), len(text)]
    first = starts[bisect_right(starts, start) - 1]
    last = next(place for place in starts if place >= end)
    if last - first < _TELLING_LENGTH:
        first, last = 0, len(text)
    return _wording(text[first:start]), _wording(text[start:last])


def _wording(text: str) -> str:
    """The text without what a tokeniser, a word processor or a spreadsheet may change."""
    return _NOT_ALPHANUMERIC.sub(_unless_punctuation, "".join(text.casefold().split()))


def _unless_punctuation(found: re.Match[str]) -> str:
    """Keeps symbols, and the marks that write vowels in many scripts."""
    character = found[0]
    is_dropped = character == "`" or unicodedata.category(character).startswith("P")
    return "" if is_dropped else character


def is_telling(context: Context) -> bool:
    """Whether it is too long to recur by chance. Bytes are counted, as a Chinese character says more than a letter."""
    return len(context.text.strip().encode(errors="replace")) >= _TELLING_LENGTH
