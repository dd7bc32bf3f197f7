"""A word's contexts in the forms that members read: analysed, as features and as vectors. It holds no labels."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate, chain, pairwise
from typing import Protocol, TypedDict

import numpy as np

from corpora.text.analyser import Analyser, BuiltInAnalyser, describe_treebank
from corpora.text.analysis import Analysis
from corpora.text.context import Context, ParsedWord
from corpora.text.spacy_analyser import SpacyAnalyser
from ensemble.encoders.vectors import VectorCache, VectorSource
from ensemble.encoders.windows import Window, gloss_windows, window_to_encode
from ensemble.features.catalogue import (
    FEATURE_CLASSES,
    in_classes,
    in_subset,
    with_character_grams,
    with_derived_layers,
)
from ensemble.features.collocations import Collocation, CollocationFinder
from ensemble.features.extract import Features, extract
from ensemble.features.space import Glosses, Vectors
from ensemble.learning.config import Config, describe_encoders
from ensemble.learning.word import Entry

FEWEST_KEPT = 50
"""Fewer contexts than this are analysed again sooner than a file of them is written and read."""


class Cache(VectorCache, Protocol):
    """Keeps analyses and vectors between runs. Keys are safe as file names."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class MemoryCache(dict[str, bytes]):
    def put(self, key: str, value: bytes) -> None:
        self[key] = value

    def get_many(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: self[key] for key in keys if key in self}

    def put_many(self, values: dict[str, bytes]) -> None:
        self.update(values)


class AnalysisDescription(TypedDict):
    summary: str
    missing: list[str]


class Reading:
    """One word's contexts. Each form is made when it is first wanted, so a word that needs no model costs nothing."""

    def __init__(
        self, entry: Entry, contexts: Sequence[Context], config: Config, cache: Cache, encoded: Callable[[], Vectors]
    ) -> None:
        """`encoded` gives the vectors of the contexts, followed by those of the glosses."""
        self.entry = entry
        self.contexts = contexts
        self._config = config
        self._cache = cache
        self._encoded = encoded
        self._subsets: dict[str, Features] = {}
        self._finder = CollocationFinder(lambda: self.analysis, entry.lemma, entry.language, config.collocations)

    @cached_property
    def analysis(self) -> Analysis:
        analysis = with_derived_layers(self._analyse(), self._config.tag_form)
        if _reads_characters(self.entry.language, self._config):
            return with_character_grams(analysis)
        return analysis

    @cached_property
    def vectors(self) -> Vectors:
        return tuple(each[: len(self.contexts)] for each in self._encoded())

    @cached_property
    def features(self) -> Features:
        if not self._config.reads_features:
            return Features.of_vectors(self.vectors, len(self.contexts))
        return replace(extract(self.analysis, in_classes(self._config.features)), vectors=self.vectors)

    def subset(self, name: str) -> Features:
        if name not in self._subsets:
            self._subsets[name] = self.features.only(in_subset(name))
        return self._subsets[name]

    def with_only(self, classes: Collection[str]) -> "Reading":
        """The same reading with only some classes of feature."""
        narrowed = copy(self)
        narrowed.features = self.features.only(in_classes(classes))
        narrowed._subsets = {}
        return narrowed

    def collocations(self, senses: Sequence[str]) -> list[Collocation]:
        """The phrases that these senses name, and where they occur."""
        return self._finder.find(senses)

    def glosses(self, senses: Sequence[str]) -> Glosses | None:
        """The encoded definitions and examples of these senses, if two or more have any."""
        columns = {sense: column for column, sense in enumerate(senses)}
        rows = [row for row, (sense, _) in enumerate(self.gloss_windows) if sense in columns]
        if len({self.gloss_windows[row][0] for row in rows}) < 2:
            return None
        owners, windows = zip(*(self.gloss_windows[row] for row in rows), strict=True)
        return Glosses(
            tuple(each[len(self.contexts) :][rows] for each in self._encoded()),
            np.array([columns[sense] for sense in owners]),
            tuple(window.text for window in windows),
        )

    @cached_property
    def gloss_windows(self) -> list[tuple[str, Window]]:
        """Each text that describes a sense, with that sense. None without an encoder, or a choice of glosses."""
        entry = self.entry
        if not self._config.encoders or len(entry.glosses) < 2:
            return []
        return [
            (sense, window)
            for sense, gloss in entry.glosses.items()
            for window in gloss_windows(entry.lemma, *gloss, *entry.relatives.get(sense, ()))
        ]

    def _analyse(self) -> Analysis:
        analyser = analyser_for(self.entry.language, self._config)
        if len(self.contexts) < FEWEST_KEPT:
            return Analysis.of(analyser.analyse(self.contexts, self.entry.pos))
        digest = hashlib.sha256(f"{analyser.identity} {self.entry.pos}".encode())
        for context in self.contexts:
            digest.update(repr(context).encode())
        key = f"analysis-{digest.hexdigest()}"
        if kept := self._cache.get(key):
            return Analysis.from_bytes(kept)
        analysis = Analysis.of(analyser.analyse(self.contexts, self.entry.pos))
        self._cache.put(key, analysis.to_bytes())
        return analysis


