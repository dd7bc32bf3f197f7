"""Every feature template, and the ways of choosing among them."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from corpora.text.analysis import Analysis
from corpora.text.arrays import Bools
from corpora.text.word_classes import CONTENT
from ensemble.features.templates import (
    GRAM_LAYERS,
    Bag,
    Capitalisation,
    Characters,
    Frame,
    Nearest,
    Ngram,
    Relation,
    Satellite,
    Sentence,
    Template,
    Topic,
)

WHOLE_CONTEXT = 100
GRAM_LENGTH = 4
GRAM_REACH = 20
_FUNCTION_WORDS = "PBXDCITUWK"
_ANY_CLASS = CONTENT + _FUNCTION_WORDS + ",."
_BIGRAMS = ((-2, -1), (-1, 1), (1, 2))
_TRIGRAMS = ((-3, -2, -1), (-2, -1, 1), (-1, 1, 2), (1, 2, 3))
_ARGUMENTS = {
    "object": "object",
    "modifies": "modified noun",
    "modifier": "modifier",
    "subject": "subject",
    "object of": "governing verb",
    "subject of": "governing verb",
    "particle": "preposition",
    "preposition": "preposition",
    "governing preposition": "preposition",
    "determiner": "determiner",
    "prepositional object": "other argument",
    "complement": "other argument",
    "attached to": "other argument",
    "conjunct": "other argument",
}

TEMPLATES: tuple[Template, ...] = (
    Bag("context lemma", "lemma", WHOLE_CONTEXT, by_distance=True),
    Bag("context word", "word", WHOLE_CONTEXT, by_distance=True),
    Bag("context prefix", "prefix", WHOLE_CONTEXT, by_distance=True),
    Bag("narrow window", "lemma", 3),
    Bag("middle window", "lemma", 8),
    Bag("wide window", "lemma", 20),
    Sentence("sentence", "lemma"),
    Bag("context tag", "tag", 15, _ANY_CLASS, by_distance=True),
    *(Bag("suffix window", "suffix", 3, side=side) for side in (-1, 1)),
    *(Bag("function word window", "word", 4, _FUNCTION_WORDS, side=side) for side in (-1, 1)),
    *(Bag("tag window", "tag", 3, _ANY_CLASS, side=side) for side in (-1, 1)),
    Ngram("target form", "word", (0,)),
    Ngram("target tag", "tag", (0,)),
    Ngram("target tag", "case", (0,)),
    Capitalisation("capitalisation", "word"),
    *(Ngram("left word", layer, (-1,)) for layer in ("word", "lemma")),
    *(Ngram("right word", layer, (1,)) for layer in ("word", "lemma")),
    *(Ngram("target bigram", "word", offsets) for offsets in ((-1, 0), (0, 1))),
    *(Ngram("second word", "lemma", (offset,)) for offset in (-2, 2)),
    *(Ngram("bigram", layer, offsets) for layer in ("word", "lemma") for offsets in _BIGRAMS),
    *(Ngram("trigram", layer, offsets) for layer in ("word", "lemma") for offsets in _TRIGRAMS),
    *(Ngram("adjacent tag", layer, (offset,)) for layer in ("tag", "case") for offset in (-1, 1)),
    *(Ngram("tag n-gram", layer, offsets) for layer in ("tag", "case") for offsets in (*_BIGRAMS, *_TRIGRAMS)),
    *(Nearest("nearest content word", layer, side) for layer in ("lemma", "prefix") for side in (-1, 1)),
    *(Relation(feature_type, "lemma", (relation,)) for relation, feature_type in _ARGUMENTS.items()),
    Relation("other argument", "lemma", ("preposition", "prepositional object")),
    *(Relation("argument tag", "tag", (relation,)) for relation in ("subject", "modifies", "modifier", "complement")),
    Frame("frame", "tag", ("object",)),
    Frame("frame", "tag", ("object", "preposition", "complement")),
    Frame("frame", "tag", ("determiner", "governing preposition")),
    Satellite("satellite", "lemma"),
    Topic("topic", "topic"),
    Characters("context characters", "word", Bag("", "letters", GRAM_REACH, by_distance=True)),
    Characters("target characters", "word", Ngram("", "letters", (0,))),
    *(Characters("adjacent characters", "word", Ngram("", "letters", (offset,))) for offset in (-1, 1)),
)
FEATURE_TYPES = tuple(dict.fromkeys(template.feature_type for template in TEMPLATES))

FEATURE_CLASSES = {
    "bag": "Bag of words",
    "local": "Local n-grams",
    "syntactic": "Syntactic relations",
    "topic": "Document topic",
}

TAG_FORMS = {"full": "Full tags", "two": "First two letters", "one": "First letter"}


def with_derived_layers(analysis: Analysis, tag_form: str = "full") -> Analysis:
    """Add the layers that are cut from others.

    A word's first letters join its derivations and the inflections that a stemmer misses. Its last letters stand for
    its inflection.
    """
    letters = {"full": None, "two": 2, "one": 1}[tag_form]
    return (
        analysis.with_layer("prefix", "word", lambda word: word[:5])
        .with_layer("suffix", "word", lambda word: word[-3:])
        .with_layer("tag", "tag", lambda tag: tag[:letters])
    )


def with_character_grams(analysis: Analysis) -> Analysis:
    """For a language whose words nothing can take apart. Brackets mark where a word starts and ends."""
    for place, layer in enumerate(GRAM_LAYERS):
        analysis = analysis.with_layer(layer, "word", partial(_gram, place))
    return analysis


def _gram(place: int, word: str) -> str:
    gram = f"‹{word}›"[place : place + GRAM_LENGTH]
    return gram if len(gram) == GRAM_LENGTH else ""


def _bag(layer: str) -> Callable[[Template], bool]:
    return lambda template: isinstance(template, Bag) and template.by_distance and template.layer == layer


def _ngrams(layer: str) -> Callable[[Template], bool]:
    return lambda template: isinstance(template, Ngram) and template.layer == layer


FULL_SET = "all"
SUBSETS: dict[str, tuple[str, Callable[[Template], bool]]] = {
    FULL_SET: ("All features", lambda _: True),
    "word_bag": ("Bag of words", _bag("word")),
    "lemma_bag": ("Bag of lemmas", _bag("lemma")),
    "word_ngrams": ("N-grams of words", _ngrams("word")),
    "lemma_ngrams": ("N-grams of lemmas", _ngrams("lemma")),
    "tag_ngrams": ("N-grams of tags", _ngrams("tag")),
    "case_ngrams": ("N-grams of grammatical case", _ngrams("case")),
    "topic": ("Document topic", lambda template: isinstance(template, Topic)),
}
"""Swarthmore's feature subsets: a label, and which templates belong."""


def in_classes(classes: Collection[str]) -> Bools:
    return np.array([template.feature_class in classes for template in TEMPLATES])


def in_subset(name: str) -> Bools:
    return np.array([SUBSETS[name][1](template) for template in TEMPLATES])
