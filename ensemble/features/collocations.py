"""Senses that name a collocation, such as `art_gallery%1:06:00::` or `pisu astun.S`, and where their words occur."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from corpora.text.analysis import NO_TOKEN, Analysis
from corpora.text.arrays import Bools, Ints
from corpora.text.lemmas import lemmatiser, normalise
from corpora.text.word_classes import CONTENT

WINDOW = 2

Phrase = tuple[tuple[str, ...], tuple[str, ...]]
"""The words before and after the lemma."""


@dataclass(frozen=True)
class Collocation:
    words: tuple[str, ...]
    senses: Bools
    """(S,) the senses that it names."""
    nearby: Bools
    """(n,) its words are around the target."""
    marked: Bools
    """(n,) the file marks its words as the target's satellites."""

    @property
    def cues(self) -> tuple[Bools, Bools]:
        """Where it is only nearby, and where it is marked."""
        return self.nearby & ~self.marked, self.marked

    def at(self, rows: Ints) -> "Collocation":
        """As found in only these instances."""
        return Collocation(self.words, self.senses, self.nearby[rows], self.marked[rows])


def names_a_phrase(sense: str, lemma: str) -> bool:
    return _words_around(sense, lemma) is not None


class CollocationFinder:
    """Finds the phrases that senses name in one word's contexts. It looks for each phrase once."""

    def __init__(self, analysis: Callable[[], Analysis], lemma: str, language: str, mode: str) -> None:
        """`analysis` is called only if some sense names a phrase."""
        self._analysis = analysis
        self._lemma = lemma
        self._language = language
        self._mode = mode
        self._places: dict[Phrase, tuple[Bools, Bools]] = {}

    def find(self, senses: Sequence[str]) -> list[Collocation]:
        """The collocations that these senses name, shortest first so that a longer one overrules its own part."""
        if self._mode == "off":
            return []
        named = [_words_around(sense, self._lemma) for sense in senses]
        phrases = sorted(filter(None, set(named)), key=lambda phrase: (len(phrase[0] + phrase[1]), phrase))
        return [
            Collocation(
                (*phrase[0], self._lemma, *phrase[1]),
                np.array([name == phrase for name in named]),
                *self._places_of(phrase),
            )
            for phrase in phrases
        ]

    @cached_property
    def _matcher(self) -> "_Matcher":
        return _Matcher(self._analysis(), self._language)

    def _places_of(self, phrase: Phrase) -> tuple[Bools, Bools]:
        if phrase not in self._places:
            before, after = phrase
            if self._mode == "restrict":
                nearby = self._matcher.in_place(before, after)
            else:
                nearby = self._matcher.in_window(before + after, self._mode)
            self._places[phrase] = nearby, self._matcher.as_satellites(before + after)
        return self._places[phrase]


def restricted_senses(trained: Sequence[Collocation], gold: Bools, asked: Sequence[Collocation], size: int) -> Bools:
    """(size, S) the senses that each asked instance may have, judging each collocation by the training instances.

    A collocation's senses are barred where its words are absent, unless training mostly has them there. They are the
    only candidates where its words are present, unless training too often has other senses there.
    `trained` and `asked` are the same collocations, as found in each set of instances.
    """
    allowed = np.ones((size, gold.shape[1]), bool)
    decided = []
    for collocation, found in zip(trained, asked, strict=True):
        has_sense = gold[:, collocation.senses].any(axis=1)
        present = collocation.nearby | collocation.marked
        if (has_sense & ~present).sum() <= (has_sense & present).sum():
            allowed[np.ix_(~(found.nearby | found.marked), collocation.senses)] = False
        for cue, where in zip(collocation.cues, found.cues, strict=True):
            if (has_sense & cue).sum() >= 2 * (~has_sense & cue).sum():
                decided.append((where, collocation.senses))
    for cue, senses in decided:
        allowed[cue] = senses
    return allowed


def labelled_senses(collocations: Sequence[Collocation], size: int, sense_count: int) -> Bools:
    """(size, S) Swarthmore's rule: where a collocation is found, only its senses."""
    allowed = np.ones((size, sense_count), bool)
    for collocation in collocations:
        allowed[collocation.nearby] = collocation.senses
    return allowed


@lru_cache(1 << 14)
def _words_around(sense: str, lemma: str) -> Phrase | None:
    """The words before and after the lemma in the sense's name, if that is a phrase."""
    lemma = normalise(lemma)
    name = re.split(r"[%.,(#:]", normalise(sense))[0]
    words = [word for word in re.split(r"[\s_-]+", name) if word and word != "s"]
    if len(words) < 2 or not all(word.replace("'", "").isalpha() for word in words):
        return None
    # An ending may replace the lemma's last letter.
    stem = lemma[: max(2, len(lemma) - 1)]
    heads = [index for index, word in enumerate(words) if word.startswith(stem)]
    if not heads:
        return None
    head = words.index(lemma) if lemma in words else heads[0]
    return tuple(words[:head]), tuple(words[head + 1 :])


class _Matcher:
    """Looks for words, in any inflection, around every target."""

    def __init__(self, analysis: Analysis, language: str) -> None:
        self._analysis = analysis
        self._lemmatise = lemmatiser(language)
        self._symbols = {symbol: index for index, symbol in enumerate(analysis.symbols)}

    def in_place(self, before: tuple[str, ...], after: tuple[str, ...]) -> Bools:
        """Each word is on its own side, with room for one more word in a longer phrase."""
        slack = len(before + after) > 1
        found = np.ones(len(self._analysis), bool)
        for side, words in ((-1, before), (1, after)):
            for word in words:
                window = self._analysis.around_target(side * step for step in range(1, len(words) + slack + 1))
                found &= self._matches(word, window).any(axis=1)
        return found

    def in_window(self, words: tuple[str, ...], mode: str) -> Bools:
        reach = WINDOW if mode == "label_content" else max(WINDOW, len(words))
        window = self._analysis.around_target(offset for offset in range(-reach, reach + 1) if offset)
        matches = np.array([self._matches(word, window) for word in words])
        if mode == "label_content":
            return np.asarray((matches & np.isin(self._analysis.classes[window], list(CONTENT.encode()))).any((0, 2)))
        return np.asarray(matches.any(axis=2).all(axis=0))

    def as_satellites(self, words: tuple[str, ...]) -> Bools:
        """The satellites are these words: all of them, or all but one of a longer phrase, and no other."""
        satellites, size = self._analysis.satellites, len(self._analysis)
        rows = self._analysis.rows[satellites]
        matched = np.bincount(rows[np.any([self._matches(word, satellites) for word in words], axis=0)], minlength=size)
        total = np.bincount(rows, minlength=size)
        return np.asarray((matched >= len(words) - (len(words) > 2)) & (total - matched <= (len(words) > 2)))

    def _matches(self, word: str, tokens: Ints) -> Bools:
        same_word = self._analysis.read("word", tokens) == self._symbols.get(word, NO_TOKEN)
        same_lemma = self._analysis.read("lemma", tokens) == self._symbols.get(self._lemmatise(word), NO_TOKEN)
        return np.asarray(same_word | same_lemma)
