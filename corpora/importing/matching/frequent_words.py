"""Offers the words of a text that are worth disambiguating, to someone who came with no list."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import stopwordsiso

from corpora.formats.parts.names import lexelt_name, part_of_speech
from corpora.formats.parts.wordnets import Word, Wordnet
from corpora.formats.records import Document
from corpora.text.english import english_class, tag_english
from corpora.text.lemmas import base_form_kind, lemmatiser, normalise
from corpora.text.tokens import split_words

OFFERED = 30
_CHARACTERS_READ = 2_000_000
_BY_CLASS = {"N": "n", "V": "v", "J": "a"}
_CONTENT_TAGS = ("NOUN", "VERB", "ADJ")


class Offer(NamedTuple):
    word: str
    """As a list of words would have it."""
    uses: int
    senses: int | None
    """None with no wordnet to count them in."""


def frequent_words(documents: Sequence[Document], language: str, wordnets: Sequence[Wordnet]) -> list[Offer]:
    """The commonest content words. With a wordnet, only those that it gives several senses."""
    uses = _count(documents, language)
    if not wordnets:
        return [Offer(lexelt_name(*word), count, None) for word, count in uses.most_common(OFFERED)]
    ambiguous: dict[str, dict[Word, int]] = defaultdict(dict)
    for wordnet in wordnets:
        for word, senses in wordnet.senses.items():
            if len(senses) > 1:
                ambiguous[word[0].lower()].setdefault(word, len(senses))
    offers: dict[Word, Offer] = {}
    for (lemma, pos), count in uses.most_common():
        fitting = {word: size for word, size in ambiguous[lemma.lower()].items() if not pos or word[1] == pos}
        if fitting and len(offers) < OFFERED:
            word = max(fitting, key=fitting.__getitem__)
            offers.setdefault(word, Offer(lexelt_name(*word), count, fitting[word]))
    return list(offers.values())


def _count(documents: Sequence[Document], language: str) -> Counter[Word]:
    """In a long text, the start of each document stands for the rest."""
    share = min(1.0, _CHARACTERS_READ / max(1, sum(len(document.text) for document in documents)))
    uses, forms = Counter[Word](), Counter[str]()
    for document in documents:
        if document.sentences:
            uses.update(_in_parse(document))
        else:
            forms.update(split_words(document.text[: round(share * len(document.text))]))
    words = Counter({form: count for form, count in forms.items() if form[0].isalpha()})
    uses.update(_english(words) if language == "en" else _untagged(words, language))
    return uses


def _in_parse(document: Document) -> Iterator[Word]:
    for sentence in document.sentences:
        for word in sentence:
            if word.universal_tag in _CONTENT_TAGS:
                yield word.lemma or word.form, part_of_speech(word.universal_tag) or ""


def _english(forms: Counter[str]) -> Counter[Word]:
    """Each form counts for its likeliest part of speech."""
    uses, lemmatise = Counter[Word](), lemmatiser("en")
    for form, count in forms.items():
        (tag,) = tag_english([form], 0, "")
        word = normalise(form)
        if len(word) > 2 and (pos := _BY_CLASS.get(english_class(word, tag))):
            uses[lemmatise(word), pos] += count
    return uses


def _untagged(forms: Counter[str], language: str) -> Counter[Word]:
    """A list of stop words tells the function words. Where there are only stems, the commonest form names a word."""
    stop_words, lemmatise = stopwordsiso.stopwords(language), lemmatiser(language)
    has_lemmas = base_form_kind(language) == "lemmas"
    uses, names = Counter[Word](), dict[str, str]()
    for form, count in forms.most_common():
        word = normalise(form)
        base = lemmatise(word)
        if word not in stop_words and base not in stop_words and (len(word) > 2 or not word.isascii()):
            uses[names.setdefault(base, base if has_lemmas else word), ""] += count
    return uses
