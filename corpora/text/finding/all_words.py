"""Finds every content word of an English text that a dictionary as large as WordNet has."""

from collections.abc import Iterable, Iterator

from corpora.text.finding.english_choice import NO_TARGET, choose, options_at, pos_of
from corpora.text.finding.english_lexicon import Candidate, Lexicon
from corpora.text.finding.english_sentence import Sentence, sentences
from corpora.text.finding.entries import Entry, Found


class AllWordsFinder:
    """Each word or multiword gets the part of speech that it has in its sentence.

    Function words, auxiliaries, numerals and people's names are passed over, though WordNet spells entries like them.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._lexicon = Lexicon(entries)

    def find(self, text: str) -> Iterator[Found]:
        """In order, and none overlaps another."""
        for sentence in sentences(text):
            yield from self._in_sentence(sentence)

    def _in_sentence(self, sentence: Sentence) -> Iterator[Found]:
        index, before = 0, NO_TARGET
        particle = None
        while index < len(sentence.words):
            options = options_at(self._lexicon, sentence, index)
            if particle and index <= particle:
                options = [each for each in options if not each or index + each.size <= particle]
            chosen = choose(sentence, index, options, before) if options else None
            if chosen and (phrasal := self._phrasal_verb(sentence, index, chosen)):
                entry, particle = phrasal
                yield Found(entry.name, *sentence.spans[index], (sentence.spans[particle],))
            elif chosen:
                yield Found(chosen.entry.name, sentence.spans[index][0], sentence.spans[index + chosen.size - 1][1])
            before = pos_of(chosen)
            index += chosen.size if chosen else 1

    def _phrasal_verb(self, sentence: Sentence, index: int, chosen: Candidate) -> tuple[Entry, int] | None:
        """The entry that this verb makes with a particle after its object, and that particle."""
        if chosen.entry.pos != "v" or chosen.size > 1 or chosen.key in ("be", "have"):
            return None
        if (particle := sentence.parted_particle(index)) is None:
            return None
        entries = self._lexicon.entries(f"{chosen.key} {sentence.words[particle]}")
        return next(((entry, particle) for entry in entries if entry.pos == "v"), None)
