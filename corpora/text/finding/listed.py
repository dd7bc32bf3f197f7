"""Finds the words of a list in running text or a treebank, in any inflection and any language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, partial
from typing import NamedTuple

from corpora.text.context import ParsedWord
from corpora.text.finding import treebanks
from corpora.text.finding.entries import Entry, Found, form_of
from corpora.text.finding.languages import language_of
from corpora.text.finding.languages.base import UNSTATED, Parted, Reading, Word
from corpora.text.finding.spelling import HYPHENS, UNSPACED_RUN, as_typed
from corpora.text.lemmas import CACHED_WORDS

_LINE = re.compile(r".{1,5000}$|.{1,5000}[.!?。](?!\w)|.{1,5000}[\s。]|.{1,5000}", re.MULTILINE)
"""A very long one is taken in pieces."""
_WITHIN_PHRASE = re.compile(rf"[^\S\n]*|[{HYPHENS}'’._\u200b]")
_HYPHEN = re.compile(f"[{HYPHENS}]")


class _Pattern(NamedTuple):
    """One way to write an entry."""

    entry: Entry
    pos: str
    slots: tuple[frozenset[str], ...]
    """For each of its words, the lemmas that may stand there."""
    is_exact: bool = False
    """It is a listed form, and the slots hold spellings."""
    particle: str = ""
    """This must stand apart from it."""


class _Match(NamedTuple):
    pattern: _Pattern
    end: int
    parted: Parted | None = None


class Finder:
    def __init__(self, language: str, entries: Iterable[Entry]) -> None:
        self._language = language_of(language)
        self._by_opening: dict[str, list[_Pattern]] = defaultdict(list)
        for entry in entries:
            for pattern in self._patterns(entry):
                for base in pattern.slots[0]:
                    self._by_opening[base].append(pattern)
        self._opened_by = lru_cache(CACHED_WORDS)(self._openings)

    def find(self, text: str) -> Iterator[Found]:
        """In order. Of overlapping words the longest counts."""
        for line in _LINE.finditer(text):
            words = self._language.words(text, *line.span())
            parted_from = partial(self._language.parted_particle, text, words)
            yield from self._search(text, words, parted_from, is_segmented=False)

    def in_parse(self, text: str, sentences: Sequence[Sequence[ParsedWord]]) -> Iterator[Found]:
        """The parse's lemmas, tags and particles decide. Listed forms and words with no lemma go by spelling."""
        for sentence in sentences:
            words = [treebanks.word_of(word, self._language) for word in sentence]
            particles = treebanks.particles_of(sentence, self._language)
            yield from self._search(text, words, particles.get, is_segmented=True)

    def _patterns(self, entry: Entry) -> Iterator[_Pattern]:
        language = self._language
        pos, words = language.pos_of(entry), language.split(entry.lemma)
        if not words:
            return
        slots = tuple(frozenset(language.bases_of(word, pos, len(words) > 1)) for word in words)
        yield _Pattern(entry, pos, slots)
        lemma = " ".join(map(language.fold, words))
        if len(words) > 1:
            # As one token of a treebank, and as email is written for e-mail.
            is_solid = _HYPHEN.search(entry.lemma) or UNSPACED_RUN.search(lemma)
            whole = {lemma, lemma.replace(" ", "")} if is_solid else {lemma}
            yield _Pattern(entry, pos, (frozenset(whole),))
        if pos in ("v", UNSTATED):
            parts = set(language.verb_and_particle(lemma))
            if len(words) == 2:  # for a parse, in any language
                parts.add((language.fold(words[0]), language.fold(words[1])))
            for verb, particle in sorted(parts):
                yield _Pattern(entry, "v", (frozenset([verb]),), particle=particle)
        for form in entry.forms:
            for spelt in {tuple(language.split(form)), (form,)} - {()}:
                yield _Pattern(entry, pos, tuple(frozenset([language.fold(word)]) for word in spelt), is_exact=True)

    def _openings(self, form: str, readings: frozenset[Reading]) -> list[_Pattern]:
        bases = sorted({form, *(reading.base for reading in readings)})
        return [pattern for base in bases for pattern in self._by_opening.get(base, ())]

    def _search(
        self, text: str, words: list[Word], parted_from: Callable[[int], Parted | None], is_segmented: bool
    ) -> Iterator[Found]:
        position, particles = 0, set[int]()
        for index, word in enumerate(words):
            patterns = self._opened_by(word.form, word.readings)
            if not patterns or word.start < position or word.start in particles:
                continue
            parted = parted_from(index) if any(pattern.particle for pattern in patterns) else None
            matches = [
                match
                for pattern in patterns
                if (match := _match(pattern, text, words, index, parted))
                if form_of(text[word.start : match.end]) not in pattern.entry.left_out
                if is_segmented or self._language.is_word(text, word.start, match.end, pattern.pos)
            ]
            if matches:
                pattern, position, parted = self._likeliest(matches, text, word)
                satellites = (parted.span,) if parted else ()
                particles.update(start for start, _ in satellites)
                yield Found(pattern.entry.name, word.start, position, satellites)

    def _likeliest(self, matches: list[_Match], text: str, word: Word) -> _Match:
        """The longest. Between words spelt alike, a tagger decides; failing that, capitals, vowels and stress."""
        longest = max((match.end, bool(match.parted)) for match in matches)
        matches = [match for match in matches if (match.end, bool(match.parted)) == longest]
        if len({match.pattern.entry.name for match in matches}) == 1:
            return matches[0]
        pos = self._language.likeliest_pos(text, word.start, longest[0])
        written = as_typed(text[word.start : longest[0]])

        def unlikeness(match: _Match) -> tuple[bool, bool, float, str]:
            entry = match.pattern.entry
            is_inflected = self._language.fold(entry.lemma) != self._language.fold(written)
            likeness = SequenceMatcher(None, as_typed(entry.lemma), written).ratio()
            return match.pattern.pos != pos, is_inflected, -likeness, entry.name

        return min(matches, key=unlikeness)


def _match(pattern: _Pattern, text: str, words: list[Word], index: int, parted: Parted | None) -> _Match | None:
    word = words[index]
    if len(pattern.slots) == 1 and pattern.pos in word.barred:
        return None
    if pattern.particle and not (parted and parted.particle == pattern.particle):
        return None
    end = _end(pattern, text, words, index)
    return _Match(pattern, end, parted if pattern.particle else None) if end else None


def _end(pattern: _Pattern, text: str, words: list[Word], index: int) -> int:
    """Where the pattern ends if it starts at this word; 0 if it doesn't."""
    last = None
    for place in range(len(pattern.slots)):
        alternatives = [index] if last is None else _following(text, words, last)
        last = next((other for other in alternatives if _fits(pattern, place, words[other])), None)
        if last is None:
            break
    return 0 if last is None else words[last].end


def _following(text: str, words: list[Word], index: int) -> list[int]:
    """The words that come right after this one: several, where a language gives more than one analysis."""
    end, following = words[index].end, list[int]()
    for other in range(index + 1, len(words)):
        if following and words[other].start > words[following[0]].start:
            break
        if words[other].start >= end:
            following.append(other)
    return following if following and _WITHIN_PHRASE.fullmatch(text, end, words[following[0]].start) else []


def _fits(pattern: _Pattern, place: int, word: Word) -> bool:
    slot = pattern.slots[place]
    if pattern.is_exact:
        return word.form in slot
    if len(pattern.slots) > 1 and word.form in slot:
        return True
    return any(base in slot and pattern.pos not in barred for base, barred in word.readings)
