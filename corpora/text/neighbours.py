"""The words beside a target, for sorting a concordance, and patterns over them."""

import re
from typing import NamedTuple

from corpora.text.context import Context
from corpora.text.lemmas import normalise
from corpora.text.markup import blank_markup
from corpora.text.tokens import split_words

WORDS = 4
_REACH = 100
_MOST_STARS = 2
"""In one word. Each multiplies what a match can cost."""


class Neighbours(NamedTuple):
    """In lower case, the nearest word first, and each word followed by a space."""

    before: str
    form: str
    after: str


def neighbours(context: Context) -> Neighbours:
    start, end = context.spans[0]
    left, form, right = context.text[max(0, start - _REACH) : start], context.text[start:end], context.text[end:]
    left, right = blank_markup(left), blank_markup(right[:_REACH])
    # No word has white space in it, so what lies beyond the nearest few pieces need not be split into words.
    before = split_words(left[len(_beyond(left[::-1])) :])
    after = split_words(right[: len(right) - len(_beyond(right))])
    return Neighbours(_joined(before[::-1][:WORDS]), _joined(form[:_REACH].split()), _joined(after[:WORDS]))


def _beyond(side: str) -> str:
    """What follows the first few pieces between white space."""
    pieces = side.split(maxsplit=WORDS)
    return pieces[WORDS] if len(pieces) > WORDS else ""


def _joined(words: list[str]) -> str:
    return " ".join([*map(normalise, words), ""])


def expressions(pattern: str) -> Neighbours:
    """A pattern such as `the * [bank*] of|on` as a regular expression for each part. Raises ValueError."""
    return Neighbours(*("^" + "".join(map(_word, words)) for words in _parts(pattern)))


def fixed_pieces(pattern: str) -> Neighbours:
    """For each part, the longest text that every match holds. It rules most out faster than an expression does."""

    def longest(words: list[str]) -> str:
        pieces = [piece for word in words if "|" not in word for piece in normalise(word).split("*")]
        return max(pieces, key=len, default="")

    return Neighbours(*map(longest, _parts(pattern)))


def _parts(pattern: str) -> tuple[list[str], list[str], list[str]]:
    """A pattern's words, in the order of `Neighbours`."""
    if not (parts := re.fullmatch(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)", pattern)):
        raise ValueError("Put the target in square brackets, as in “river [*]” or “the * [banks] of|on”.")
    before, form, after = (part.split() for part in parts.groups())
    if max(len(before), len(after)) > WORDS:
        raise ValueError(f"A pattern has at most {WORDS} words on each side of the target.")
    return before[::-1], form, after


def _word(written: str) -> str:
    choices = [normalise(choice).split("*") for choice in written.split("|")]
    if max(map(len, choices)) > _MOST_STARS + 1:
        raise ValueError(f"A word in a pattern has at most {_MOST_STARS} stars.")
    # The lookahead fixes the word's end, so that a later failure never has the word matched again.
    return f"(?=({'|'.join('[^ ]*'.join(map(re.escape, pieces)) for pieces in choices)}) )[^ ]+ "
