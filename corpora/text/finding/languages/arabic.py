"""Arabic: conjunctions, prepositions, the article and pronouns are written as one with their word."""

import re
from collections.abc import Iterator

from corpora.text.finding.languages.base import Language, Reading
from corpora.text.finding.spelling import unmarked
from corpora.text.lemmas import dictionary_lemma, is_in_dictionary

_ALEFS = str.maketrans("أإآٱ", "اااا")
_CONJUNCTIONS = ("", "و", "ف")
_PROCLITICS = {"": "", "ال": "v", "ب": "v", "بال": "v", "ك": "v", "كال": "v", "ل": "", "لل": "v", "س": "nar"}
"""Each with the parts of speech that never take it."""
_PRONOUNS = ("ه", "ها", "هم", "هما", "هن", "ك", "كم", "كما", "كن", "نا", "ني", "ي")
_BEFORE_PRONOUN = {"ت": "ة", "ا": "ى", "ؤ": "ء", "ئ": "ء", "و": "وا"}
_IMPERFECT = re.compile(r"[يتن](.{3,}?)(?:ون|وا|ان|ين)?")
_NOUN_ENDING = re.compile(r"(.{3,}?)(ا|ان|ين|ون|تان|تين)")
_FUNCTION_WORDS = re.compile(r"[وف]?(?:[لك]?أن|ل?كن|إن|ف?ي|من|عن|ب|ل|علي|إلي|لدي|بين|بعد|مع)(?:ه|ها|هم|هما|نا|ك|كم)?")


class Arabic(Language):
    def fold(self, written: str) -> str:
        """Writers often leave the hamza off an alef."""
        return unmarked(written).lower().translate(_ALEFS)

    def inflects(self, written: str) -> set[Reading]:
        if _FUNCTION_WORDS.fullmatch(written):
            return set()
        # A word that the dictionary has as a lemma keeps its first letter: بعد is not ب and عد.
        is_lemma = is_in_dictionary(written, "ar") and dictionary_lemma(written, "ar") == written
        readings = set[Reading]()
        for host, barred in [(written, "")] if is_lemma else _without_proclitics(written):
            for stem in _without_pronoun(host):
                readings.update(Reading(self.fold(base), barred + more) for base, more in _lemmas(stem))
        return readings


def _without_proclitics(word: str) -> Iterator[tuple[str, str]]:
    for conjunction in _CONJUNCTIONS:
        for proclitic, barred in _PROCLITICS.items():
            host = word.removeprefix(conjunction + proclitic)
            if word.startswith(conjunction + proclitic) and len(host) > 1:
                yield host, barred


def _without_pronoun(word: str) -> Iterator[str]:
    yield word
    for pronoun in _PRONOUNS:
        stem = word.removesuffix(pronoun)
        # The ending ي more often makes an adjective, which the dictionary then has, than it means "my".
        if stem != word and len(stem) > 2 and not (pronoun == "ي" and is_in_dictionary(word, "ar")):
            yield stem
            if stem[-1] in _BEFORE_PRONOUN:
                yield stem[:-1] + _BEFORE_PRONOUN[stem[-1]]


def _lemmas(stem: str) -> Iterator[tuple[str, str]]:
    """With the parts of speech that they bar. The dictionary has one lemma for a spelling, where several are usual."""
    yield stem, ""
    if is_in_dictionary(stem, "ar"):
        yield dictionary_lemma(stem, "ar"), ""
    if noun := _NOUN_ENDING.fullmatch(stem):
        yield noun[1] + ("ة" if noun[2].startswith("ت") else ""), "v"
    if stem.endswith("ات"):
        yield f"{stem[:-2]}ة", "v"
    if stem.endswith(("ت", "وا")):
        yield stem.removesuffix("وا").removesuffix("ت"), "nar"
    if verb := _IMPERFECT.fullmatch(stem):
        yield verb[1], "nar"
        yield f"ا{verb[1]}", "nar"  # the perfect of forms IV and VII to X
