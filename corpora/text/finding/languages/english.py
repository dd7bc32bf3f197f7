"""English: inflections by rule, a tagger for words that are spelt alike, and particles after their verb's object."""

from collections.abc import Sequence

from corpora.text.context import Context
from corpora.text.english import tag_english
from corpora.text.finding.english_sentence import PARTICLES, Sentence
from corpora.text.finding.languages.base import UNSTATED, Language, Parted, Reading, Word, all_but
from corpora.text.finding.spelling import SPACED_WORD, words_pattern
from corpora.text.inflection import english_lemmas
from corpora.text.lemmas import lemmatiser
from corpora.text.tokens import tokenise

_BY_PENN_TAG = {"N": "n", "V": "v", "J": "a", "R": "r"}
_TAGGED_REACH = 80
_PARTICLE_REACH = 10


class English(Language):
    pattern = words_pattern(rf"{SPACED_WORD}(?:['’][tT]\b)?")  # "won't" does not hold "won"

    def inflects(self, written: str) -> set[Reading]:
        word = self.fold(written)
        lemmas = english_lemmas(word)
        # A word with no part of speech is taken for a noun or a verb, as a banker is not more bank.
        readings = {Reading(lemma, all_but(pos) + (UNSTATED if pos in "ar" else "")) for lemma, pos in lemmas}
        listed = lemmatiser("en")(word)
        by_rule = any(lemma == listed for lemma, _ in lemmas)
        return readings | {Reading(listed, all_but("") if by_rule else "")}

    def bases_of(self, written: str, pos: str, in_phrase: bool) -> set[str]:
        return {self.fold(written)}

    def likeliest_pos(self, text: str, start: int, end: int) -> str:
        left = max(0, start - _TAGGED_REACH)
        tokens = tokenise(Context(text[left:end], ((start - left, end - left),)))
        return _BY_PENN_TAG.get(tag_english(tokens.forms, tokens.target, "")[tokens.target][0], "")

    def verb_and_particle(self, lemma: str) -> list[tuple[str, str]]:
        verb, _, particle = lemma.partition(" ")
        return [(verb, particle)] if particle in PARTICLES else []

    def parted_particle(self, text: str, words: Sequence[Word], verb: int) -> Parted | None:
        last = words[min(verb + _PARTICLE_REACH, len(words) - 1)]
        sentence = Sentence(text, words[verb].start, last.end)
        index = sentence.parted_particle(0)
        return Parted(sentence.spans[index], sentence.words[index]) if index else None
