"""A corpus's words and senses, kept by this process. Reading SemCor's takes a second, which no page can spend."""

import unicodedata
from collections.abc import Hashable
from functools import cached_property, lru_cache

from django.core.exceptions import ValidationError
from django.db.models import Count, Max

from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import loose_spelling
from corpora.gold.history import as_of
from corpora.models import Amendment, Corpus, Instance, Lexelt, Sense

WORD_ORDERS = {"name": "Name", "size": "Most instances"}
_NEAR_MISSES = 5


def alphabetical(name: str) -> str:
    """A sort key that keeps a capital or an accented letter with its plain one."""
    return unicodedata.normalize("NFD", name.casefold())


class Vocabulary:
    """The words, without their forms. Requests share them, so none may be changed."""

    def __init__(self, corpus_id: int) -> None:
        self._corpus_id = corpus_id
        self.by_key = Lexelt.objects.filter(corpus=corpus_id).only("corpus", "name", "lemma", "pos").in_bulk()
        self.by_name = {word.name: word for word in self.by_key.values()}

    @cached_property
    def alphabetical(self) -> list[Lexelt]:
        return sorted(self.by_key.values(), key=lambda word: alphabetical(word.name))

    @cached_property
    def by_size(self) -> list[Lexelt]:
        instances = Instance.objects.filter(lexelt__corpus=self._corpus_id).order_by()
        sizes = dict(instances.values_list("lexelt").annotate(Count("id")))
        return sorted(self.alphabetical, key=lambda word: -sizes.get(word.pk, 0))

    @cached_property
    def keys_by_pos(self) -> dict[str, list[int]]:
        keys: dict[str, list[int]] = {}
        for key, word in self.by_key.items():
            keys.setdefault(word.pos, []).append(key)
        return keys

    @cached_property
    def _spellings(self) -> dict[int, str]:
        return {key: loose_spelling(word.name) for key, word in self.by_key.items()}

    def find(self, search: str = "", pos: str = "", sort: str = "") -> list[Lexelt]:
        """The words whose names hold `search`, whatever its case and accents. `sort` is one of `WORD_ORDERS`.

        With none, a search has the best matches first, and the whole list is as imported.
        """
        wanted = loose_spelling(search.strip())
        if sort == "name":
            words = self.alphabetical
        elif sort or wanted:
            words = self.by_size
        else:
            words = list(self.by_key.values())
        if pos:
            words = [word for word in words if word.pos == pos]
        if wanted:
            words = [word for word in words if wanted in self._spellings[word.pk]]
            if not sort:
                words.sort(key=lambda word: self._distance(word, wanted))
        return words

    def _distance(self, word: Lexelt, wanted: str) -> int:
        """For `bank`: first `bank.n`, then `banker.n`, then `river_bank.n`."""
        spelling = self._spellings[word.pk]
        if not spelling.startswith(wanted):
            return 2
        return 0 if wanted in (spelling, loose_spelling(word.lemma)) else 1


def vocabulary_of(corpus: Corpus) -> Vocabulary:
    return _vocabulary(corpus.pk, (corpus.created_at, corpus.edition))


@lru_cache(8)
def _vocabulary(corpus_id: int, state: Hashable) -> Vocabulary:
    return Vocabulary(corpus_id)


def word_named(corpus: Corpus, name: str) -> Lexelt:
    """The word of that name. A refusal names those that may have been meant."""
    words = vocabulary_of(corpus)
    if name in words.by_name:
        return words.by_name[name]
    near = ", ".join(word.name for word in words.find(name)[:_NEAR_MISSES])
    raise ValidationError(f"{corpus.name} has no word {quote(name, 300)}." + (f" It has {near}." if near else ""))


def senses_at(corpus: Corpus, revision: int) -> dict[int, Sense]:
    """Every sense as it was at a revision, by key and without its examples. Requests share them, as they do words."""
    # Most revisions change only labels. An answer file adds senses with no revision at all.
    amendments = Amendment.objects.filter(revision__corpus=corpus, revision__number__lte=revision, sense__isnull=False)
    amended = amendments.aggregate(last=Max("revision__number", default=0))["last"]
    stored = Sense.objects.filter(lexelt__corpus=corpus).aggregate(Count("id"), Max("id"))
    return _senses(corpus.pk, amended, (corpus.created_at, *stored.values()))


@lru_cache(4)
def _senses(corpus_id: int, revision: int, state: Hashable) -> dict[int, Sense]:
    senses = Sense.objects.filter(lexelt__corpus=corpus_id).defer("examples")
    return {sense.pk: sense for sense in as_of(senses, corpus_id, revision)}
