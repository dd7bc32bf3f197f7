"""Where the target is in a piece of text: by a mark, by offsets, or by its own spelling."""

import re
from dataclasses import dataclass
from itertools import pairwise

from corpora.formats.parts.context_builder import ContextBuilder
from corpora.formats.parts.errors import quote
from corpora.formats.source import Source
from corpora.text.context import Context, Span
from corpora.text.tokens import SPACED_LETTER, UNSPACED

_MARKS = [
    re.compile(r"<(head|target|t)>(?P<target>[^<]+)</\1>", re.IGNORECASE),
    re.compile(r"\[\[(?P<target>[^\[\]]+)\]\]"),
]
_EMPHASES = [
    re.compile(r"<(b|mark)>(?P<target>[^<]+)</\1>", re.IGNORECASE),
    re.compile(r"\*\*(?P<target>[^*]+)\*\*"),
]
_INSIDE_A_WORD = re.compile(rf"(?<={SPACED_LETTER})(?={SPACED_LETTER})")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")


class NoTarget(ValueError):
    """The message is for the user."""


@dataclass(frozen=True)
class Marked:
    text: str
    spans: tuple[Span, ...]

    @property
    def target(self) -> str:
        return Source.normalised(self.text[slice(*self.spans[0])])

    def context(self) -> Context:
        """The context with composed accents and plain newlines, and the spans moved to match."""
        builder, position = ContextBuilder(), 0
        for start, end in sorted(self.spans):
            builder.add(Source.normalised(self.text[position:start]))
            before, position = builder.length, end
            builder.add(Source.normalised(self.text[start:end]))
            builder.spans.append((before, builder.length))
        builder.add(Source.normalised(self.text[position:]))
        if not (context := builder.context()).spans:
            raise NoTarget("the target is empty")
        return context


def has_mark(text: str) -> bool:
    return any(pattern.search(text) for pattern in _MARKS)


def by_marks(text: str, lemma: str = "") -> Marked:
    """The text without its marks, which are all of one kind. With no mark it has no span.

    Bold type may be mere emphasis. It counts only given the `lemma`, and is refused where that stands elsewhere.
    """
    patterns = _MARKS + _EMPHASES if lemma else _MARKS
    marks: list[re.Match[str]] = []
    for pattern in patterns:
        marks = list(pattern.finditer(text))
        if marks:
            break
    if marks and marks[0].re in _EMPHASES and re.search(rf"\b{re.escape(lemma)}\b", text, re.IGNORECASE):
        for bold in (mark["target"] for mark in marks):
            if bold.casefold()[:3] != lemma.casefold()[:3] or len(bold.split()) > len(lemma.split()) + 1:
                raise NoTarget(f"{quote(bold)} is in bold, but the word is {quote(lemma)}; mark the target as [[word]]")
    pieces, spans, position, length = [], [], 0, 0
    for mark in marks:
        start = length + mark.start() - position
        length = start + len(mark["target"])
        spans.append((start, length))
        pieces += [text[position : mark.start()], mark["target"]]
        position = mark.end()
    return Marked("".join(pieces) + text[position:], tuple(spans))


def by_spelling(text: str, target: str) -> Marked:
    """The text with its one occurrence of `target` marked."""
    text = Source.normalised(text)
    found = [match.span() for match in re.finditer(re.escape(target), text, re.IGNORECASE)]
    whole = [span for span in found if not cuts_a_word(text, span)] or found
    if len(whole) != 1:
        raise NoTarget(f"{quote(target)} is in the context {len(whole)} times; mark the one meant, as [[{target}]]")
    return Marked(text, (whole[0],))


def by_offsets(text: str, spans: list[Span], target: str, lemma: str) -> Marked:
    """The text with the spans marked. They may count it as it was written, or with its accents composed.

    Offsets are easily counted another way, so they must give `target` or, where it is empty, a whole word.
    """
    ordered = sorted(spans)
    in_order = all(0 <= start < end for start, end in ordered)
    apart = all(one[1] <= other[0] for one, other in pairwise(ordered))
    readings = {}
    for spelling in (text, Source.normalised(text)):
        reading = Marked(spelling, tuple(ordered))
        if in_order and apart and ordered[-1][1] <= len(spelling) and _plausible(reading, target, lemma):
            readings[reading.context()] = reading
    if readings and not lemma:
        return next(iter(readings.values()))
    if len(readings) > 1:
        readings = {c: r for c, r in readings.items() if r.target.casefold()[:3] == lemma.casefold()[:3]}
    if len(readings) == 1:
        return readings.popitem()[1]
    start, end = ordered[0]
    wanted = quote(target) if target else "a whole word"
    raise NoTarget(
        f"the offsets {start} to {end} give {quote(text[max(start, 0) : max(end, 0)])}, not {wanted}; "
        "they count characters from 0, and the end is just past the target"
    )


def _plausible(reading: Marked, target: str, lemma: str) -> bool:
    if target:
        return reading.target.casefold() == target.casefold()
    if not reading.target or reading.target != reading.target.strip():
        return False
    start, end = reading.spans[0]
    if _cuts_the_lemma(reading, lemma):
        return False
    if not cuts_a_word(reading.text, (start, end)):
        return True
    # The lemma may be part of a compound, but the “bank” of “banks” is what an end on the last letter gives.
    one_short = _INSIDE_A_WORD.match(reading.text, end) and not _INSIDE_A_WORD.match(reading.text, end + 1)
    return reading.target.casefold() == lemma.casefold() and not one_short


def _cuts_the_lemma(reading: Marked, lemma: str) -> bool:
    """In a script without spaces any span looks like a word, but not one that has only a part of the lemma."""
    if not _IS_UNSPACED.search(lemma) or lemma in reading.target:
        return False
    start, end = reading.spans[0]
    return lemma in reading.text[max(0, start - len(lemma) + 1) : end + len(lemma) - 1]


def is_astray(context: Context, lemma: str) -> bool:
    """Whether the target is nothing like the lemma, which the context has elsewhere."""
    target = context.text[slice(*context.spans[0])].casefold()
    unlike = target[:2] != lemma.casefold()[:2] and lemma.casefold() not in target
    if _IS_UNSPACED.search(lemma):
        return unlike and target[:1] != lemma[:1] and lemma in context.text
    ending = r"\w{0,3}" if len(lemma) > 3 else ""
    return unlike and bool(re.search(rf"\b{re.escape(lemma)}{ending}\b", context.text, re.IGNORECASE))


def is_whole_word(text: str, span: Span) -> bool:
    marked = text[slice(*span)]
    return marked == marked.strip() and not cuts_a_word(text, span)


def cuts_a_word(text: str, span: Span) -> bool:
    return any(_INSIDE_A_WORD.match(text, edge) for edge in span)
