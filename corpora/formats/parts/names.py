"""The spellings of ids, lexelts and languages."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from corpora.text.context import Context

NOT_THIS_WORD = "NOT_THIS_WORD"
"""How files and the API write the answer that has no senses."""

_PARTS_OF_SPEECH = {
    "n": "n", "noun": "n", "propn": "n", "ize": "n",
    "v": "v", "verb": "v", "adi": "v",
    "a": "a", "j": "a", "adj": "a", "adjective": "a",
    "r": "r", "adv": "r", "adverb": "r",
    "p": "",  # SENSEVAL-1's words of undetermined part of speech
}  # fmt: skip

_LANGUAGE_NAMES = {
    "arabic": "ar", "basque": "eu", "catalan": "ca", "chinese": "zh", "croatian": "hr", "czech": "cs", "danish": "da",
    "dutch": "nl", "english": "en", "estonian": "et", "french": "fr", "german": "de", "italian": "it",
    "japanese": "ja", "korean": "ko", "portuguese": "pt", "romanian": "ro", "russian": "ru", "sp": "es",
    "spanish": "es", "swedish": "sv", "turkish": "tr",
}  # fmt: skip

SPLIT_NAMES = {"unlabelled": "unlabell?ed", "train": "train(ing)?|dev|val(id(ation)?)?", "test": "test|eval(uation)?"}

_WHITE_SPACE = re.compile(r"\s")
_WHOLE_NUMBER = re.compile(r"^(\d+)\.0+$")
_SENSE_KEY = re.compile(r"[^%]+%[1-5]:\d\d:\d\d:[^:]*:\d*")


def key_spelling(name: str) -> str:
    """An id as key files write it, where white space separates fields."""
    if name.isprintable():  # then its only white space is the space, and this is several times as fast
        return name.replace(" ", "_")
    return _WHITE_SPACE.sub("_", name)


def loose_spelling(name: str) -> str:
    """An id without its accents and case, for files that dropped them."""
    letters = unicodedata.normalize("NFD", key_spelling(name).casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def bare_spelling(name: str) -> str:
    """An id or a label without what typing or a spreadsheet may change: case, outer spaces, and the `.0` of `7.0`."""
    return _WHOLE_NUMBER.sub(r"\1", key_spelling(name.strip()).casefold())


class NearMisses:
    """Listed ids or labels, for telling which one is meant by a name that has only the same `bare_spelling`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_bare: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self._by_bare[bare_spelling(name)].add(name)

    def meant_by(self, name: str) -> str:
        """The name itself, unless it is a spelling of exactly one."""
        alike = self._by_bare.get(bare_spelling(name), set())
        return min(alike) if len(alike) == 1 else name


def part_of_speech(name: str) -> str | None:
    """One of n, v, a and r; empty for "undetermined"; None for a name that is no part of speech."""
    return _PARTS_OF_SPEECH.get(name.strip().lower().removesuffix("."))


def split_lexelt(name: str) -> tuple[str, str]:
    """The lemma and part of speech in `art.n`, `interest-n` or `altxatu.ADI`; `actuar` has only a lemma."""
    match = re.fullmatch(r"(.+)[.-](\w+)", name)
    if match and (pos := part_of_speech(match[2])) is not None:
        return match[1], pos
    return name, ""


def lexelt_name(lemma: str, pos: str) -> str:
    return f"{key_spelling(lemma)}.{pos}" if pos else key_spelling(lemma)


def made_id(lexelt: str, context: Context) -> str:
    """For an instance that has no id: one that stays the same when its file is sorted, extended or imported again."""
    return f"{lexelt}.{hashlib.sha256(repr((context.text, context.spans)).encode()).hexdigest()[:12]}"


def split_named(name: str) -> str | None:
    return next((split for split, pattern in SPLIT_NAMES.items() if re.fullmatch(pattern, name.lower())), None)


def is_all_words_id(name: str) -> bool:
    """Whether it is an id such as `d000.s001.t002` or SemCor's `br-a01.s001.t002`, which needs no lexelt."""
    return bool(re.search(r"(^|\.)(d|br-[a-r])\d+\.s\d+\.[th]\d+$", name))


def is_sense_key(name: str) -> bool:
    """Whether it is a WordNet sense key, such as `bank%1:14:00::`."""
    return bool(_SENSE_KEY.fullmatch(name))


def language_code(name: str) -> str | None:
    """The shortest ISO 639 code for a code or an English name."""
    import langcodes  # slow to import, and the scorer has no use for it

    name = name.strip().lower()
    if name in _LANGUAGE_NAMES:
        return _LANGUAGE_NAMES[name]
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8})?", name):
        return None
    return langcodes.Language.get(re.split("[-_]", name)[0]).language or "und"


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `2` before `10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part) if at % 2 else 0, part) for at, part in enumerate(parts)]
