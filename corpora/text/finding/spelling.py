"""Where written words end, and which spellings count as the same."""

import re
import unicodedata

import regex

from corpora.text.tokens import UNSPACED

HYPHENS = "-\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d\u05be"
"""An en dash or a minus sign is often typed for one."""

_UNSPACED = rf"{UNSPACED}\uf900-\ufaff\U00020000-\U0003134f々"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]++"
SPACED_WORD = rf"{_LETTERS}(?:[\xad\u200c\u200d]{_LETTERS})*+"
"""With any soft hyphens and joiners in it. For the `regex` module, as `re` has no class for combining marks."""
UNSPACED_LETTER = rf"[{_UNSPACED}]\p{{M}}*+"
UNSPACED_RUN = re.compile(rf"[{_UNSPACED}]+")

_TYPESETTING = str.maketrans(
    {"\xad": "", "\u200d": "", "ـ": "", "’": "'", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_OPTIONAL_MARKS = regex.compile(
    r"""[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]  # Hebrew vowels and cantillation
    | [\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0730-\u074a]  # Arabic and Syriac vowels
    | (?<=\p{Cyrillic})[\u0300\u0301]  # stress""",
    regex.VERBOSE,
)


def words_pattern(spaced_word: str = SPACED_WORD) -> regex.Pattern[str]:
    """In a script without spaces each letter is a word here, and a segmenter has the last say."""
    plain = "[A-Za-z]++(?=[ ,.])"  # the common case, first for speed
    return regex.compile(f"{plain}|{spaced_word}|{UNSPACED_LETTER}", regex.VERSION1)


def as_typed(written: str) -> str:
    """Without ligatures and soft hyphens, and with accents composed."""
    return unicodedata.normalize("NFC", written.translate(_TYPESETTING))


def unmarked(written: str) -> str:
    """Also without the vowels and stress marks that most writers leave out."""
    return written if written.isascii() else _OPTIONAL_MARKS.sub("", as_typed(written))
