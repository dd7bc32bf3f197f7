"""The work that is done once for each word, whatever the folds: analysis, features and labels."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypedDict

import numpy as np

from corpora.text.analyser import Analyser, BuiltInAnalyser, describe_treebank
from corpora.text.analysis import Analysis
from corpora.text.arrays import Bools, Ints
from corpora.text.context import Context, ParsedWord
from corpora.text.spacy_analyser import SpacyAnalyser
from ensemble.encoders.vectors import VectorCache
from ensemble.evaluation.folds import assign_folds
from ensemble.features.catalogue import (
    FEATURE_CLASSES,
    in_classes,
    in_subset,
    with_character_grams,
    with_derived_layers,
)
from ensemble.features.collocations import Collocation, find_collocations
from ensemble.features.extract import Features, extract
from ensemble.features.space import Glosses
from ensemble.learning.config import Config, describe_encoders
from ensemble.learning.encoding import context_vectors, glosses_of
from ensemble.learning.word import Word, gold_matrix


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


@dataclass(frozen=True)
class PreparedWord:
    """Rows here are in order of id, so that not even rounding depends on the order in which instances came."""

    word: Word
    order: Ints
    """(n,) the word's index of each row."""
    analysis: Analysis
    features: Features
    gold: Bools
    """(n, S) over `word.senses`."""
    folds: Ints
    collocations: list[Collocation]
    glosses: Glosses | None
    _subsets: dict[str, Features] = field(default_factory=dict, init=False)

    def subset(self, name: str) -> Features:
        if name not in self._subsets:
            self._subsets[name] = self.features.only(in_subset(name))
        return self._subsets[name]


def prepare(word: Word, config: Config, cache: Cache) -> PreparedWord:
    order = sorted(range(len(word.ids)), key=word.ids.__getitem__)
    contexts = [word.contexts[index] for index in order]
    analysis = with_derived_layers(_analyse(contexts, word, config, cache), config.tag_form)
    if _reads_characters(word.language, config):
        analysis = with_character_grams(analysis)
    senses, glosses = word.senses, glosses_of(word, config, cache)
    vectors = context_vectors(contexts, config, cache)
    if glosses and not contexts:  # only the glosses can tell the vectors' size
        vectors = tuple(each[:0] for each in glosses.vectors)
    return PreparedWord(
        word,
        np.array(order, int),
        analysis,
        replace(extract(analysis, in_classes(config.features)), vectors=vectors),
        gold_matrix(word.gold, senses)[order],
        assign_folds(word.ids, list(map(bool, word.gold)), config.seed)[order],
        find_collocations(analysis, senses, word.lemma, word.language, config.collocations),
        glosses,
    )


def describe_analysis(
    language: str, config: Config, tagged: bool, parse: Sequence[ParsedWord] = (), all_parsed: bool = False
) -> AnalysisDescription:
    """What a run reads of this language, and the kinds of feature that it lacks.

    `tagged`: the file came with tags. `parse` is that of an instance that came parsed, which only spaCy overrides.
    """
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


def _analyse(contexts: list[Context], word: Word, config: Config, cache: Cache) -> Analysis:
    analyser = analyser_for(word.language, config)
    digest = hashlib.sha256(f"{analyser.identity} {word.pos}".encode())
    for context in contexts:
        digest.update(repr(context).encode())
    key = f"analysis-{digest.hexdigest()}"
    if kept := cache.get(key):
        return Analysis.from_bytes(kept)
    analysis = Analysis.of(analyser.analyse(contexts, word.pos))
    cache.put(key, analysis.to_bytes())
    return analysis
