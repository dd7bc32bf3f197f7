"""Words, their lemmas or stems, and their endings."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

import simplemma
import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from corpora.text.basque import basque_stem

CACHED_WORDS = 1 << 18
NUMBER = "<number>"

_PLAIN_PUNCTUATION = {"``": '"', "''": '"', "“": '"', "”": '"', "«": '"', "»": '"', "‘": '"', "—": "--", "–": "--"}
_SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb"}


@lru_cache(CACHED_WORDS)
def normalise(form: str) -> str:
    """Lower case, composed accents, and one spelling of each quotation mark and dash."""
    return _PLAIN_PUNCTUATION.get(form) or unicodedata.normalize("NFC", form).lower().replace("’", "'")


def base_form_kind(language: str) -> Literal["lemmas", "stems"] | None:
    """What `lemmatiser` can give for this language."""
    if _SIMPLEMMA_CODES.get(language, language) in SUPPORTED_LANGUAGES:
        return "lemmas"
    return "stems" if stemmer(language) else None


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """From a normalised word to its lemma; failing a dictionary its stem; failing that the word itself."""
    code = _SIMPLEMMA_CODES.get(language, language)
    stem = stemmer(language)

    @lru_cache(CACHED_WORDS)
    def lemmatise(word: str) -> str:
        if word[:1].isdigit():
            return NUMBER
        if code in SUPPORTED_LANGUAGES and word[:1].isalpha():
            return simplemma.lemmatize(word, lang=code).lower()
        return stem(word) if stem else word

    return lemmatise


def dictionary_lemma(written: str, language: str) -> str:
    """For a language that has lemmas. Unlike `lemmatiser`, it goes by the word's capitals, and keeps the lemma's."""
    return simplemma.lemmatize(written, lang=_SIMPLEMMA_CODES.get(language, language)) if written else ""


def is_in_dictionary(written: str, language: str) -> bool:
    return bool(written) and simplemma.is_known(written, lang=_SIMPLEMMA_CODES.get(language, language))


@cache
def stemmer(language: str) -> Callable[[str], str] | None:
    if language == "eu":
        return basque_stem
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language).stemWord
    except (KeyError, UnicodeError):
        return None
    return stem
