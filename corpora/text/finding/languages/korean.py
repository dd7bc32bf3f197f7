"""Korean: particles and endings are written as one with their word.

Kiwi, from the extra `korean`, analyses each sentence. Without it, a noun's particles are taken off by rule.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from corpora.text.finding.languages.base import Language, Reading, Word, all_but
from corpora.text.finding.spelling import words_pattern

_PARTICLES = re.compile(
    """들?(?:
        (?:이|가|을|를|의|께서)
      | (?:에서|에게서?|에다|에|한테서?|께|으?로(?:서|써|부터)?|와|과|하고|이?랑|처럼|보다|만큼|같이|대로|마다|밖에)?
        (?:부터|까지|조차|마저|뿐|만)?(?:은|는|도|의|이?나|이?라도|이?야|이|가|을|를)?
      | (?:이다|입니다|이에요|예요|이었다|였다|이?며|이고|이?지만|이?라고|이?라는|이?란|이?면|인|인데|이자)
    )""",
    re.VERBOSE,
)
_AFTER_CONSONANT = ("이", "을", "은", "과", "으")
_AFTER_VOWEL = ("가", "를", "는", "와", "랑", "예", "였", "며", "지", "라", "란", "면", "나", "야")
_BY_TAG = {"NN": "n", "NR": "n", "NP": "n", "XR": "n", "VV": "v", "VA": "va", "VX": "va", "MA": "r", "MM": "a"}
_VERBALISERS = {"XSV": "v", "XSA": "va"}
_ATTACHED = ("J", "E", "XS", "VCP", "Z")
_LOCK = threading.Lock()


class _Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    end: int


class Korean(Language):
    pattern = words_pattern(r"\p{Hangul}++|[[\p{L}\p{N}\p{M}]--[\p{Hangul}\p{Han}]]++")  # 3년 is two words

    def shortfall(self) -> str:
        if has_kiwi():
            return ""
        return (
            "Inflected Korean verbs and adjectives are missed, and so are nouns within compounds. "
            "To find them, install Kiwi beside wsdweb, with “pip install kiwipiepy”."
        )

    def inflects(self, written: str) -> set[Reading]:
        cuts = (cut for cut in range(1, len(written)) if _takes(written[cut - 1], written[cut:]))
        return {Reading(written[:cut], all_but("n")) for cut in cuts}

    def words(self, text: str, start: int, end: int) -> list[Word]:
        spaced = super().words(text, start, end)
        if not has_kiwi():
            return spaced
        with _LOCK:
            tokens = _kiwi().tokenize(text[start:end])
        morphemes = [_Morpheme(it.form, it.tag[:3], start + it.start, start + it.end) for it in tokens]
        words, first = [], 0
        for word in spaced:
            while first < len(morphemes) and morphemes[first].start < word.start:
                first += 1
            last = first
            while last < len(morphemes) and morphemes[last].start < word.end:
                last += 1
            is_hangul = "가" <= word.form[0] <= "힣"
            words += self._analysed(text, word, morphemes[first:last]) if is_hangul and first < last else [word]
        return words

    def _analysed(self, text: str, word: Word, morphemes: Sequence[_Morpheme]) -> list[Word]:
        """Each stem with what is attached to it, and each run of stems, as a lemma may be a compound."""
        stems = [index for index, it in enumerate(morphemes) if index == 0 or not it.tag.startswith(_ATTACHED)]
        words = []
        for first in stems:
            for end in reversed([*(index for index in stems if index > first), len(morphemes)]):
                span = morphemes[first].start, morphemes[end].start if end < len(morphemes) else word.end
                form, readings = self.fold(text[slice(*span)]), set(_readings(morphemes[first:end]))
                if len(form) > 1 or not readings:
                    readings.add(Reading(form))  # in case Kiwi took a word's last syllable for a particle
                else:
                    readings.update([Reading(form, reading.barred) for reading in readings])
                if form:
                    words.append(Word(*span, form, frozenset(readings)))
        return words


def _readings(morphemes: Sequence[_Morpheme]) -> Iterator[Reading]:
    """The lemma ends with the last stem, or with a suffix after it. 말했다 is the verb 말하다, and not the noun 말."""
    lemma, found = "", list[Reading]()
    for morpheme in morphemes:
        lemma += morpheme.form
        if pos := _VERBALISERS.get(morpheme.tag) or _BY_TAG.get(morpheme.tag[:2]):
            barred = "".join(other for other in "nvar" if other not in pos)
            found = [Reading(f"{lemma}다" if "v" in pos else lemma, barred)]
        elif morpheme.tag == "XSN":
            found.append(Reading(lemma, all_but("n")))
    return iter(found)


def _takes(syllable: str, particles: str) -> bool:
    """Whether these particles can follow this syllable. Many have one form after a vowel and one after a consonant."""
    if not "가" <= syllable <= "힣" or not _PARTICLES.fullmatch(particles):
        return False
    ends_in_vowel = (ord(syllable) - ord("가")) % 28 == 0
    if ends_in_vowel:
        return particles in ("이다", "이고", "이며", "이자") or not particles.startswith(_AFTER_CONSONANT)
    return not particles.startswith(_AFTER_VOWEL)


@cache
def has_kiwi() -> bool:
    return find_spec("kiwipiepy") is not None


@cache
def _kiwi() -> Any:
    # Its dictionaries of names and of typing errors cost time and memory, and hide common words within names.
    return import_module("kiwipiepy").Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)
