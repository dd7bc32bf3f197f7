"""Senses that name a collocation, such as `art_gallery%1:06:00::` or `pisu astun.S`, and where their words occur."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corpora.text.analysis import NO_TOKEN, Analysis
from corpora.text.arrays import Bools, Ints
from corpora.text.lemmas import lemmatiser, normalise
from corpora.text.word_classes import CONTENT

WINDOW = 2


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


def names_a_phrase(sense: str, lemma: str) -> bool:
    return _words_around(sense, normalise(lemma)) is not None


def find_collocations(
    analysis: Analysis, senses: Sequence[str], lemma: str, language: str, mode: str
) -> list[Collocation]:
    """The collocations that these senses name, shortest first so that a longer one overrules its own part."""
    if mode == "off":
        return []
    named = [_words_around(sense, normalise(lemma)) for sense in senses]
    finder = _Finder(analysis, language)
    return [
        Collocation(
            (*before, lemma, *after),
            np.array([name == (before, after) for name in named]),
            finder.in_place(before, after) if mode == "restrict" else finder.in_window(before + after, mode),
            finder.as_satellites(before + after),
        )
        for before, after in sorted(filter(None, set(named)), key=lambda name: (len(name[0] + name[1]), name))
    ]


def restricted_senses(
    collocations: Sequence[Collocation], rows: Ints, gold: Bools, size: int, asked: Sequence[Collocation] = ()
) -> Bools:
    """(size, S) the senses that each instance may have, judging each collocation by these training rows.

    A collocation's senses are barred where its words are absent, unless training mostly has them there. They are the
    only candidates where its words are present, unless training too often has other senses there.
    `asked` has the same collocations as found in other instances, to answer for those instead.
    """
    allowed = np.ones((size, gold.shape[1]), bool)
    decided = []
    for collocation, found in zip(collocations, asked or collocations, strict=True):
        has_sense = gold[:, collocation.senses].any(axis=1)
        present = collocation.nearby | collocation.marked
        if (has_sense & ~present[rows]).sum() <= (has_sense & present[rows]).sum():
            allowed[np.ix_(~(found.nearby | found.marked), collocation.senses)] = False
        for cue, where in zip(collocation.cues, found.cues, strict=True):
            if (has_sense & cue[rows]).sum() >= 2 * (~has_sense & cue[rows]).sum():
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


def _words_around(sense: str, lemma: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The words before and after the lemma in the sense's name, if that is a phrase."""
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


class _Finder:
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
