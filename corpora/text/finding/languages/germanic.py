"""German and Dutch: verbs whose particle moves to the end of the clause, and German's capitals on nouns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from corpora.text.finding.entries import Entry
from corpora.text.finding.languages.base import Language, Parted, Reading, Word, all_but
from corpora.text.finding.spelling import HYPHENS, unmarked
from corpora.text.lemmas import CACHED_WORDS, dictionary_lemma

_CLAUSE_END = re.compile(r"[;:!?()]|(?<!\d)\.|,(?!\d)|\s[-–—]\s")
_SENTENCE_OPENING = re.compile(r"[.!?:„“\"»«‚(]|\s[-–—]\s")
_LONGEST_CLAUSE = 40
_GERMAN_AUXILIARIES = frozenset(Reading(verb, "n") for verb in ("haben", "sein", "werden"))
_GERMAN_PARTICIPLE = re.compile(
    r"(?:\w*ge|be|emp|ent|er|hinter|miss|über|unter|ver|voll|wider|zer)\w{2,}(?:t|en|an)|\w+iert"
)
_GERMAN_INFINITIVE = re.compile(r"\w{2,}e[lr]?n|sein|tun")


class _Separating(Language):
    particles: frozenset[str]
    conjunctions: tuple[str, ...]

    def verb_and_particle(self, lemma: str) -> list[tuple[str, str]]:
        return [(lemma.removeprefix(it).strip(), it) for it in sorted(self.particles) if lemma.startswith(it)]

    def parted_particle(self, text: str, words: Sequence[Word], verb: int) -> Parted | None:
        """The first particle that ends the verb's clause."""
        end = _clause(text, words, verb).stop
        for index in range(verb + 1, end):
            word, following = words[index], words[index + 1] if index + 1 < end else None
            is_last = following is None or following.form in self.conjunctions
            if is_last and text[word.start : word.end] in self.particles:
                return Parted((word.start, word.end), word.form)
            if word.form in self.conjunctions and following and text[following.start].islower():
                break  # what follows is likelier a clause than a noun
        return None


class Dutch(_Separating):
    particles = frozenset(
        re.findall(r"\w+", "aan af bij binnen door in mee na neer om op over samen tegen terug toe uit vast voor weg")
    )
    conjunctions = ("en", "of", "maar", "want")


class German(_Separating):
    particles = frozenset(
        re.findall(
            r"\w+",
            """ab an auf aus auseinander bei bereit dar dazu durch ein entgegen fern fest fort frei gegenüber heim her
            herab heran heraus herbei herein herum herunter hervor hin hinaus hinein hinzu hoch kennen los mit nach nahe
            nieder statt teil über um unter vor voran voraus vorbei wahr weg weiter wieder zu zurück zusammen""",
        )
    )
    conjunctions = ("und", "oder", "aber", "sondern", "denn", "als", "wie")

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._read_any_case = lru_cache(CACHED_WORDS)(self._any_case)

    def words(self, text: str, start: int, end: int) -> list[Word]:
        """A noun has a capital and a verb has none, unless the word opens a sentence or the line has one case."""
        line = text[start:end]
        has_one_case = line.islower() or line.isupper()
        words: list[Word] = []
        for word in super().words(text, start, end):
            written = text[word.start : word.end]
            gap = text[words[-1].end : word.start] if words else "."
            if has_one_case or (written[0].isupper() and (written.isupper() or _SENTENCE_OPENING.search(gap))):
                words.append(word._replace(readings=self._read_any_case(written)))
            elif written[0].isupper():
                words.append(word._replace(barred="v"))
            else:
                words.append(word._replace(barred="" if gap and gap in HYPHENS else "n"))
        for index, word in enumerate(words):
            if word.readings & _GERMAN_AUXILIARIES and self._is_function_word(text, words, index):
                words[index] = word._replace(barred=f"{word.barred}v")
        return words

    def _is_function_word(self, text: str, words: Sequence[Word], index: int) -> bool:
        """Whether this form of *haben*, *sein* or *werden* is an auxiliary, or the possessive *sein*."""
        word, clause = words[index], _clause(text, words, index)
        if word.form.startswith("sein") and (word.form != "sein" or not self._ends_verbs(words, index, clause)):
            return True
        takes_infinitive = Reading("werden", "n") in word.readings
        for other in clause:
            written = text[words[other].start : words[other].end]
            is_governed = _GERMAN_PARTICIPLE.fullmatch(written) or (
                takes_infinitive and _GERMAN_INFINITIVE.fullmatch(written)
            )
            stands_right = other == index - 1 or (other > index and self._ends_verbs(words, other, clause))
            if written.islower() and is_governed and stands_right:
                return True
        return False

    def _ends_verbs(self, words: Sequence[Word], index: int, clause: range) -> bool:
        """Whether no noun follows it in the clause, or before a conjunction, as none follows the verbs at its end."""
        rest = takewhile(lambda word: word.form not in self.conjunctions, words[index + 1 : clause.stop])
        return all("n" in word.barred for word in rest)

    def inflects(self, written: str) -> set[Reading]:
        """*Fällen* is a form of *Fall*, and *fällen* is not."""
        lemma = dictionary_lemma(written, self.code)
        readings = {Reading(self.fold(lemma), all_but("n") if lemma[0].isupper() else "n")}
        return readings | {Reading(base, "v") for base in self.shortened(self.fold(written))}

    def _any_case(self, written: str) -> frozenset[Reading]:
        spellings = {unmarked(written).lower()}
        if written.isupper():
            spellings.add(written.lower().replace("ss", "ß"))
        cased = [*spellings, *map(str.capitalize, spellings)]
        return frozenset(reading for each in cased for reading in self.read(each)[1])

    def pos_of(self, entry: Entry) -> str:
        return "n" if not entry.pos and entry.lemma[:1].isupper() else super().pos_of(entry)

    def likeliest_pos(self, text: str, start: int, end: int) -> str:
        return "n" if text[start].isupper() else ""


def _clause(text: str, words: Sequence[Word], index: int) -> range:
    """The words between the punctuation marks on either side of this one."""

    def goes_on_after(place: int) -> bool:
        is_near = 0 <= place < len(words) - 1 and abs(place - index) < _LONGEST_CLAUSE
        return is_near and not _CLAUSE_END.search(text, words[place].end, words[place + 1].start + 1)

    first = last = index
    while goes_on_after(first - 1):
        first -= 1
    while goes_on_after(last):
        last += 1
    return range(first, last + 1)
