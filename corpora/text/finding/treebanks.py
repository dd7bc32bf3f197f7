"""A treebank's words as the finder reads them: the file's lemma decides, and a word with none goes by its form."""

from collections.abc import Sequence

from corpora.text.context import ParsedWord
from corpora.text.finding.languages.base import Language, Parted, Reading, Word, all_but

_BY_UNIVERSAL_TAG = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}
_PARTICLES = ("compound:prt", "prt", "svp")


def word_of(parsed: ParsedWord, language: Language) -> Word:
    form, readings, _ = language.read(parsed.form)
    barred = all_but(_BY_UNIVERSAL_TAG.get(parsed.universal_tag, "")) if parsed.universal_tag else ""
    if parsed.lemma:
        readings = frozenset(map(Reading, _lemmas(parsed, language)))
    return Word(parsed.start, parsed.end, form, readings, barred)


def _lemmas(parsed: ParsedWord, language: Language) -> set[str]:
    """Some treebanks mark the parts of a compound with `#`, and Korean ones list morphemes with `+`."""
    lemmas = {" ".join(language.split(parsed.lemma)), parsed.lemma.replace("#", "")}
    if language.code == "ko":
        morphemes = parsed.lemma.split("+")
        stems = {"".join(morphemes[:size]) for size in range(1, len(morphemes) + 1)}
        lemmas |= {f"{stem}다" for stem in stems} if parsed.universal_tag in ("VERB", "ADJ", "AUX") else stems
    return set(map(language.fold, lemmas))


def particles_of(sentence: Sequence[ParsedWord], language: Language) -> dict[int, Parted]:
    """By the index of their verb."""
    particles = (word for word in sentence if word.dependency in _PARTICLES)
    return {word.head: Parted((word.start, word.end), language.fold(word.form)) for word in particles}
