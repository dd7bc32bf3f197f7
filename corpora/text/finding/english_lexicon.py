"""Which entries of a large English dictionary could start at a token. Forms are reduced, as generating all is slow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from corpora.text.finding.english_sentence import Sentence, key_of
from corpora.text.finding.entries import Entry, form_of
from corpora.text.inflection import english_lemmas, rare_singulars
from corpora.text.lemmas import CACHED_WORDS, lemmatiser


class Candidate(NamedTuple):
    entry: Entry
    key: str
    size: int
    """In tokens."""
    how: str
    """`lemma`, `inflected`, `rare` (by a rule that seldom holds) or `solid` (without the text's hyphen)."""


class _Base(NamedTuple):
    key: str
    pos: str
    """The part of speech that its inflection needs; empty for any."""
    how: str


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        self._openings: set[str] = set()
        self._irregular: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for entry in entries:
            key = key_of(entry.lemma)
            self._add(key, entry)
            for form in map(key_of, entry.forms):
                if " " in form:
                    self._add(form, entry)
                elif form != key:
                    self._irregular[form].add((key, entry.pos))
        self._bases = lru_cache(CACHED_WORDS)(self._reduce)

    def _add(self, key: str, entry: Entry) -> None:
        self._entries[key].append(entry)
        while key := key.rpartition(" ")[0]:
            self._openings.add(key)

    def entries(self, key: str) -> list[Entry]:
        return self._entries.get(key, [])

    def candidates(self, sentence: Sentence, first: int) -> list[Candidate]:
        """The words and multiwords that the tokens from this one on could be."""
        found = []
        for base, size in self._paths(sentence, first):
            if size > 1 and sentence.words[first + size : first + size + 1] == ["n't"]:
                continue  # "dogs don't" has no "dog do"
            for entry in self.entries(base.key):
                if base.pos in ("", entry.pos) or not entry.pos:
                    found.append(Candidate(entry, key_of(entry.lemma), size, base.how))
        return [candidate for candidate in found if not _is_left_out(candidate, sentence, first)]

    def _paths(self, sentence: Sentence, first: int) -> Iterator[tuple[_Base, int]]:
        words = sentence.words
        paths, size = self._bases(words[first]), 1
        while paths:
            yield from ((path, size) for path in paths)
            if first + size == len(words):
                break
            following = self._bases(words[first + size])
            paths = [
                _Base(f"{path.key} {base.key}", path.pos or base.pos, path.how if path.pos else base.how)
                for path in paths
                if path.key in self._openings
                for base in following
                if not (path.pos and base.pos)  # one word of a phrase inflects
            ]
            size += 1
        if sentence.is_hyphenated(first):
            yield from ((base._replace(how="solid"), 2) for base in self._bases(words[first] + words[first + 1]))

    def _reduce(self, word: str) -> list[_Base]:
        """The word itself, and the known words that it inflects."""
        bases = [_Base(word, "", "lemma")]
        lemmas = english_lemmas(word).union(self._irregular.get(word, ()))
        bases += [_Base(lemma, pos, "inflected") for lemma, pos in sorted(lemmas) if self._knows(lemma)]
        bases += [_Base(noun, "n", "rare") for noun in sorted(rare_singulars(word)) if self._is_noun(noun)]
        if len(bases) == 1 and word.isalpha() and not self._knows(word):
            lemma = lemmatiser("en")(word)
            bases += [_Base(lemma, pos, "rare") for pos in "nva" if lemma != word]
        return bases

    def _knows(self, key: str) -> bool:
        return key in self._entries or key in self._openings

    def _is_noun(self, key: str) -> bool:
        return len(key) > 1 and any(entry.pos == "n" for entry in self.entries(key))


def _is_left_out(candidate: Candidate, sentence: Sentence, first: int) -> bool:
    if not candidate.entry.left_out:
        return False
    start, end = sentence.spans[first][0], sentence.spans[first + candidate.size - 1][1]
    return form_of(sentence.text[start:end]) in candidate.entry.left_out
