"""Writes new instances and their passages. The slow part is done first, as on SQLite every writer waits for a write."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Max

from corpora.bulk import insert_rows
from corpora.formats.records import CorpusRecord
from corpora.models import Corpus, Instance, Passage
from corpora.text.context import Context
from corpora.text.neighbours import Neighbours, neighbours
from corpora.text.passages import AnnotatedText, Place, share

_IDENTITY = ("lexelt_id", "split", "name", "added")
_PLACE = ("passage_id", "start", "end")
_OWN = ("document", "excluded", "spans", "satellites", "topics", *Neighbours._fields)
_COMPACT = json.JSONEncoder(separators=(",", ":"))


class InstanceRows:
    """The rows for those of a record's instances that the corpus lacks. With no corpus, that is all of them."""

    def __init__(self, record: CorpusRecord, corpus: Corpus | None = None) -> None:
        given = {(word.name, i.split, i.id): i for word in record.lexelts for i in word.instances}
        stored = {}
        if corpus:
            found = Instance.objects.filter(lexelt__corpus=corpus).values_list("lexelt__name", "split", "name", *_PLACE)
            for word, split, name, *place in found:
                if known := given.pop((word, split, name), None):
                    stored[AnnotatedText.of(known.context)] = Place(*place)
        texts = {identity: AnnotatedText.of(each.context) for identity, each in given.items()}
        stored = _confirmed({text: stored[text] for text in texts.values() if text in stored})
        unseen = {identity: text for identity, text in texts.items() if text not in stored}
        passages, places = share((given[identity].document, text) for identity, text in unseen.items())

        self._in_stored = {identity: stored[text] for identity, text in texts.items() if identity not in unseen}
        self._in_new = {identity: places[text] for identity, text in unseen.items()}
        self._file_order = {identity: (each.file, each.line, each.offset) for identity, each in given.items()}
        self._passages = [(passage.text, _json(passage.tags), _json(passage.parse)) for passage in passages]
        self._rows = {identity: _row(each.document, each.context) for identity, each in given.items()}

    def insert(
        self, corpus: Corpus, new: Iterable[tuple[int, str, str]], words: Mapping[int, str], revision: int
    ) -> None:
        """Stores the instances with these lexelts, splits and ids. The caller holds the corpus's lock."""
        identities = {(lexelt, split, name): (words[lexelt], split, name) for lexelt, split, name in new}
        keys = self._insert_passages(corpus, identities.values())
        rows = []
        for own, identity in identities.items():
            if place := self._in_new.get(identity):
                place = place._replace(passage=keys[place.passage])
            rows.append((*own, revision, *(place or self._in_stored[identity]), *self._rows[identity]))
        insert_rows(Instance, (*_IDENTITY, *_PLACE, *_OWN), rows)

    def _insert_passages(self, corpus: Corpus, identities: Iterable[tuple[str, str, str]]) -> dict[int, int]:
        """The key that each was given, by its index. Keys follow the files, so that a document can be read in order."""
        in_order = sorted((each for each in identities if each in self._in_new), key=self._file_order.__getitem__)
        targets = Counter(self._in_new[each].passage for each in in_order)
        indexes = list(targets)
        last = corpus.passages.aggregate(last=Max("id", default=0))["last"]
        rows = ((corpus.pk, targets[index] > 1, *self._passages[index]) for index in indexes)
        insert_rows(Passage, ("corpus_id", "shared", "text", "tags", "parse"), rows)
        return dict(zip(indexes, corpus.passages.filter(pk__gt=last).values_list("id", flat=True), strict=True))


def _confirmed(places: dict[AnnotatedText, Place]) -> dict[AnnotatedText, Place]:
    """Those that are right. Another import may just have stored other text under an id that the record has."""
    passages = Passage.objects.in_bulk({place.passage for place in places.values()})
    return {text: at for text, at in places.items() if passages[at.passage].annotated.cut(at.start, at.end) == text}


def _row(document: str, context: Context) -> tuple[Any, ...]:
    return document, False, *map(_json, (context.spans, context.satellites, context.topics)), *neighbours(context)


def _json(values: tuple[Any, ...]) -> str:
    return _COMPACT.encode(values) if values else "[]"
