"""How the words of any language are read: by a lemmatiser's dictionary, failing that by a stemmer, or as they stand."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from corpora.text.context import Span
from corpora.text.finding import segmenting
from corpora.text.finding.entries import Entry
from corpora.text.finding.spelling import UNSPACED_RUN, unmarked, words_pattern
from corpora.text.lemmas import CACHED_WORDS, base_form_kind, dictionary_lemma, lemmatiser, stemmer

UNSTATED = "?"
"""Stands for the part of speech of an entry that has none."""

_SAME_LETTERS = {
    "be": str.maketrans("ё", "е"),
    "fa": str.maketrans("يكىۀ", "یکیه"),
    "la": str.maketrans("āēīōūȳăĕĭŏŭ", "aeiouyaeiou"),
    "ro": str.maketrans("şţ", "șț"),
    "ru": str.maketrans("ёѐѝ", "ееи"),
    "ur": str.maketrans("يك", "یک"),
}
_UNINFLECTED = ("km", "lo", "my", "vi", "yue", "zh")


class Reading(NamedTuple):
    """A lemma that a written word could be a form of."""

    base: str
    barred: str = ""
    """The parts of speech that have no such form."""


class Word(NamedTuple):
    start: int
    end: int
    form: str
    """Folded."""
    readings: frozenset[Reading]
    barred: str = ""
    """The parts of speech that it cannot have where it stands."""


_new_word: Callable[[tuple[object, ...]], Word] = partial(tuple.__new__, Word)
"""A third of the time of `Word(...)`, which a text's every word would call."""


class Parted(NamedTuple):
    """A particle that stands apart from its verb."""

    span: Span
    particle: str


def all_but(pos: str) -> str:
    """For `barred`. An entry with no part of speech is let through."""
    return "nvar".replace(pos, "") if pos else "nvar"


class Language:
    pattern = words_pattern()

    def __init__(self, code: str) -> None:
        self.code = code
        self.read = lru_cache(CACHED_WORDS)(self._read)

    def shortfall(self) -> str:
        """What will be missed in plain text, and what to do about it. Empty if nothing is known to be."""
        if base_form_kind(self.code) or self.code in _UNINFLECTED:
            return ""
        return (
            "There is no lemmatiser for this language, so inflected forms are missed. "
            "List them in the sense list's column “forms”, or bring the text as CoNLL-U with its lemmas."
        )

    def fold(self, written: str) -> str:
        """The spelling by which words are compared: in lower case, and without optional marks."""
        return unmarked(written).lower().translate(_SAME_LETTERS.get(self.code, {}))

    def split(self, lemma: str) -> list[str]:
        return self.pattern.findall(lemma)

    def words(self, text: str, start: int, end: int) -> list[Word]:
        """Those of a line, in order. Of words that start together, the longer comes first."""
        read = self.read
        return [_new_word(found.span() + read(found[0])) for found in self.pattern.finditer(text, start, end)]

    def _read(self, written: str) -> tuple[str, frozenset[Reading], str]:
        """A `Word`'s last three fields."""
        form = self.fold(written)
        return form, frozenset([Reading(form), *self.inflects(unmarked(written))]), ""

    def inflects(self, written: str) -> set[Reading]:
        """The lemmas of which this could be another form."""
        word = self.fold(written)
        bases = {lemmatiser(self.code)(word)}
        if base_form_kind(self.code) == "lemmas":
            bases.add(dictionary_lemma(written, self.code))
            bases.update(self.shortened(word))
        return {Reading(self.fold(base)) for base in bases}

    def shortened(self, word: str) -> list[str]:
        """A dictionary has one lemma for a form, so a short ending on a word with the same stem counts too."""
        stem = stemmer(self.code)
        return [word[:-cut] for cut in (1, 2) if stem and len(word) > cut + 2 and stem(word[:-cut]) == stem(word)]

    def bases_of(self, written: str, pos: str, in_phrase: bool) -> set[str]:
        """Those that the forms of this word of a lemma are read as."""
        word = self.fold(written)
        # A phrase is cited with its words inflected, and a Latin verb either as amo or as amare.
        if in_phrase or base_form_kind(self.code) == "stems" or (self.code, pos) == ("la", "v"):
            return {word, self.fold(lemmatiser(self.code)(word))} if word[0].isalpha() else {word}
        return {word}

    def is_word(self, text: str, start: int, end: int, pos: str) -> bool:
        """Whether this stretch of plain text, which is spelt like a word of this part of speech, is one."""
        return not UNSPACED_RUN.search(text, start, end) or segmenting.is_word(text, start, end)

    def pos_of(self, entry: Entry) -> str:
        return entry.pos or UNSTATED

    def likeliest_pos(self, text: str, start: int, end: int) -> str:
        """That of a word which could be several entries; empty if there is no telling."""
        return ""

    def verb_and_particle(self, lemma: str) -> list[tuple[str, str]]:
        """The ways in which this folded lemma may come apart in plain text."""
        return []

    def parted_particle(self, text: str, words: Sequence[Word], verb: int) -> Parted | None:
        return None
