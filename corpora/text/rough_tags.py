"""Rough tags for a language that has a file in `word_lists/`: its function words, then word endings, else noun.

A line of such a file is a tag and its words. A word that starts with a hyphen is an ending.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from corpora.text.lemmas import CACHED_WORDS, lemmatiser, normalise

_FOLDER = Path(__file__).with_name("word_lists")
LANGUAGES = frozenset(path.stem for path in _FOLDER.glob("*.txt"))

_TAG_OF_POS = {"n": "NN", "v": "VB", "a": "JJ", "r": "RB"}
_SPANISH_VERB_FORMS = (
    (("ar", "er", "ir", "ír", "rse", "rlo", "rla", "rle", "rlos", "rlas", "rles"), "VB"),
    (("ndo", "ndose"), "VBG"),
    (("ado", "ada", "ados", "adas", "ido", "ida", "idos", "idas"), "VBN"),
    (("ó", "ron", "aba", "aban", "ía", "ían"), "VBD"),
)


def tag_roughly(language: str, forms: list[str], target: int, pos: str) -> list[str]:
    tags = list(map(_tagger(language), forms))
    for index in range(1, len(forms)):
        if forms[index][:1].isupper() and tags[index - 1] != "." and tags[index].startswith(("NN", "VB", "JJ")):
            tags[index] = "NNP"
        elif language == "es" and tags[index] == "VBZ" and tags[index - 1] in ("DT", "PRP$", "IN"):
            # The dictionary takes many nouns for the finite verbs that are spelt like them.
            tags[index] = "NN"
    if pos and not tags[target].startswith(_TAG_OF_POS[pos]):
        tags[target] = _TAG_OF_POS[pos]
    return tags


@cache
def _tagger(language: str) -> Callable[[str], str]:
    lines = (line.split() for line in (_FOLDER / f"{language}.txt").read_text(encoding="utf-8").splitlines())
    listed = {word: tag for tag, *words in lines for word in words}
    lemmatise = lemmatiser(language)

    @lru_cache(CACHED_WORDS)
    def tag(form: str) -> str:
        word = normalise(form)
        if not word[:1].isalpha():
            if word[:1].isdigit():
                return "CD"
            if word in (".", "!", "?"):
                return "."
            return word if word in ',"' else ":"
        # Some corpora join a compound preposition into one token, which then behaves as its last word.
        if known := listed.get(word.rpartition("_")[2]):
            return known
        if language == "es" and len(word) > 2 and lemmatise(word).endswith(("ar", "er", "ir", "ír")):
            return next((tag for endings, tag in _SPANISH_VERB_FORMS if word.endswith(endings)), "VBZ")
        endings = (f"-{word[start:]}" for start in range(2, len(word)))
        return next((listed[ending] for ending in endings if ending in listed), "NN")

    return tag
