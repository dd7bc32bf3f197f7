"""The few words around a target that an encoder reads."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from corpora.text.context import Context
from corpora.text.markup import blank_markup
from corpora.text.sentences import sentence_of

REACH = 16
"""Words read on each side of the target."""
_MOST_SYNONYMS = 4
_MOST_HYPERNYMS = 2
_CHARACTERS_A_WORD = 30
"""Bounds the work on a long text, and the window in scripts without spaces."""
# Some corpora join the words of a phrase with underscores.
_UNREADABLE = re.compile(r"[_\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
# Many corpora come tokenised ("he did n't , though"), which is not how the encoders' own training text looked.
_LOOSE_SPACE = re.compile(r" (?=[,.;:!?)\]%]|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[(\[¿¡]) ")


@dataclass(frozen=True, slots=True)
class Window:
    before: str
    target: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.target + self.after


def window_of(context: Context, reach: int = REACH) -> Window:
    """Up to `reach` words on each side of the first target, as plain running text."""
    (start, end), characters = context.spans[0], reach * _CHARACTERS_A_WORD
    before = _plain(context.text[max(0, start - characters) : start]).lstrip()
    after = _plain(context.text[end : end + characters]).rstrip()
    return Window(
        " ".join(before.split(" ")[-reach - 1 :]),
        _plain(context.text[start:end]),
        " ".join(after.split(" ")[: reach + 1]),
    )


def window_to_encode(context: Context) -> Window:
    """Targets that share a passage are read in their sentence, which is then one text for all that it has."""
    if not context.shared:
        return window_of(context)
    text, (start, end), (first, last) = context.text, context.spans[0], sentence_of(context)
    return Window(_plain(text[first:start]).lstrip(), _plain(text[start:end]), _plain(text[end:last]).rstrip())


def gloss_windows(
    lemma: str, definition: str, examples: Sequence[str], synonyms: Sequence[str] = (), hypernyms: Sequence[str] = ()
) -> list[Window]:
    """A sense's definition and examples as uses of the word: "bank, shore: sloping land (slope)", "on the bank"."""
    lemma = lemma.replace("_", " ")
    others = [synonym for synonym in synonyms if synonym.lower() != lemma.lower()]
    heading = ", ".join([lemma, *others[:_MOST_SYNONYMS]])
    above = f" ({', '.join(hypernyms[:_MOST_HYPERNYMS])})" if hypernyms else ""
    windows = []
    if (definition := definition.strip()).strip("()") or others:
        windows.append(_under_heading(lemma, f"{heading}: {definition}{above}"))
    # An ending may replace the lemma's last letters.
    form = re.compile(rf"\b{re.escape(lemma[: max(3, len(lemma) - 2)])}\w*", re.IGNORECASE)
    for example in examples:
        if found := form.search(example):
            windows.append(window_of(Context(example, (found.span(),))))
        elif example := example.strip(" \n()"):
            windows.append(_under_heading(lemma, f"{lemma}: {example}"))
    return windows


def _under_heading(lemma: str, text: str) -> Window:
    return window_of(Context(text, ((0, len(lemma)),)), 3 * REACH)


def _plain(text: str) -> str:
    return _LOOSE_SPACE.sub("", unicodedata.normalize("NFC", _UNREADABLE.sub(" ", blank_markup(text))))
