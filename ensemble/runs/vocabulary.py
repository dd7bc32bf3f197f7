"""The words that a run can tag: its own, and any other that its corpus's wordnets list."""

import threading
from collections.abc import Hashable, Iterator
from functools import cached_property

from cachetools import LRUCache, cached

from corpora.formats.parts.names import key_spelling, lexelt_name, split_lexelt
from corpora.inventories import inventories_of, listed_words
from corpora.models import Lexelt
from corpora.text.finding import AllWordsFinder, Entry, Finder, wordnet_finder
from ensemble.models import Run
from ensemble.runs import predictors


def is_all_words(run: Run) -> bool:
    """Whether it tags all words unless told otherwise. A lexical sample that took its senses from a wordnet doesn't."""
    return run.by_sentence and bool(inventories_of(run.corpus_id))


class Vocabulary:
    """Each part is read when it is first needed, as a wordnet's takes a second."""

    def __init__(self, run: Run) -> None:
        self._corpus, self._language = run.corpus_id, run.corpus.language
        self.own = {word.name: word for word in Lexelt.objects.filter(pk__in=run.words.values("lexelt"))}
        self.has_wordnet = bool(inventories_of(run.corpus_id))
        self.is_all_words = is_all_words(run)

    def word(self, name: str) -> Lexelt | None:
        """One that only a wordnet has is not saved."""
        if name in self.own:
            return self.own[name]
        listed = listed_words(self._corpus) if self.has_wordnet else {}
        for lemma, pos in (split_lexelt(name), (name, "")):
            if (lemma, pos) in listed:
                return Lexelt(name=name, lemma=lemma, pos=pos, forms=listed[lemma, pos])
        return None

    def finder_of(self, word: Lexelt) -> Finder:
        return Finder(self._language, [_entry(word)])

    @cached_property
    def own_finder(self) -> Finder:
        return Finder(self._language, map(_entry, self.own.values()))

    @cached_property
    def all_words_finder(self) -> AllWordsFinder | Finder:
        return wordnet_finder(self._language, self._entries())

    def _entries(self) -> Iterator[Entry]:
        """The run's own word stands for the wordnet's. With no part of speech, it stands for each."""
        own = {(key_spelling(word.lemma), word.pos): word for word in self.own.values()}
        for (lemma, pos), forms in listed_words(self._corpus).items():
            if word := own.get((lemma, pos)) or own.get((lemma, "")):
                yield Entry(word.name, lemma, pos, [*forms, *word.forms], word.left_out)
            else:
                yield Entry(lexelt_name(lemma, pos), lemma, pos, forms)
        listed = listed_words(self._corpus)
        yield from (_entry(word) for key, word in own.items() if key not in listed)


def _entry(word: Lexelt) -> Entry:
    return Entry(word.name, word.lemma, word.pos, word.forms, word.left_out)


def _state(run: Run) -> Hashable:
    return predictors.identity(run), run.corpus.edition, tuple(each.digest for each in inventories_of(run.corpus_id))


@cached(LRUCache(8), key=_state, lock=threading.Lock())
def vocabulary_of_run(run: Run) -> Vocabulary:
    return Vocabulary(run)
