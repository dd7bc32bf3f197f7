"""Penn Treebank tags for English: Brill's lexicon as shipped with TextBlob, mended by context near the target."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from corpora.text.lemmas import CACHED_WORDS, normalise
from corpora.text.word_classes import class_of_tag

MENDED_REACH = 12
"""Tokens on each side of the target whose tags are checked against their neighbours. No feature reads finer tags."""

BE = frozenset(["be", "am", "is", "are", "was", "were", "been", "being", "'re", "'m"])
HAVE = frozenset(["have", "has", "had", "having", "'ve"])
DO = frozenset(["do", "does", "did"])
_PARTICLES = frozenset(["up", "down", "out", "off", "away", "back", "apart", "aside", "together", "forward"])
_SUBORDINATORS = frozenset(["that", "if", "whether", "because", "although", "though", "while", "unless", "whereas"])
_SUBJECTS = frozenset(["i", "we", "you", "they", "he", "she", "who"])
_TAG_BY_ENDING = (
    (("ing",), "VBG"),
    (("ed",), "VBN"),
    (("ly",), "RB"),
    (("able", "ible", "al", "ful", "ish", "ive", "less", "ic", "ous"), "JJ"),
    (("ise", "ize", "ify"), "VB"),
    (("ss", "us", "is"), "NN"),
    (("s",), "NNS"),
)


def tag_english(forms: list[str], target: int, pos: str) -> list[str]:
    """Tag the tokens. `pos` is the target's known part of speech (n, v, a, r), or empty."""
    tags = list(map(likeliest_tag, forms))
    for index in range(max(0, target - MENDED_REACH), min(len(forms), target + MENDED_REACH + 1)):
        word = normalise(forms[index])
        if forms[index][:1].isupper() and (index == 0 or tags[index - 1] in (".", '"')):
            tags[index] = _lexicon().get(word, tags[index])
        previous = index - 1
        while previous > 0 and tags[previous] == "RB":
            previous -= 1
        before = (normalise(forms[previous]), tags[previous]) if index else ("", ".")
        if index == target and pos:
            tags[index] = _in_part_of_speech(word, tags[index], pos)
        mended = _in_context(word, tags[index], *before)
        if index != target or not pos or mended[0] == tags[index][0]:
            tags[index] = mended
    return tags


@lru_cache(CACHED_WORDS)
def english_class(word: str, tag: str) -> str:
    """Tells apart what the Penn tags don't: auxiliaries from verbs, and subordinators from prepositions."""
    letter = class_of_tag(tag)
    if letter == "V":
        if word in BE or word == "'s":
            return "B"
        return "X" if word in HAVE or word in DO else "V"
    return "W" if letter == "I" and word in _SUBORDINATORS else letter


def is_common_word(word: str) -> bool:
    """Whether it is known in lower case, as *baker* is and *einstein* is not."""
    return word in _lexicon()


@cache
def _lexicon() -> dict[str, str]:
    """Each known form's commonest tag."""
    # Read as a file: importing TextBlob loads NLTK, which costs each worker seconds.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.split() for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(";;;"))
    return {entry[0]: entry[1].partition("|")[0] for entry in entries if len(entry) > 1}


@lru_cache(CACHED_WORDS)
def likeliest_tag(form: str) -> str:
    """The form's tag out of context."""
    word = normalise(form)
    if not any(map(str.isalnum, word)):
        if word in (".", "!", "?"):
            return "."
        return word if word in (",", '"', "(", ")", "-") else ":"
    if word[0].isdigit():
        return "CD"
    if tag := _lexicon().get(form) or _lexicon().get(word):
        return tag
    if form[0].isupper():
        return "NNP"
    return next((tag for endings, tag in _TAG_BY_ENDING if word.endswith(endings)), "NN")


def _in_part_of_speech(word: str, tag: str, pos: str) -> str:
    plural = word.endswith("s") and not word.endswith("ss")
    if pos == "v" and not tag.startswith("VB"):
        if word.endswith("ing"):
            return "VBG"
        if word.endswith("ed"):
            return "VBN"
        return "VBZ" if plural else "VB"
    if pos == "n" and not tag.startswith("NN"):
        return "NNS" if plural else "NN"
    if pos == "a" and not tag.startswith("JJ"):
        return "JJ"
    return "RB" if pos == "r" else tag


def _in_context(word: str, tag: str, previous_word: str, previous_tag: str) -> str:
    """The tag, given the nearest word to the left that is not an adverb."""
    in_noun_phrase = previous_tag in ("PRP$", "POS", "JJ") or previous_word in ("a", "an", "the", "no", "every")
    expects_infinitive = previous_tag in ("TO", "MD") or previous_word in DO
    if tag in ("VB", "VBP"):
        if in_noun_phrase and word not in BE and word not in HAVE:
            return "NN"
        if expects_infinitive:
            return "VB"
        return "VBP" if previous_tag in ("PRP", "NNS", "WP", "WDT") else tag
    if tag == "VBZ" and in_noun_phrase and word not in BE and word not in HAVE:
        return "NNS"
    if tag in ("VBD", "VBN"):
        if previous_word in BE or previous_word in HAVE or in_noun_phrase:
            return "VBN"
        return "VBD" if previous_tag in ("PRP", "NNP", "WP", "WDT") else tag
    if tag == "NN" and (expects_infinitive or previous_word in _SUBJECTS) and _can_be_verb(word):
        return "VB" if expects_infinitive else "VBP"
    if tag == "NNS" and previous_word in ("he", "she", "it", "who", "which") and _can_be_verb(word[:-1]):
        return "VBZ"
    if tag == "POS" and previous_tag in ("PRP", "EX", "WP", "DT", "IN"):
        return "VBZ"
    if word in _PARTICLES and previous_tag.startswith(("VB", "PRP")) and previous_tag != "PRP$":
        return "RP"
    return tag


def _can_be_verb(word: str) -> bool:
    participles = (word + "ing", word[:-1] + "ing", word + word[-1:] + "ing")
    return any(_lexicon().get(participle) == "VBG" for participle in participles)
