"""Predicate-argument relations of the target, by patterns over word classes (Florian and Yarowsky, section 3.2)."""

import re

RELATIONS = (
    "object",
    "subject",
    "particle",
    "preposition",
    "prepositional object",
    "complement",
    "object of",
    "subject of",
    "governing preposition",
    "attached to",
    "modifier",
    "modifies",
    "determiner",
    "conjunct",
)
Relations = dict[str, int]
"""The token at the other end of each relation that was found."""

_REACH = 12
_PHRASE = "[DCJR]*(?:[NM]+D[CJ]*)?[NM]*"  # a noun phrase up to its head


def _patterns(by_relation: dict[str, str]) -> list[tuple[str, re.Pattern[str]]]:
    return [(relation, re.compile(pattern)) for relation, pattern in by_relation.items()]


def _to_the_right(phrase: str) -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    noun = f"{phrase}([NMP])"
    after_object = f"U?(?:{phrase}[NMP]J*)?[RU]*"
    return {
        "V": _patterns(
            {
                "object": f"U?{noun}",
                "particle": f"(?:{phrase}[NMP])?(U)",
                "preposition": f"{after_object}([IT])",
                "prepositional object": f"{after_object}[IT]{noun}",
                "complement": "R*(?:P?T)?([VBWJ])(?![NM])",
                "conjunct": ",?KR*(V)",
            }
        ),
        "N": _patterns(
            {
                "subject of": "J*(?:,?W)?[XBR]*([VB])",
                "modifies": "[NM]*([NM])",
                "preposition": "J*([IT])",
                "prepositional object": f"J*[IT]{noun}",
                "conjunct": f",?K{noun}",
            }
        ),
        "J": _patterns({"preposition": "([IT])", "prepositional object": f"[IT]{noun}", "conjunct": "[,K]R*(J)"}),
    }


# Each pattern reads away from the target, so those to the left see the sentence backwards. Its group is the answer.
_LEFT = {
    "V": _patterns({"subject": "[RXB]*(?:W,?|T)?([NMP])", "attached to": "R*T?([VBXI])", "conjunct": "R*K,?(V)"}),
    "N": _patterns(
        {
            "object of": "[NMJC]*R?D*U?R?([VBX])",
            "governing preposition": "[NMJC]*R?D*([IT])",
            "attached to": "[NMJC]*R?D*[IT]R?([NMVJ])",
            "modifier": "([NMJC])",
            "determiner": "[NMJCR]*(D)",
            "conjunct": "[JD]*K,?([NM])",
        }
    ),
    "J": _patterns(
        {"subject": "R*[BV][XR]*([NMP])", "attached to": "R*([BV])", "modifier": "(R)", "conjunct": "[,K](J)"}
    ),
}
_RIGHT = _to_the_right(_PHRASE)
# Where modifiers follow their noun, the first noun of a phrase is its head.
_RIGHT_HEAD_FIRST = _to_the_right("[DCJR]*")
_NOUN_AFTER_ADJECTIVE = re.compile("(?:[,K]?J)*[NM]*([NM])")
_NOUN_BEFORE_ADJECTIVE = re.compile("R?(?:K?J)*([NM])")
_ADJECTIVE_AFTER_NOUN = re.compile("R?([JN])")
_OBJECT_BEFORE_VERB = re.compile("[RDJC]*([NMP])")
_VERB_AFTER_OBJECT = re.compile("[JDCRN]{0,3}(V)")

_ADJECTIVE_FOLLOWS = frozenset(["es", "eu"])
_VERB_LAST = frozenset(["eu"])


def find_relations(classes: str, target: int, language: str) -> Relations:
    """`classes` has a letter for each token (see `word_classes`)."""
    kind = {"M": "N", "B": "V", "X": "V"}.get(classes[target], classes[target])
    sides = {1: classes[target + 1 : target + 1 + _REACH], -1: classes[max(0, target - _REACH) : target][::-1]}
    found: Relations = {}

    def look(relation: str, pattern: re.Pattern[str], direction: int) -> None:
        if relation not in found and (match := pattern.match(sides[direction])):
            found[relation] = target + direction * (match.start(1) + 1)

    if language in _VERB_LAST:
        if kind == "V":
            look("object", _OBJECT_BEFORE_VERB, -1)
        else:
            look("object of", _VERB_AFTER_OBJECT, 1)
    if language in _ADJECTIVE_FOLLOWS:
        if kind == "J":
            look("modifies", _NOUN_BEFORE_ADJECTIVE, -1)
        elif kind == "N":
            look("modifier", _ADJECTIVE_AFTER_NOUN, 1)
    if kind == "J":
        look("modifies", _NOUN_AFTER_ADJECTIVE, 1)
    for relation, pattern in (_RIGHT_HEAD_FIRST if language in _ADJECTIVE_FOLLOWS else _RIGHT).get(kind, ()):
        look(relation, pattern, 1)
    for relation, pattern in _LEFT.get(kind, ()):
        look(relation, pattern, -1)
    if language == "en" and kind == "V" and "subject" in found and "object" not in found and _is_passive(sides):
        found["object"] = found.pop("subject")
    return found


def _is_passive(sides: dict[int, str]) -> bool:
    """After *be* and with no object, a verb's subject is nearly always what undergoes it."""
    return sides[-1].lstrip("R").startswith("B")
