"""Offers the words of a text that are worth disambiguating, to someone who came with no list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import stopwordsiso

from corpora.formats.parts.names import lexelt_name, part_of_speech
from corpora.formats.parts.wordnets import Word, Wordnet
from corpora.formats.records import Document
from corpora.text.english import english_class, is_common_word, tag_english
from corpora.text.finding.languages import language_of
from corpora.text.finding.languages.turkish import Turkish
from corpora.text.finding.segmenting import split_unspaced
from corpora.text.finding.spelling import UNSPACED_RUN
from corpora.text.inflection import english_lemmas
from corpora.text.lemmas import base_form_kind, dictionary_lemma, lemmatiser, normalise
from corpora.text.tokens import split_words

OFFERED = 30
_CHARACTERS_READ = 2_000_000
_BY_CLASS = {"N": "n", "V": "v", "J": "a"}
_CONTENT_TAGS = ("NOUN", "VERB", "ADJ")
_FRAGMENT = re.compile(r"[\x00-\x7f]{1,2}|[\u3040-\u309f]{1,2}")
"""Too short for a content word: in plain Latin letters, or in the hiragana of a Japanese ending."""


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
            forms.update(_forms(document.text[: round(share * len(document.text))]))
    words = Counter({form: count for form, count in forms.items() if form[0].isalpha()})
    uses.update(_english(words) if language == "en" else _untagged(words, language))
    return uses


def _forms(text: str) -> Iterator[str]:
    """The text's words, also in scripts that are written without spaces."""
    yield from split_words(UNSPACED_RUN.sub(" ", text))
    for run in UNSPACED_RUN.findall(text):
        yield from split_unspaced(run)


def _in_parse(document: Document) -> Iterator[Word]:
    for sentence in document.sentences:
        for word in sentence:
            if word.universal_tag in _CONTENT_TAGS:
                yield word.lemma or word.form, part_of_speech(word.universal_tag) or ""


def _english(forms: Counter[str]) -> Counter[Word]:
    """Each form counts for its likeliest part of speech."""
    uses = Counter[Word]()
    for form, count in forms.items():
        (tag,) = tag_english([form], 0, "")
        word = normalise(form)
        if len(word) > 2 and (pos := _BY_CLASS.get(english_class(word, tag))):
            uses[_english_lemma(word, pos), pos] += count
    return uses


def _english_lemma(word: str, pos: str) -> str:
    """The lemmatiser's, unless that is an obsolete spelling, as *deposite* is for *deposited*."""
    lemma = lemmatiser("en")(word)
    if is_common_word(lemma):
        return lemma
    known = [other for other, its_pos in english_lemmas(word) if its_pos == pos and is_common_word(other)]
    return min(known, default=lemma)


def _untagged(forms: Counter[str], language: str) -> Counter[Word]:
    """A list of stop words tells the function words. Where there are only stems, the commonest form names a word."""
    stop_words, lemmatise, rules = stopwordsiso.stopwords(language), lemmatiser(language), language_of(language)
    has_lemmas = base_form_kind(language) == "lemmas"
    if language == "ko":
        forms = _without_particles(forms)
    uses, names = Counter[Word](), dict[str, str]()
    for form, count in forms.most_common():
        word = normalise(rules.fold(form) if isinstance(rules, Turkish) else form)
        base = _german_lemma(form) if language == "de" else lemmatise(word)
        if stop_words.isdisjoint((word, base.lower())) and not _FRAGMENT.fullmatch(word):
            uses[names.setdefault(base, base if has_lemmas else word), ""] += count
    return uses


def _german_lemma(form: str) -> str:
    """Capitals tell *Essen* from *essen*. The dictionary has old spellings, such as *Schloß*."""
    lemma = dictionary_lemma(form, "de")
    return f"{lemma[:-1]}ss" if lemma.endswith("ß") and "ss" in form else lemma


def _without_particles(forms: Counter[str]) -> Counter[str]:
    """A Korean word's last syllable may only look like a particle, so the noun must be seen in two forms."""
    korean = language_of("ko")
    nouns = {form: [form, *sorted(reading.base for reading in korean.inflects(form))] for form in forms}
    seen = Counter(noun for own in nouns.values() for noun in own)
    bare = Counter[str]()
    for form, count in forms.items():
        bare[max(nouns[form], key=seen.__getitem__)] += count
    return bare
