"""A dependency parse, from spaCy or from a treebank, as the layers and relations that features read."""

from collections.abc import Sequence
from typing import NamedTuple

from corpora.text.analysis import AnalysedContext
from corpora.text.context import Context
from corpora.text.lemmas import NUMBER, normalise
from corpora.text.relations import Relations
from corpora.text.tokens import Tokens
from corpora.text.word_classes import BY_UNIVERSAL_TAG, CONTENT, class_of_untagged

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


def analysed_from_treebank(context: Context) -> AnalysedContext | None:
    """None where the context came with no parse, or its target is outside it."""
    (start, end), words = context.spans[0], context.parse
    inside = [index for index, word in enumerate(words) if word.start < end and word.end > start]
    if not inside:
        return None
    target = min(inside, key=lambda index: BY_UNIVERSAL_TAG.get(words[index].universal_tag, "?") not in CONTENT)
    tokens = Tokens([edge for word in words for edge in word[:2]], [word.form for word in words], target)
    parse = [ParsedToken(w.lemma, w.universal_tag, w.tag, w.morphology, w.dependency, w.head) for w in words]
    return analysed_from_parse(context, tokens, parse)


def analysed_from_parse(context: Context, tokens: Tokens, parse: Sequence[ParsedToken]) -> AnalysedContext:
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
    return AnalysedContext(context, tokens, layers, classes, relations)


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
