"""Lays the contexts of many targets over each other, so that the text which they share is kept once."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from corpora.text.context import Context, ParsedWord, TaggedSpan

LONGEST_PASSAGE = 20_000
"""Characters. A longer document has several passages, so that showing one context never loads a whole book."""
_LEAST_OVERLAP = 20
_WORD_START = re.compile(r"(?<![^\s。！？])\S")
_START = itemgetter(0)


class AnnotatedText(NamedTuple):
    """Text with the tags and the parse that its file gave it."""

    text: str
    tags: tuple[TaggedSpan, ...] = ()
    parse: tuple[ParsedWord, ...] = ()

    @classmethod
    def of(cls, context: Context) -> "AnnotatedText":
        return cls(context.text, context.tags, context.parse)

    def cut(self, start: int, end: int) -> "AnnotatedText":
        """A range of it, with offsets and heads counted from there."""
        if (start, end) == (0, len(self.text)):
            return self
        first_tag, last_tag = (bisect_left(self.tags, edge, key=_START) for edge in (start, end))
        first, last = (bisect_left(self.parse, edge, key=_START) for edge in (start, end))
        inside = AnnotatedText(self.text[start:end], self.tags[first_tag:last_tag], self.parse[first:last])
        return inside._moved(-start, -first)

    def overlaid(self, other: "AnnotatedText", start: int) -> "AnnotatedText":
        """With what `other`, which begins at `start`, has beyond this one's end."""
        size = len(self.text)
        moved = other._moved(start, bisect_left(self.parse, start, key=_START))
        return AnnotatedText(
            self.text + other.text[size - start :],
            self.tags + tuple(tag for tag in moved.tags if tag[0] >= size),
            self.parse + tuple(word for word in moved.parse if word.start >= size),
        )

    def _moved(self, characters: int, words: int) -> "AnnotatedText":
        tags = tuple((start + characters, end + characters, tag) for start, end, tag in self.tags)
        parse = tuple(
            ParsedWord(start + characters, end + characters, head + words, *rest)
            for start, end, head, *rest in self.parse
        )
        return AnnotatedText(self.text, tags, parse)


class Place(NamedTuple):
    """Where a context lies."""

    passage: int
    start: int
    end: int


def share(contexts: Iterable[tuple[str, AnnotatedText]]) -> tuple[list[AnnotatedText], dict[AnnotatedText, Place]]:
    """The passages of these contexts, each given with its document, and the place that cuts out each one exactly.

    Equal contexts have one place, and those of one document that overlap have one passage. It goes by the text alone,
    so it serves a file of any format, in any order, and a database from before passages.
    """
    first_documents: dict[AnnotatedText, str] = {}
    for document, context in contexts:
        first_documents.setdefault(context, document)
    documents = defaultdict(list)
    for context, document in first_documents.items():
        documents[document].append(context)

    passages: list[AnnotatedText] = []
    places = {}
    for own in documents.values():
        for passage, starts in _chains(own):
            whole = len(passages)
            passages.append(passage)
            for context, start in starts.items():
                end = start + len(context.text)
                if passage.cut(start, end) == context:
                    places[context] = Place(whole, start, end)
                else:  # its tags or its parse are not those of its neighbours
                    places[context] = Place(len(passages), 0, len(context.text))
                    passages.append(context)
    return passages, places


def _chains(contexts: list[AnnotatedText]) -> Iterator[tuple[AnnotatedText, dict[AnnotatedText, int]]]:
    """Each run of overlapping contexts as one text, with where each of them starts in it."""
    following = _followers([context.text for context in contexts]) if len(contexts) > 1 else {}
    followers = {index for index, _ in following.values()}
    left = set(range(len(contexts)))
    for index in sorted(left, key=followers.__contains__):
        if index not in left:
            continue
        left.remove(index)
        passage, start = contexts[index], 0
        starts = {passage: start}
        while index in following and following[index][0] in left:
            index, offset = following[index]
            left.remove(index)
            context, start = contexts[index], start + offset
            if start + len(context.text) <= LONGEST_PASSAGE and _agrees(passage.text, start, context.text):
                passage = passage.overlaid(context, start)
            else:
                yield passage, starts
                passage, start, starts = context, 0, {}
            starts[context] = start
        yield passage, starts


def _followers(texts: list[str]) -> dict[int, tuple[int, int]]:
    """For each text that has one, the next text to begin inside it, and at which offset. All by index."""
    indexes = {text: index for index, text in enumerate(texts) if len(text) < LONGEST_PASSAGE}
    ordered = sorted(indexes)
    openings = {text[:_LEAST_OVERLAP] for text in ordered if len(text) >= _LEAST_OVERLAP}

    def beginning_in(text: str) -> Iterator[tuple[int, int]]:
        for offset in map(re.Match.start, _WORD_START.finditer(text)):
            if text[offset : offset + _LEAST_OVERLAP] in openings:
                # A text that ends within the rest sorts just before it, and one that goes on from it just after.
                place = bisect_right(ordered, text[offset:])
                for other in ordered[max(0, place - 1) if offset else place : place + 1]:
                    if _agrees(text, offset, other):
                        yield indexes[other], offset

    return {index: found for text, index in indexes.items() if (found := next(beginning_in(text), None))}


def _agrees(text: str, start: int, other: str) -> bool:
    """Whether `other`, laid on the text at `start`, is the same for as far as both go."""
    return other.startswith(text[start : start + len(other)])
