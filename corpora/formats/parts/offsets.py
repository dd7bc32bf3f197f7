"""Works out what a table's offsets count: characters, UTF-16 units as in a browser, or UTF-8 bytes."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from corpora.formats.source import Source
from corpora.formats.targets import is_whole_word
from corpora.text.context import Span


class Unit(NamedTuple):
    name: str
    encoding: str
    size: int
    """In bytes of that encoding."""

    def in_characters(self, text: str, span: Span) -> Span | None:
        """The span counted in characters, or None if it leaves the text or cuts a character."""
        data, (start, end) = text.encode(self.encoding), span
        if not 0 <= start < end <= len(data) // self.size:
            return None
        try:
            return self._characters(data, start), self._characters(data, end)
        except UnicodeDecodeError:
            return None

    def _characters(self, data: bytes, offset: int) -> int:
        return len(data[: offset * self.size].decode(self.encoding))


CHARACTERS = Unit("characters", "utf-32-le", 4)
UTF_16 = Unit("UTF-16 units", "utf-16-le", 2)
_UNITS = (CHARACTERS, UTF_16, Unit("UTF-8 bytes", "utf-8", 1))


def likeliest_unit(targets: Iterable[tuple[str, Span, str]], usual: Unit = CHARACTERS) -> Unit:
    """The unit in which most spans give their word. Each of `targets` is a text, a span and that word.

    One tool wrote the whole table, so the rows that show the unit settle it for the irregular forms that don't.
    Where no row shows it, it is the one that is `usual` for the format.
    """
    hits = Counter[Unit]()
    for text, span, word in targets:
        if text.isascii():
            continue
        for unit in _UNITS:
            readings = {text, Source.normalised(text)} if unit is CHARACTERS else {text}
            hits[unit] += any(_gives(reading, unit.in_characters(reading, span), word) for reading in readings)
    return max(_UNITS, key=lambda unit: (hits[unit], unit is usual))


def _gives(text: str, span: Span | None, word: str) -> bool:
    """A form may end otherwise than its lemma. Where no word is named, any whole one will do."""
    if span is None:
        return False
    if not word:
        return is_whole_word(text, span)
    stem = word.casefold()[: max(2, len(word) - 2)]
    return Source.normalised(text[slice(*span)]).casefold().startswith(stem)
