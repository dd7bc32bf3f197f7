"""Turkish and Azerbaijani: the dotted and the dotless i, suffixes after an apostrophe, and verbs cited in -mak."""

import re

from corpora.text.finding.languages.base import Language, Reading, Word
from corpora.text.finding.spelling import SPACED_WORD, unmarked, words_pattern
from corpora.text.lemmas import dictionary_lemma, is_in_dictionary

_CAPITALS = str.maketrans("Iİ", "ıi")
_CIRCUMFLEXES = str.maketrans("âîû", "aiu")
_INFINITIVE = re.compile("(?<=..)m[aeə][kq]$")
_FUNCTION_WORDS = ("de", "değin", "dek", "diye", "dolayı", "gerek", "göre", "karşın", "olarak")
"""The clitics and postpositions that are spelt like forms of verbs."""
_FINITE = re.compile("[dt][ıiuü]|m[ıiuü]ş|s[ae]")
_SHORTEST_STEM = 4
_VOWELS = str.maketrans("aeıiuü", "AAIIII")
_NOMINAL = re.compile(
    r"""(?:lAr)? (?:I?[mn](?:Iz)?|s?I)?  # number and possessor
    (?:[yn]?[IA]|n?[dt]An?|n?In|y?lA|n?[cç]A)? (?:kI.*)?  # case
    (?:[dt]Ir.*|y?[dt]I[mnk]?|y?mIş.*|y?sA[mnk]?|y?kAn|y?I[mz]|sIn(?:Iz)?)?  # the copula""",
    re.VERBOSE,
)
_VERBAL = re.compile(r"$|m[AI]|I?yor|y?AcA|y?Ab|y?Am|y?A(?:rAk|lIm|yIm|n)|[dt]I|[AI]?r|s[AI]|y?I[pnş]|I?[ln]|z|t")


class Turkish(Language):
    pattern = words_pattern(rf"{SPACED_WORD}(?:['’]{SPACED_WORD})?")

    def fold(self, written: str) -> str:
        return unmarked(written).translate(_CAPITALS).lower().translate(_CIRCUMFLEXES)

    def words(self, text: str, start: int, end: int) -> list[Word]:
        words = super().words(text, start, end)
        return [word._replace(barred="v") if word.form in _FUNCTION_WORDS else word for word in words]

    def inflects(self, written: str) -> set[Reading]:
        stem, apostrophe, _ = written.partition("'")
        word = self.fold(stem)
        readings = super().inflects(word)
        if apostrophe:
            return {Reading(base, "v") for base, _ in [Reading(word), *readings]}
        if self.code == "tr" and not is_in_dictionary(word, "tr"):
            # No dictionary has every chain of suffixes, but it has the start of the chain.
            openings = (word[:size] for size in range(len(word) - 1, _SHORTEST_STEM, -1))
            if known := next((opening for opening in openings if is_in_dictionary(opening, "tr")), None):
                readings.add(Reading(self.fold(dictionary_lemma(known, "tr"))))
        return {Reading(base, _barred(base, word)) for base, _ in readings} if self.code == "tr" else readings

    def likeliest_pos(self, text: str, start: int, end: int) -> str:
        """A noun can take the endings of tense too, but seldom does."""
        return "v" if _FINITE.search(self.fold(text[start:end]), 2) else "n"

    def bases_of(self, written: str, pos: str, in_phrase: bool) -> set[str]:
        bases = super().bases_of(written, pos, in_phrase)
        return bases | {_INFINITIVE.sub("", self.fold(written))} if pos == "v" else bases


def _barred(base: str, word: str) -> str:
    """The dictionary has no parts of speech, but the suffixes tell *yazda* (in summer) from *yazacak* (will write)."""
    if word[: len(base) - 1] != base[:-1]:
        return ""
    suffixes = word[len(base) :].translate(_VOWELS)
    is_nominal, is_verbal = _NOMINAL.fullmatch(suffixes), _VERBAL.match(suffixes)
    if is_nominal and not is_verbal:
        return "v"
    return "n" if is_verbal and not is_nominal else ""
