"""Lemmas, tags, case and parsed relations from a spaCy pipeline, which is an optional extra."""

import json
import sys
import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise, tee
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from corpora.text.analyser import FILE_TAGS, REVISION, Parts
from corpora.text.analysis import AnalysedContext
from corpora.text.context import Context
from corpora.text.parses import ParsedToken, analysed_from_parse
from corpora.text.sentences import sentence_starts, unwrapped
from corpora.text.tokens import Tokens, tokenise

_KEPT_TOKENS = 1_000_000
"""Of the parsed sentences that targets share, at about 120 bytes each."""


def why_unusable(model: str) -> str | None:
    """Why this package name or folder can't be loaded, found without the seconds that importing spaCy takes."""
    if find_spec("spacy") is None:
        return "spaCy is not installed. Install it beside wsdweb, with “pip install spacy”."
    if _pipeline_folder(model) is None:
        return f"The spaCy model “{model}” is neither an installed pipeline nor a folder that holds one."
    return None


@dataclass(frozen=True)
class SpacyAnalyser:
    model: str

    @property
    def identity(self) -> str:
        return f"spacy {REVISION} {self.model} {_description(self.model)}"

    def describe(self, tagged: bool) -> Parts:
        components = set(json.loads(_description(self.model)).get("pipeline", ()))
        source = f"from spaCy's {Path(self.model).name}"
        tags = f"tags {source}" if components & {"tagger", "morphologizer"} else None
        return Parts(
            lemmas=f"lemmas {source}" if components & {"lemmatizer", "trainable_lemmatizer"} else None,
            tags=FILE_TAGS if tagged else tags,
            relations="relations from its parser" if "parser" in components else None,
        )

    def analyse(self, contexts: Iterable[Context], pos: str) -> Iterator[AnalysedContext]:
        # spaCy gets our tokens, so that the target is one token and markup is skipped.
        kept, sent = tee((context, tokenise(context)) for context in contexts)
        whole = _parse(self.model, (tokens.forms for context, tokens in sent if not context.shared))
        for context, tokens in kept:
            parse = _parse_by_sentence(self.model, context, tokens) if context.shared else next(whole)
            yield analysed_from_parse(context, tokens, parse)


def _parse(model: str, texts: Iterable[Sequence[str]]) -> Iterator[list[ParsedToken]]:
    pipeline, make_document = _load(model), import_module("spacy.tokens").Doc
    documents = (make_document(pipeline.vocab, words=list(forms)) for forms in texts)
    for document in pipeline.pipe(documents, batch_size=32):
        yield list(map(_parsed_token, document))


def _parsed_token(token: Any) -> ParsedToken:
    case = "".join(token.morph.get("Case", []))
    lemma, universal_tag, tag, dependency = map(sys.intern, (token.lemma_, token.pos_, token.tag_, token.dep_))
    return ParsedToken(lemma, universal_tag, tag, case, dependency, token.head.i)


def _parse_by_sentence(model: str, context: Context, tokens: Tokens) -> list[ParsedToken]:
    """Each sentence is parsed alone, so that its parse serves every context that it is in."""
    starts = tokens.edges[::2]
    breaks = {bisect_left(starts, place) for place in sentence_starts(unwrapped(context.text))}
    parse = []
    for first, last in pairwise(sorted({*breaks, len(starts)})):
        sentence = _parse_sentence(model, tuple(tokens.forms[first:last]))
        parse += [token._replace(head=first + token.head) for token in sentence]
    return parse


@cached(LRUCache(_KEPT_TOKENS, getsizeof=len), lock=threading.Lock())
def _parse_sentence(model: str, forms: tuple[str, ...]) -> list[ParsedToken]:
    return next(_parse(model, [forms]))


def _pipeline_folder(model: str) -> Path | None:
    """Where the pipeline's files are. An installed package keeps them one level down."""
    package = find_spec(model) if model.isidentifier() else None
    root = Path(package.origin).parent if package and package.origin else Path(model)
    try:
        folders = (root, *(config.parent for config in root.glob("*/config.cfg")))
        return next((it for it in folders if (it / "config.cfg").is_file() and (it / "meta.json").is_file()), None)
    except (OSError, ValueError):
        return None


def _description(model: str) -> str:
    folder = _pipeline_folder(model)
    return (folder / "meta.json").read_text(encoding="utf-8") if folder else "{}"


@cache
def _load(model: str) -> Any:
    # A package goes by its name, as importing it registers any components of its own.
    is_package = model.isidentifier() and find_spec(model)
    return import_module("spacy").load(model if is_package else _pipeline_folder(model) or model, exclude=["ner"])
