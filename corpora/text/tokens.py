"""Split a context into tokens, of which the target is always exactly one."""

import re
from dataclasses import dataclass

from corpora.text.context import Context, Span
from corpora.text.markup import blank_markup

REACH = 1500
"""Characters read on each side of the target."""

# `\w` leaves out combining marks: decomposed accents, and the vowel signs of Hebrew, Arabic and Indic scripts.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff]"
_TOKEN = re.compile(
    rf"""[A-Za-z]+(?=n['’]t\b) | n['’]t\b | ['’](?:s|re|ve|ll|d|m)\b  # English clitics, as in the Penn Treebank
    | \d+(?:[.,:]\d+)+
    | [\u3040-\u30ff\u3400-\u9fff]  # scripts without spaces go by the character
    | {_LETTER}+
    | \.{{2,}} | -{{2,}} | `` | '' | \S""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Tokens:
    spans: list[Span]
    forms: list[str]
    target: int
    tags: list[str] | None
    """The file's own tags, where it has them."""


def tokenise(context: Context) -> Tokens:
    """The tokens within reach of the context's first target."""
    start, end = context.spans[0]
    first, last = max(0, start - REACH), end + REACH
    tags = None
    if context.tags:
        before = [token for token in context.tags if first <= token[0] and token[1] <= start]
        after = [token for token in context.tags if end <= token[0] and token[1] <= last]
        own = next((tag for left, right, tag in context.tags if left < end and right > start), "")
        tags = [*(token[2] for token in before), own, *(token[2] for token in after)]
        left_spans, right_spans = [token[:2] for token in before], [token[:2] for token in after]
    else:
        text = blank_markup(context.text)
        left_spans = [match.span() for match in _TOKEN.finditer(text, first, start)]
        right_spans = [match.span() for match in _TOKEN.finditer(text, end, last)]
    spans = [*left_spans, (start, end), *right_spans]
    return Tokens(spans, [context.text[left:right] for left, right in spans], len(left_spans), tags)


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)
