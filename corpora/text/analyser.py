"""The analysis that works with pip alone: as much of lemmas, tags, case and relations as the language has."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import NamedTuple, Protocol

from corpora.text import rough_tags
from corpora.text.analysis import AnalysedContext
from corpora.text.basque import basque_case
from corpora.text.context import Context, ParsedWord
from corpora.text.english import english_class, tag_english
from corpora.text.lemmas import base_form_kind, lemmatiser, normalise
from corpora.text.parses import analysed_from_treebank
from corpora.text.relations import find_relations
from corpora.text.tokens import tokenise
from corpora.text.word_classes import class_of_tag, class_of_untagged

REVISION = 4
"""Raise this with any change to what an analyser gives, so that kept analyses are made again."""

FILE_TAGS = "the file's own tags"


class Parts(NamedTuple):
    """Where each part of an analysis comes from, in words; None for a part that it lacks."""

    lemmas: str | None
    tags: str | None
    relations: str | None


def describe_treebank(parse: Sequence[ParsedWord]) -> Parts:
    return Parts(
        lemmas="the file's own lemmas" if any(word.lemma for word in parse) else None,
        tags=FILE_TAGS if any(word.tag or word.universal_tag for word in parse) else None,
        relations="relations from the file's parse" if any(word.dependency for word in parse) else None,
    )


class Analyser(Protocol):
    @property
    def identity(self) -> str:
        """Differs whenever the same context could be analysed differently."""

    def describe(self, tagged: bool) -> Parts:
        """`tagged` says that the file came with tags."""

    def analyse(self, contexts: Iterable[Context], pos: str) -> Iterator[AnalysedContext]:
        """`pos` is the target's part of speech (n, v, a, r), or empty if unknown."""


@cache
def _libraries() -> str:
    return " ".join(version(name) for name in ("simplemma", "pystemmer", "textblob"))


@dataclass(frozen=True)
class BuiltInAnalyser:
    language: str

    @property
    def identity(self) -> str:
        return f"built-in {REVISION} {self.language} {_libraries()}"

    @property
    def has_tagger(self) -> bool:
        return self.language == "en" or self.language in rough_tags.LANGUAGES

    def describe(self, tagged: bool) -> Parts:
        tagger = "tags from Brill's lexicon" if self.language == "en" else "rough tags from function words and endings"
        return Parts(
            lemmas={"lemmas": "lemmas from simplemma", "stems": "stems", None: None}[base_form_kind(self.language)],
            tags=FILE_TAGS if tagged else tagger if self.has_tagger else None,
            relations="relations from patterns over tags" if self.has_tagger else None,
        )

    def analyse(self, contexts: Iterable[Context], pos: str) -> Iterator[AnalysedContext]:
        return (analysed_from_treebank(context) or self._analyse(context, pos) for context in contexts)

    def _analyse(self, context: Context, pos: str) -> AnalysedContext:
        tokens = tokenise(context)
        words = list(map(normalise, tokens.forms))
        layers = {"word": words, "lemma": list(map(lemmatiser(self.language), words))}
        if self.language == "en":
            layers["tag"] = tokens.tags or tag_english(tokens.forms, tokens.target, pos)
            classes = "".join(map(english_class, words, layers["tag"]))
        elif self.has_tagger:
            layers["tag"] = rough_tags.tag_roughly(self.language, tokens.forms, tokens.target, pos)
            classes = "".join(map(class_of_tag, layers["tag"]))
        else:
            classes = "".join(map(class_of_untagged, words))
        if tokens.tags:
            layers["tag"] = tokens.tags
        if self.language == "eu":
            layers["case"] = list(map(basque_case, words))
        relations = find_relations(classes, tokens.target, self.language) if self.has_tagger else None
        return AnalysedContext(context, tokens, layers, classes, relations)
