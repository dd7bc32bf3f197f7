"""One letter for each broad word class, so that a sentence is a string that regular expressions can read.

N noun      M name       P pronoun      V verb     B *be*       X other auxiliary   J adjective   R adverb
D determiner or possessive              C number   I preposition   T infinitive marker   U particle
W relative or subordinator              K conjunction   . sentence end   , other punctuation   ? unknown
"""

from functools import cache

CONTENT = "NMVJR?"
"""The open classes. A word of unknown class may be one of them."""

_BY_PENN_TAG = {
    **{"NNP": "M", "PRP$": "D", "WP$": "D", "POS": "D", "PDT": "D", "EX": "P", "MD": "X", "RP": "U", "TO": "T"},
    **{"NN": "N", "PRP": "P", "VB": "V", "JJ": "J", "RB": "R", "DT": "D", "CD": "C", "IN": "I", "CC": "K", "W": "W"},
    **{"BE": "B", "AUX": "X", ".": "."},
}

BY_UNIVERSAL_TAG = {
    **{"NOUN": "N", "PROPN": "M", "PRON": "P", "VERB": "V", "AUX": "X", "ADJ": "J", "ADV": "R", "DET": "D"},
    **{"NUM": "C", "ADP": "I", "PART": "U", "SCONJ": "W", "CCONJ": "K", "PUNCT": ",", "SYM": ","},
}


@cache
def class_of_tag(tag: str) -> str:
    """The class of a Penn Treebank tag, or of the word-list taggers' tags, which follow that tag set."""
    for length in range(len(tag), 0, -1):
        if letter := _BY_PENN_TAG.get(tag[:length]):
            return letter
    return "?" if tag[:1].isalpha() else ","


def class_of_untagged(word: str) -> str:
    if word[:1].isalpha():
        return "?"
    if word[:1].isdigit():
        return "C"
    return "." if word in (".", "!", "?") else ","