def read_words(
    words: Sequence[tuple[Entry, Sequence[Context]]], config: Config, kept: Cache, with_glosses: bool = True
) -> list[Reading]:
    """A reading of each word's contexts. When one wants its vectors, those of all are fetched together.

    Contexts that are only asked about need no vectors of glosses.
    """

    # A word with one listed sense has a use for vectors only if its labels have others.
    together = tuple(place for place, (entry, _) in enumerate(words) if len(entry.inventory) != 1)

    @cache
    def encode_all(places: tuple[int, ...]) -> dict[int, Vectors]:
        if not config.encoders:
            return dict.fromkeys(places, ())
        windows = [list(map(window_to_encode, readings[place].contexts)) for place in places]
        if with_glosses:
            for own, place in zip(windows, places, strict=True):
                own += [window for _, window in readings[place].gloss_windows]
        vectors = encode(list(chain.from_iterable(windows)), config, kept)
        bounds = zip(places, pairwise(accumulate(map(len, windows), initial=0)), strict=True)
        return {place: tuple(each[start:end] for each in vectors) for place, (start, end) in bounds}

    def vectors_of(place: int) -> Callable[[], Vectors]:
        group = (place,) if len(words[place][0].inventory) == 1 else together
        return lambda: encode_all(group)[place]

    readings = [Reading(*word, config, kept, vectors_of(place)) for place, word in enumerate(words)]
    return readings


def encode(windows: Sequence[Window], config: Config, cache: VectorCache) -> Vectors:
    """The windows' vectors from each of the run's encoders."""
    return tuple(VectorSource(name, cache).vectors(windows) for name in config.encoders) if windows else ()


def encode_contexts(contexts: Sequence[Context], config: Config, cache: VectorCache) -> None:
    """Puts the vectors of targets of any words in the cache. Given in reading order, a sentence is encoded once."""
    if config.encoders:
        encode(list(map(window_to_encode, contexts)), config, cache)


def describe_analysis(
    language: str, config: Config, tagged: bool, parse: Sequence[ParsedWord] = (), all_parsed: bool = False
) -> AnalysisDescription:
    """What a run reads of this language, and the kinds of feature that it lacks.

    `tagged`: the file came with tags. `parse` is that of an instance that came parsed, which only spaCy overrides.
    """
    if not config.reads_features:
        return {"summary": describe_encoders(config, language), "missing": []}
    parts = analyser_for(language, config).describe(tagged)
    notes = [describe_encoders(config, language)]
    if parse and not config.spacy_model:
        if all_parsed:
            parts = describe_treebank(parse)
        else:
            notes.insert(0, f"Instances that came parsed have {', '.join(filter(None, describe_treebank(parse)))}.")
    read = ["Words", *filter(None, parts)]
    if _reads_characters(language, config) and "bag" in config.features:
        read.append("character n-grams")
    labels = ("Lemmas", "Part-of-speech tags", FEATURE_CLASSES["syntactic"])
    return {
        "summary": " ".join([f"{'; '.join(read)}.", *notes]).strip(),
        "missing": [label for label, part in zip(labels, parts, strict=True) if not part],
    }


def analyser_for(language: str, config: Config) -> Analyser:
    return SpacyAnalyser(config.spacy_model) if config.spacy_model else BuiltInAnalyser(language)


def _reads_characters(language: str, config: Config) -> bool:
    return not config.spacy_model and not any(BuiltInAnalyser(language).describe(tagged=False))
