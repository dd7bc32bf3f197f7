"""Builds a context from the pieces that a reader meets."""

import re
import unicodedata

from corpora.text.context import Context, Span, TaggedSpan

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ContextBuilder:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._owes_space = False
        self.length = 0
        self.spans: list[Span] = []
        self.satellites: list[Span] = []
        self.tags: list[TaggedSpan] = []

    def add(self, text: str) -> None:
        if not text:
            return
        if self._owes_space and _starts_a_spaced_word(text[0]):
            text = " " + text
        self._owes_space = False
        self._pieces.append(_CONTROLS.sub(" ", text))
        self.length += len(text)

    def end_word(self) -> None:
        """Some files lost the space after a marked word; put it back if a word follows."""
        self._owes_space = True

    def break_line(self) -> None:
        """For markup that parts words with no space beside it."""
        self._owes_space = bool(self._pieces) and not self._pieces[-1][-1].isspace()

    def context(self, topics: tuple[str, ...] = ()) -> Context:
        whole = "".join(self._pieces)
        shift = len(whole) - len(whole.lstrip())

        def trim(start: int, end: int) -> Span:
            marked = whole[start:end]
            start += len(marked) - len(marked.lstrip()) - shift
            return start, start + len(marked.strip())

        def trim_all(spans: list[Span]) -> tuple[Span, ...]:
            return tuple(trim(start, end) for start, end in spans if whole[start:end].strip())

        tags = tuple((*trim(start, end), tag) for start, end, tag in self.tags if whole[start:end].strip())
        return Context(whole.strip(), trim_all(self.spans), trim_all(self.satellites), tags, topics)


def _starts_a_spaced_word(character: str) -> bool:
    """False for the scripts that are written without spaces."""
    unspaced = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "FULLWIDTH")
    return character.isalnum() and not unicodedata.name(character, "").startswith(unspaced)
