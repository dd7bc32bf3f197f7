"""A corpus's documents, put together again from their passages, and cut into pages for reading."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Max, Min

from corpora.formats.parts.names import natural_order
from corpora.models import Corpus, Instance, Passage
from corpora.text.markup import blank_markup
from corpora.text.sentences import sentence_starts, unwrapped

PAGE_LENGTH = 3000
"""Characters. A page ends with the sentence that passes this."""
GAP = "\n[…]\n"
"""Stands for text that the corpus lacks, as no target is near it."""

_POSITIONAL_ID = re.compile(r"\.s[0-9]+\.t[0-9]+$")
_LEAST_OVERLAP = 20
_LONGEST_OVERLAP = 5000
_OPENING = 160
_BATCH = 500


class Piece(NamedTuple):
    """The range of a passage that a document's contexts cover."""

    passage: int
    start: int
    end: int
    instance: int
    """The key of one of its targets."""


class Target(NamedTuple):
    start: int
    end: int
    instance: int


@dataclass(frozen=True)
class DocumentText:
    text: str
    targets: list[Target]
    """In reading order."""
    edges: list[int]
    """Where each page starts, and where the last ends."""

    def targets_on(self, page: int) -> list[Target]:
        """Pages count from 1."""
        first, last = (bisect_left(self.targets, (edge,)) for edge in self.edges[page - 1 : page + 1])
        return self.targets[first:last]

    def page_of(self, instance: int) -> int:
        start = next((target.start for target in self.targets if target.instance == instance), 0)
        return bisect_right(self.edges, start)


def pieces_by_document(corpus: Corpus) -> dict[str, list[Piece]]:
    """The documents in order of name, and the pieces of each in reading order. Instances with none are under ""."""
    return _pieces_by_document(corpus.pk, (corpus.created_at, corpus.edition))


@lru_cache(4)
def _pieces_by_document(corpus_id: int, state: Hashable) -> dict[str, list[Piece]]:
    """That reads every instance, so it is kept for a `state`."""
    instances = Instance.objects.filter(passage__corpus=corpus_id).order_by()
    ranges = instances.values_list("document", "passage").annotate(Min("start"), Max("end"), Min("id"), Min("name"))
    found = defaultdict(list)
    for document, passage, start, end, instance, name in ranges:
        # An id that numbers its sentence is the surest guide. Otherwise passages were stored in their file's order.
        place = natural_order(name) if _POSITIONAL_ID.search(name) else []
        found[document].append((place, Piece(passage, start, end, instance)))
    return {name: [piece for _, piece in sorted(found[name])] for name in sorted(found, key=natural_order)}


def openings_of(pieces: Sequence[Piece]) -> list[str]:
    """The first words of each, for a page of them."""
    texts = dict(Passage.objects.filter(pk__in=[piece.passage for piece in pieces]).values_list("id", "text"))
    return [blank_markup(texts[piece.passage][piece.start : piece.end])[:_OPENING] for piece in pieces]


def reading_places(corpus: Corpus) -> dict[int, int]:
    """By instance key, its place when the corpus is read through, a document at a time."""
    pieces = ((name, piece.passage) for name, own in pieces_by_document(corpus).items() for piece in own)
    place_of = {piece: place for place, piece in enumerate(pieces)}
    found = Instance.objects.filter(passage__corpus=corpus).order_by()
    places = sorted(
        (place_of.get((document, passage), len(place_of)), start + spans[0][0], key)
        for key, document, passage, start, spans in found.values_list("id", "document", "passage", "start", "spans")
    )
    return {key: place for place, (*_, key) in enumerate(places)}


def text_around(corpus: Corpus, instance: Instance) -> DocumentText:
    """The instance's document or, if it has none, its passage."""
    pieces = pieces_by_document(corpus)[instance.document]
    if not instance.document:
        pieces = [piece for piece in pieces if piece.passage == instance.passage_id]
    return _joined(instance.document, tuple(pieces), (corpus.pk, corpus.created_at, corpus.edition))


@lru_cache(8)
def _joined(name: str, pieces: tuple[Piece, ...], state: Hashable) -> DocumentText:
    """A book has many pages, so it is kept for a `state`."""
    parts: list[str] = []
    length = 0
    targets = []
    for first in range(0, len(pieces), _BATCH):
        batch = pieces[first : first + _BATCH]
        keys = [piece.passage for piece in batch]
        texts = dict(Passage.objects.filter(pk__in=keys).values_list("id", "text"))
        origins = {}
        for piece in batch:
            text = unwrapped(blank_markup(texts[piece.passage]))[piece.start : piece.end]
            tail = "".join(parts[-3:])[-_LONGEST_OVERLAP:]
            added, offset = _laid_after(tail, text)
            origins[piece.passage] = length + offset - piece.start
            if added:
                parts.append(added)
                length += len(added)
        own = Instance.objects.filter(passage__in=keys, document=name).order_by()
        for key, passage, start, spans in own.values_list("id", "passage", "start", "spans"):
            origin = origins[passage] + start
            targets.append(Target(origin + spans[0][0], origin + spans[0][1], key))
    whole = "".join(parts)
    targets.sort()
    return DocumentText(whole, targets, _page_edges(whole, targets))


def _laid_after(tail: str, text: str) -> tuple[str, int]:
    """What a piece adds to the text that ends in `tail`, and where it starts, counted from that end."""
    if not tail:
        return text, 0
    start = tail.find(text[:_LEAST_OVERLAP]) if len(text) >= _LEAST_OVERLAP else -1
    while start >= 0:
        if text.startswith(tail[start : start + len(text)]):
            return text[len(tail) - start :], start - len(tail)
        start = tail.find(text[:_LEAST_OVERLAP], start + 1)
    return GAP + text, len(GAP)


def _page_edges(text: str, targets: Iterable[Target]) -> list[int]:
    """Pages end between sentences. Text with no such break is cut where a target starts, and never inside one."""
    sentences = sentence_starts(text)
    starts, reach = [], 0
    inside = set()
    for target in targets:
        if target.start >= reach:
            starts.append(target.start)
        reach = max(reach, target.end)
        inside.update(sentences[bisect_right(sentences, target.start) : bisect_left(sentences, target.end)])
    breaks = [place for place in sentences if place not in inside]
    for left, right in list(pairwise([*breaks, len(text)])):
        if right - left > PAGE_LENGTH:
            breaks += starts[bisect_right(starts, left) : bisect_left(starts, right)]
    edges = [0]
    for place in sorted(breaks):
        if place - edges[-1] >= PAGE_LENGTH and len(text) - place > PAGE_LENGTH / 4:
            edges.append(place)
    return [*edges, len(text)]
