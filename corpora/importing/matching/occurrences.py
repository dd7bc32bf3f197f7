"""Turns running text into unlabelled instances of known words."""

import hashlib
import heapq
import posixpath
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError
from corpora.formats.records import Document, InstanceRecord
from corpora.text.context import Context, ParsedWord, Span
from corpora.text.finding import Entry, Finder, Found, form_of, wordnet_finder
from corpora.text.sentences import sentence_starts, unwrapped

NEIGHBOURS = 2
"""Sentences kept on each side of the target's own."""
REACH = 1000
"""The most characters kept on each side of the target."""


@dataclass(frozen=True)
class Sampling:
    """Which of a text's occurrences to keep."""

    per_word: int | None = None
    seed: int = 0
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By lexelt, the forms that are not that word."""


class _Text(NamedTuple):
    name: str
    text: str
    starts: list[int]
    """Of its sentences."""
    document: Document


class _Hit(NamedTuple):
    place: _Text
    start: int
    end: int
    satellites: tuple[Span, ...]


class Occurrences:
    """Every occurrence of the entries, but for those in a repeated sentence."""

    def __init__(
        self,
        documents: Sequence[Document],
        language: str,
        entries: Sequence[Entry],
        progress: Callable[[float], None] = lambda _: None,
        is_wordnet: bool = False,
    ) -> None:
        """`is_wordnet` says that the entries are all of a wordnet's words."""
        self._hits: dict[str, dict[str, _Hit]] = defaultdict(dict)
        self.repeats = 0
        finder = cache(lambda: Finder(language, entries))
        in_plain_text = cache(lambda: wordnet_finder(language, entries)) if is_wordnet else finder
        folder = _shared_folder(documents)
        total = sum(len(document.text) for document in documents)
        done = 0
        size = 0
        for document in sorted(documents, key=lambda document: document.name):
            text = document.text if document.sentences else unwrapped(document.text)
            starts = [sentence[0].start for sentence in document.sentences] or sentence_starts(text)
            place = _Text(document.name.removeprefix(folder), text, starts, document)
            matches = finder().in_parse(text, document.sentences) if document.sentences else in_plain_text().find(text)
            for found in matches:
                self._keep(place, found)
                size += 1
                if size > limits.MAX_OCCURRENCES:
                    raise InputError(f"an import finds at most {limits.MAX_OCCURRENCES:,} occurrences", document.name)
                if size % 2000 == 0:
                    progress((done + found.start) / total)
            done += len(text)

    def _keep(self, place: _Text, found: Found) -> None:
        hit = _Hit(place, found.start, found.end, found.satellites)
        left, right = _edges(hit, 0)
        # Named after its sentence, so that the same sentence is the same instance in any file and any import.
        before, after = place.text[left : hit.start], place.text[hit.start : right]
        sides = " ".join(before.split()) + "\0" + " ".join(after.split())
        name = f"{found.word}.{hashlib.sha256(sides.encode()).hexdigest()[:12]}"
        if name in self._hits[found.word]:
            self.repeats += 1
        else:
            self._hits[found.word][name] = hit

    @property
    def words(self) -> Collection[str]:
        """The names of the entries that were found."""
        return self._hits.keys()

    def forms(self, word: str) -> list[tuple[str, int, str]]:
        """Each form that was matched, the commonest first, with its count and an example."""
        counts, examples = Counter[str](), {}
        for place, start, end, _ in self._hits[word].values():
            form = form_of(place.text[start:end])
            counts[form] += 1
            if form not in examples:
                examples[form] = " ".join(place.text[max(0, start - 50) : end + 50].split())
        return [(form, count, examples[form]) for form, count in counts.most_common()]

    def instances(self, word: str, sampling: Sampling) -> Iterator[InstanceRecord]:
        """A word's sampled occurrences, in the text's order. With one seed, a larger sample contains a smaller."""
        left_out = set(map(form_of, sampling.left_out.get(word, ())))
        hits = {n: h for n, h in self._hits[word].items() if form_of(h.place.text[h.start : h.end]) not in left_out}

        def lot(name: str) -> bytes:
            return hashlib.sha256(f"{sampling.seed} {name}".encode()).digest()

        drawn = set(heapq.nsmallest(sampling.per_word or len(hits), hits, key=lot))
        for name, hit in hits.items():
            if name in drawn:
                context, document = _context(hit), hit.place.name
                yield InstanceRecord(word, name, context, document=document, split="unlabelled", offset=hit.start)


def _shared_folder(documents: Sequence[Document]) -> str:
    """Left out of the documents' names, as it says where the files were and not what they are."""
    shared = posixpath.commonprefix([document.name for document in documents if "/" in document.name])
    return shared[: shared.rfind("/") + 1]


def _edges(hit: _Hit, neighbours: int) -> tuple[int, int]:
    (_, text, starts, _), start, end, _ = hit
    left = starts[max(0, bisect_right(starts, start) - 1 - neighbours)]
    following = bisect_right(starts, end - 1) + neighbours
    right = starts[following] if following < len(starts) else len(text)
    if start - left > REACH:
        left = text.find(" ", start - REACH, start) + 1 or start - REACH
    if right - end > REACH:
        right = max(text.rfind(" ", end, end + REACH), 0) or end + REACH
    while text[left].isspace():
        left += 1
    return left, end + len(text[end:right].rstrip())


def _context(hit: _Hit) -> Context:
    place, start, end, satellites = hit
    left, right = _edges(hit, NEIGHBOURS)
    parse: list[ParsedWord] = []
    for sentence in place.document.sentences[bisect_right(place.starts, left) - 1 : bisect_right(place.starts, right)]:
        kept = [index for index, word in enumerate(sentence) if left <= word.start and word.end <= right]
        moved = {index: len(parse) + number for number, index in enumerate(kept)}
        for index in kept:
            word = sentence[index]
            head = moved.get(word.head, moved[index])
            parse.append(word._replace(start=word.start - left, end=word.end - left, head=head))
    within = tuple((first - left, last - left) for first, last in satellites if left <= first and last <= right)
    return Context(place.text[left:right], ((start - left, end - left),), within, parse=tuple(parse))
