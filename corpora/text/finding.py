"""Finds known words in running text, in any inflection."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from corpora.text.context import Context, ParsedWord
from corpora.text.english import tag_english
from corpora.text.inflection import english_forms
from corpora.text.lemmas import CACHED_WORDS, base_form_kind, lemmatiser, normalise, stemmer
from corpora.text.tokens import SPACED_LETTER, UNSPACED, tokenise

# "won't" does not hold "won".
_WORD = re.compile(rf"{SPACED_LETTER}++(?:\xad{SPACED_LETTER}++)*+(?!['’]t\b)|[{UNSPACED}]|{SPACED_LETTER}+['’]t")
_NEXT_WORD = re.compile(rf"(?:[^\S\n]+|[-'’.])?({_WORD.pattern})")
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")
_TYPESETTING = str.maketrans({"\xad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BY_PENN_TAG = {"N": "n", "V": "v", "J": "a", "R": "r"}
_BY_UNIVERSAL_TAG = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}


@dataclass(frozen=True)
class Entry:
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


class _Slot(NamedTuple):
    """One word of a lemma or of a listed form."""

    forms: frozenset[str]
    base: str = ""
    """What the lemmatiser makes of its inflections."""
    other_forms: frozenset[str] = frozenset()
    """Inflections that belong to another part of speech."""


def form_of(written: str) -> str:
    return " ".join(normalise(written).split())


def _words(written: str) -> list[str]:
    return _WORD.findall(normalise(written).replace("_", " "))


class Finder:
    def __init__(self, language: str, entries: Iterable[Entry]) -> None:
        self._language, self._lemmatise = language, lemmatiser(language)
        self._by_lemma: dict[str, list[Entry]] = defaultdict(list)
        self._by_opening: dict[str, list[tuple[Entry, list[_Slot]]]] = defaultdict(list)
        for entry in entries:
            self._by_lemma[" ".join(_words(entry.lemma))].append(entry)
            inflected = [self._slot(word, entry.pos) for word in _words(entry.lemma)]
            listed = ([_Slot(frozenset([word])) for word in _words(form)] for form in entry.forms)
            for slots in filter(None, [inflected, *listed]):
                for key in {*slots[0].forms, slots[0].base} - {""}:
                    self._by_opening[key].append((entry, slots))
        self._opened_by = lru_cache(CACHED_WORDS)(self._openings)

    def find(self, text: str) -> Iterator[Found]:
        """In order. Of overlapping words the longest counts."""
        position = 0
        for word in _WORD.finditer(text):
            if (candidates := self._opened_by(word[0])) and word.start() >= position:
                ends = [(self._end(text, word.end(), slots[1:]), entry) for entry, slots in candidates]
                ends = [(end, e) for end, e in ends if end and form_of(text[word.start() : end]) not in e.left_out]
                if ends:
                    position = max(end for end, _ in ends)
                    entries = [entry for end, entry in ends if end == position]
                    yield Found(self._likeliest(entries, text, word.start(), position).name, word.start(), position)

    def in_parse(self, text: str, sentences: Sequence[Sequence[ParsedWord]]) -> Iterator[Found]:
        """The parse's lemmas and tags decide. Phrases, listed forms and words with no lemma are found by spelling."""
        spelt = {found.start: found for found in self.find(text)}
        entries = {entry.name: entry for alike in self._by_lemma.values() for entry in alike}
        position = 0
        for word in (word for sentence in sentences for word in sentence if word.start >= position):
            found, form = spelt.get(word.start), form_of(word.form)
            if found and found.end > word.end:
                yield found
                position = found.end
                continue
            alike = self._by_lemma.get(" ".join(_words(word.lemma)), [])
            if found and not alike and (not word.lemma or form in map(form_of, entries[found.word].forms)):
                alike = self._by_lemma[" ".join(_words(entries[found.word].lemma))]
            pos = _BY_UNIVERSAL_TAG.get(word.universal_tag, word.universal_tag)
            if fitting := [e for e in alike if (not pos or e.pos in (pos, "")) and form not in e.left_out]:
                yield Found(fitting[0].name, word.start, word.end)
                position = word.end

    def _plain(self, written: str) -> str:
        """Without ligatures and soft hyphens, and in the language's own lower case."""
        dotted = written.translate(_TURKIC_CAPITALS) if self._language in ("tr", "az") else written
        return normalise(dotted.translate(_TYPESETTING))

    def _slot(self, word: str, pos: str) -> _Slot:
        if self._language == "en":
            forms = english_forms(word, pos)
            others = {form for other in "nva" for form in english_forms(word, other)} - forms
            return _Slot(frozenset(forms), word, frozenset(others if pos else ()))
        return _Slot(frozenset([word]), self._lemmatise(word) if base_form_kind(self._language) == "stems" else word)

    def _bases(self, word: str) -> set[str]:
        """A dictionary has one lemma for a form, so a short ending on a word with the same stem counts too."""
        bases = {self._lemmatise(word)}
        if self._language != "en" and base_form_kind(self._language) == "lemmas" and (stem := stemmer(self._language)):
            bases.update(word[:-cut] for cut in (1, 2) if len(word) > cut + 2 and stem(word[:-cut]) == stem(word))
        return bases

    def _fits(self, word: str, slot: _Slot) -> bool:
        return word in slot.forms or (slot.base in self._bases(word) and word not in slot.other_forms)

    def _openings(self, written: str) -> list[tuple[Entry, list[_Slot]]]:
        word = self._plain(written)
        found = (pair for key in sorted({word, *self._bases(word)}) for pair in self._by_opening.get(key, ()))
        return [(entry, slots) for entry, slots in found if self._fits(word, slots[0])]

    def _end(self, text: str, position: int, slots: list[_Slot]) -> int:
        """Where the remaining words end; 0 if they don't follow."""
        for slot in slots:
            if not (word := _NEXT_WORD.match(text, position)) or not self._fits(self._plain(word[1]), slot):
                return 0
            position = word.end()
        return position

    def _likeliest(self, entries: list[Entry], text: str, start: int, end: int) -> Entry:
        """Between a noun and a verb that are spelt alike, the tagger decides; failing that, the form's own lemma."""
        if len({entry.name for entry in entries}) == 1:
            return entries[0]
        left, pos = max(0, start - 80), ""
        if self._language == "en":
            tokens = tokenise(Context(text[left:end], ((start - left, end - left),)))
            pos = _BY_PENN_TAG.get(tag_english(tokens.forms, tokens.target, "")[tokens.target][0], "")
        form = form_of(text[start:end])
        return min(entries, key=lambda entry: (entry.pos != pos, form_of(entry.lemma) != form, entry.name))
