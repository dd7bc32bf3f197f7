"""Lemmas, tags, case and parsed relations from a spaCy pipeline, which is an optional extra."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

from corpora.text.analyser import REVISION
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
    if _description_file(model) is None:
        return f"The spaCy model “{model}” is neither an installed pipeline nor a folder that holds one."
    return None


@dataclass(frozen=True)
class SpacyAnalyser:
    model: str

    @property
    def identity(self) -> str:
        description = _description_file(self.model)
        return f"spacy {REVISION} {self.model} {description and description.read_text(encoding='utf-8')}"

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


def _description_file(model: str) -> Path | None:
    package = find_spec(model) if model.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(model)
    try:
        return folder / "meta.json" if (folder / "meta.json").is_file() else None
    except OSError:
        return None


@cache
def _load(model: str) -> Any:
    folder = Path(model)
    # An installed model's own folder keeps the pipeline one level down.
    inner = next(folder.glob("*/config.cfg"), None) if not (folder / "config.cfg").exists() else None
    return import_module("spacy").load(inner.parent if inner else model, exclude=["ner"])
