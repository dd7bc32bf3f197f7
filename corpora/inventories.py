"""Wordnets, each stored once for all the corpora that came with it.

A corpus copies the senses of its own words, which it may then edit. This is where it finds those of any other word.
An inventory is known by its content and reached only through a corpus that brought all of that content, so sharing
shows nobody a word that they did not upload.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple
from uuid import uuid4

from django.db import IntegrityError, transaction

from corpora.bulk import insert_rows
from corpora.formats.parts.names import key_spelling, loose_spelling
from corpora.formats.parts.wordnets import Synset, Word, Wordnet, WordSense, hypernyms_of
from corpora.models import Corpus, Inventory, InventorySynset, InventoryUse, InventoryWord
from corpora.purging import Purge

_VALUES_A_QUERY = 900
_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


class Hypernym(NamedTuple):
    synset: str
    lemmas: tuple[str, ...]


class ListedSense(NamedTuple):
    key: str
    definition: str
    examples: tuple[str, ...]
    synset: str
    """Unique across parts of speech, such as `09213565-n`."""
    synonyms: tuple[str, ...]
    """All of the synset's lemmas, the word's own too, with their capitals and spaces."""
    hypernyms: tuple[Hypernym, ...]
    """For an adjective, the head of its cluster."""


def inventories_of(corpus_id: int) -> list[Inventory]:
    """The corpus's, the latest first. Of several that list a word, the first gives its senses."""
    return list(Inventory.objects.filter(uses__corpus=corpus_id).order_by("-uses__id"))


def listed_words(corpus_id: int) -> Mapping[Word, tuple[str, ...]]:
    """Every lemma and part of speech in the corpus's inventories, with its irregular forms.

    Lemmas join their words by `_`, and forms by spaces. After the first call this costs one small query, and gives
    the same object.
    """
    return _listed_words(tuple(inventory.digest for inventory in inventories_of(corpus_id)))


@lru_cache(maxsize=4)
def _listed_words(digests: tuple[str, ...]) -> Mapping[Word, tuple[str, ...]]:
    words: dict[Word, tuple[str, ...]] = {}
    for digest in digests:
        rows = InventoryWord.objects.filter(inventory__digest=digest).order_by("id")
        for lemma, pos, forms in rows.values_list("lemma", "pos", "forms"):
            words.setdefault((lemma, pos), tuple(forms.split("\n")) if forms else ())
    return MappingProxyType(words)


def listed_senses(corpus_id: int, words: Iterable[Word]) -> dict[Word, list[ListedSense]]:
    """The senses of those words that the corpus's inventories have, first sense first.

    A lemma may be written with spaces or in another case. With no part of speech, it has the senses of them all.
    """
    wanted = list(dict.fromkeys(words))
    found: dict[Word, list[ListedSense]] = {}
    for wordnet in stored_parts(corpus_id, {loose_spelling(lemma) for lemma, _ in wanted}):
        alike: dict[str, list[Word]] = {}
        for listed in wordnet.senses:
            alike.setdefault(listed[0].lower(), []).append(listed)
        for word in wanted:
            meant = _meant(word, alike.get(key_spelling(word[0]).lower(), []))
            if meant and word not in found:
                found[word] = [_described(sense, wordnet) for listed in meant for sense in wordnet.senses[listed]]
    return found


def _meant(word: Word, alike: list[Word]) -> list[Word]:
    """Where `Essen` is listed, it takes nothing from `essen`."""
    lemma, pos = word
    fitting = [listed for listed in alike if not pos or listed[1] in (pos, "")]
    return [listed for listed in fitting if listed[0] == key_spelling(lemma)] or fitting


def _described(sense: WordSense, wordnet: Wordnet) -> ListedSense:
    synset = wordnet.synsets[sense.synset]
    hypernyms = tuple(map(Hypernym._make, hypernyms_of(synset, wordnet.synsets)))
    examples = sense.examples + synset.examples
    return ListedSense(sense.key, synset.definition, examples, sense.synset, synset.lemmas, hypernyms)


