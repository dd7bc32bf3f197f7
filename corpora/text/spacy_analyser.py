"""Lemmas, tags, case and parsed relations from a spaCy pipeline, which is an optional extra."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import tee
from pathlib import Path
from typing import Any

from corpora.text.analyser import FILE_TAGS, REVISION, Parts
from corpora.text.analysis import Passage
from corpora.text.context import Context
from corpora.text.parses import ParsedToken, passage_from_parse
from corpora.text.tokens import tokenise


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

    def analyse(self, contexts: Iterable[Context], pos: str) -> Iterator[Passage]:
        pipeline = _load(self.model)
        make_document = import_module("spacy.tokens").Doc
        # spaCy gets our tokens, so that the target is one token and markup is skipped.
        kept, sent = tee((context, tokenise(context)) for context in contexts)
        documents = (make_document(pipeline.vocab, words=tokens.forms) for _, tokens in sent)
        for (context, tokens), document in zip(kept, pipeline.pipe(documents, batch_size=32), strict=True):
            parse = [
                ParsedToken(t.lemma_, t.pos_, t.tag_, "".join(t.morph.get("Case", [])), t.dep_, t.head.i)
                for t in document
            ]
            yield passage_from_parse(context, tokens, parse)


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
