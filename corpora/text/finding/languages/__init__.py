"""What the finder knows of each language's words: one file for a language that needs more than a dictionary."""

from functools import cache

from corpora.text.finding.languages.arabic import Arabic
from corpora.text.finding.languages.base import Language
from corpora.text.finding.languages.english import English
from corpora.text.finding.languages.germanic import Dutch, German
from corpora.text.finding.languages.hebrew import Hebrew
from corpora.text.finding.languages.korean import Korean
from corpora.text.finding.languages.thai import Thai
from corpora.text.finding.languages.turkish import Turkish

_SPECIAL: dict[str, type[Language]] = {
    "ar": Arabic,
    "az": Turkish,
    "de": German,
    "en": English,
    "he": Hebrew,
    "ko": Korean,
    "nl": Dutch,
    "th": Thai,
    "tr": Turkish,
}


@cache
def language_of(code: str) -> Language:
    return _SPECIAL.get(code, Language)(code)