def stored_parts(corpus_id: int, spellings: Collection[str]) -> Iterator[Wordnet]:
    """Of each of the corpus's inventories, the words with these loose spellings, their synsets and the hypernyms."""
    for inventory in inventories_of(corpus_id):
        part = Wordnet(inventory.language)
        for batch in _in_batches(spellings):
            rows = inventory.words.filter(spelling__in=batch).values_list("id", "lemma", "pos", "forms", "senses")
            for _, lemma, pos, forms, senses in sorted(rows):
                part.senses[lemma, pos] = [WordSense(key, synset, tuple(own)) for key, synset, own in senses]
                if forms:
                    part.forms[lemma, pos] = forms.split("\n")
        part.synsets = _synsets(inventory, {sense.synset for senses in part.senses.values() for sense in senses})
        above = {name for synset in part.synsets.values() for name in synset.hypernyms}
        part.synsets |= _synsets(inventory, above - part.synsets.keys())
        yield part


def _synsets(inventory: Inventory, names: Collection[str]) -> dict[str, Synset]:
    synsets = {}
    for batch in _in_batches(names):
        for name, content in inventory.synsets.filter(name__in=batch).values_list("name", "content"):
            definition, examples, lemmas, hypernyms = content
            synsets[name] = Synset(definition, tuple(examples), tuple(lemmas), tuple(hypernyms))
    return synsets


def _in_batches(values: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(values)
    for start in range(0, len(ordered), _VALUES_A_QUERY):
        yield ordered[start : start + _VALUES_A_QUERY]


class InventoryRows:
    """A wordnet made ready to store. That is done first, as on SQLite every writer waits for a write."""

    def __init__(self, wordnet: Wordnet) -> None:
        self._language = wordnet.language
        self._words = []
        for (lemma, pos), senses in sorted(wordnet.senses.items()):
            forms = "\n".join(sorted(set(wordnet.forms.get((lemma, pos), ()))))
            self._words.append((loose_spelling(lemma), lemma, pos, forms, _COMPACT.encode(senses)))
        self._synsets = [(name, _COMPACT.encode(synset)) for name, synset in sorted(wordnet.synsets.items())]
        content = _COMPACT.encode([self._language, self._words, self._synsets])
        self._digest = hashlib.sha256(content.encode()).hexdigest()

    def store(self, holder: Corpus) -> Inventory:
        """Store it unless it is there, and let a staged corpus hold it. Until `give_to`, no other import finds it."""
        with transaction.atomic():
            stored = self._stored()
            inventory = stored or Inventory.objects.create(
                digest=_no_digest(), language=self._language, size=len(self._words)
            )
            InventoryUse.objects.get_or_create(corpus=holder, inventory=inventory)
        if stored is None:
            columns = ("inventory_id", "spelling", "lemma", "pos", "forms", "senses")
            insert_rows(InventoryWord, columns, ((inventory.pk, *row) for row in self._words))
            columns_of_synsets = ("inventory_id", "name", "content")
            insert_rows(InventorySynset, columns_of_synsets, ((inventory.pk, *row) for row in self._synsets))
        return inventory

    def give_to(self, corpus: Corpus, held: Inventory) -> None:
        """Make it the corpus's latest inventory: the copy that `store` gave, unless another import was first."""
        if self._stored() is None:
            with suppress(IntegrityError), transaction.atomic():
                Inventory.objects.filter(pk=held.pk).update(digest=self._digest)
        inventory = self._stored() or held
        InventoryUse.objects.filter(corpus=corpus, inventory=inventory).delete()
        InventoryUse.objects.create(corpus=corpus, inventory=inventory)

    def _stored(self) -> Inventory | None:
        """The lock keeps its last corpus from taking it away meanwhile."""
        return Inventory.objects.select_for_update(no_key=True).filter(digest=self._digest).first()


def _no_digest() -> str:
    """For an inventory that is not whole, and which must not be found by its content."""
    return uuid4().hex


def give_up_inventories(corpus: Corpus, purge: Purge) -> None:
    """Take a deleted corpus's inventories from it, and delete those that no other corpus has."""
    for use in InventoryUse.objects.filter(corpus=corpus):
        with transaction.atomic():
            inventory = Inventory.objects.select_for_update(no_key=True).get(pk=use.inventory_id)
            if inventory.uses.exclude(corpus=corpus).exists():
                use.delete()
                continue
            inventory.digest = _no_digest()
            inventory.save(update_fields=["digest"])
        purge.delete(inventory.words.all())
        purge.delete(inventory.synsets.all())
        with transaction.atomic():
            use.delete()
            inventory.delete()
