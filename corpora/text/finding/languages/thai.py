"""Thai: common function words are spelt like nouns. PyThaiNLP's tagger, from the extra `thai`, tells them apart."""

import os
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise

from corpora.text.finding.languages.base import Language
from corpora.text.finding.segmenting import word_edges

_TAGGED_REACH = 30
_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")


class Thai(Language):
    def shortfall(self) -> str:
        if has_tagger():
            return ""
        return (
            "Thai function words are taken for the nouns that are spelt like them. "
            "To tell them apart, install PyThaiNLP beside wsdweb, with “pip install pythainlp”."
        )

    def is_word(self, text: str, start: int, end: int, pos: str) -> bool:
        if not super().is_word(text, start, end, pos):
            return False
        return pos != "n" or not has_tagger() or not _is_function_word(text, start, end)


def _is_function_word(text: str, start: int, end: int) -> bool:
    left = max(0, start - _TAGGED_REACH)
    near = text[left : end + _TAGGED_REACH]
    spans = [(first, last) for first, last in pairwise(word_edges(near)) if not near[first:last].isspace()]
    if (own := (start - left, end - left)) not in spans:
        return False
    tagged = _tagger()([near[first:last] for first, last in spans])
    return tagged[spans.index(own)][1] not in _CONTENT_TAGS


@cache
def has_tagger() -> bool:
    return find_spec("pythainlp") is not None


@cache
def _tagger() -> Callable[[list[str]], list[tuple[str, str]]]:
    # The model is in the package, so it needs no folder in the user's home.
    os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
    return partial(import_module("pythainlp.tag").pos_tag, engine="perceptron", corpus="tud")
