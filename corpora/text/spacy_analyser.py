"""Lemmas, tags, case and parsed relations from a spaCy pipeline, which is an optional extra."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

from corpora.text.analyser import FILE_TAGS, REVISION, Parts
from corpora.text.analysis import Passage
from corpora.text.context import Context
from corpora.text.lemmas import NUMBER, normalise
from corpora.text.relations import Relations
from corpora.text.tokens import Tokens, tokenise
from corpora.text.word_classes import BY_UNIVERSAL_TAG, class_of_untagged

# Universal Dependencies labels, with those of spaCy's English and German models.
_OBJECTS = ("obj", "dobj", "oa", "nsubjpass", "nsubj:pass")
_SUBJECTS = ("nsubj", "sb")
_MODIFIERS = ("amod", "compound", "nummod", "advmod", "flat")
_BY_DEPENDENT = {
    **dict.fromkeys(_OBJECTS, "object"),
    **dict.fromkeys(_SUBJECTS, "subject"),
    **dict.fromkeys(_MODIFIERS, "modifier"),
    **dict.fromkeys(("prt", "compound:prt", "svp"), "particle"),
    **dict.fromkeys(("xcomp", "ccomp", "acomp", "oprd"), "complement"),
    **dict.fromkeys(("det", "poss", "nmod:poss"), "determiner"),
    "case": "governing preposition",
    "conj": "conjunct",
}
_BY_HEAD = {
    **dict.fromkeys(_OBJECTS, "object of"),
    **dict.fromkeys(_SUBJECTS, "subject of"),
    **dict.fromkeys(_MODIFIERS, "modifies"),
    **dict.fromkeys(("obl", "nmod", "xcomp", "acomp"), "attached to"),
    "pobj": "governing preposition",
    "conj": "conjunct",
}


class ParsedToken(NamedTuple):
    lemma: str
    universal_tag: str
    tag: str
    case: str
    dependency: str
    head: int


def why_unusable(model: str) -> str | None:
    """Why this package name or folder can't be loaded, found without the seconds that importing spaCy takes."""
    if find_spec("spacy") is None:
        return "spaCy is not installed. Install it with: pip install 'wsdweb[spacy]'"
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


def passage_from_parse(context: Context, tokens: Tokens, parse: Sequence[ParsedToken]) -> Passage:
    words = list(map(normalise, tokens.forms))
    pairs = list(zip(words, parse, strict=True))
    layers = {
        "word": words,
        "lemma": [NUMBER if word[:1].isdigit() else normalise(token.lemma) or word for word, token in pairs],
        "tag": tokens.tags or [token.tag or token.universal_tag for token in parse],
        "case": [token.case for token in parse],
    }
    classes = "".join(
        BY_UNIVERSAL_TAG.get(token.universal_tag, "?") if word[:1].isalpha() else class_of_untagged(word)
        for word, token in pairs
    )
    relations = _relations(parse, tokens.target) if parse[tokens.target].dependency else None
    return Passage(context, tokens, layers, classes, relations)


def _relations(parse: Sequence[ParsedToken], target: int) -> Relations:
    def dependents(head: int) -> list[int]:
        found = (index for index, token in enumerate(parse) if token.head == head and index != head)
        return sorted(found, key=lambda index: abs(index - head))

    found: Relations = {}
    own = parse[target]
    if own.dependency in _BY_HEAD:
        found[_BY_HEAD[own.dependency]] = own.head
    if own.dependency == "pobj":
        found["attached to"] = parse[own.head].head
    for child in dependents(target):
        label = parse[child].dependency
        if label in _BY_DEPENDENT:
            found.setdefault(_BY_DEPENDENT[label], child)
        # English models hang the noun under its preposition; Universal Dependencies does the reverse.
        for grandchild in dependents(child) if "preposition" not in found else ():
            if (label, parse[grandchild].dependency) == ("prep", "pobj"):
                found |= {"preposition": child, "prepositional object": grandchild}
            elif label.startswith(("obl", "nmod")) and parse[grandchild].dependency == "case":
                found |= {"preposition": grandchild, "prepositional object": child}
    return found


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
