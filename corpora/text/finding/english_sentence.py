"""An English sentence as the tokens that a dictionary's entries are made of."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from corpora.text.english import is_common_word, likeliest_tag
from corpora.text.finding.spelling import HYPHENS
from corpora.text.lemmas import CACHED_WORDS
from corpora.text.sentences import sentence_starts, unwrapped

_LETTER = r"(?:[^\W_]|[\xad\u0300-\u036f])"
_CLITIC = r"['’](?:s|re|ve|ll|d|m)\b"
_TOKEN = re.compile(
    rf"""[a-z]++(?=[ ,.])  # the common case, first for speed
    | [a-z]{{1,6}}(?=n['’]t\b) | n['’]t\b | {_CLITIC}
    | \d++(?:[.,:]\d++)++
    | {_LETTER}++(?:(?!{_CLITIC})['’]{_LETTER}++)*+
    | `` | '' | -{{2,}}
    | (?<!\w)[{HYPHENS}] | [{HYPHENS}](?!\w) | [^{HYPHENS}\s_]  # a hyphen within a word is no token""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_UNACCENTED = dict.fromkeys([0xAD, *range(0x300, 0x370)]) | {ord("’"): "'"}
PARTICLES = frozenset(
    re.findall(r"\w+", "about along apart around aside away back down forward in off on out over through together up")
)
_OBJECT = re.compile(r"(?:PRP|DT|(?:PDT )?(?:DT |PRP\$ )?(?:(?:JJ\w?|CD|NN\w*|POS) ){0,3}NN\w*) ")
_ARTICLES = ("a", "the", "my", "your", "his", "its", "our", "their")
_LONGEST_OBJECT = 5
_NOUN_PHRASE_OPENINGS = ("DT", "PRP", "NN", "JJ", "CD", "PDT", "VBG", "W")
_NEVER_PREPOSITIONS = ("apart", "aside", "away", "back", "forward", "together", "out")
_TIMES = ("yesterday", "today", "tonight", "tomorrow", "last", "next")


def key_of(lemma: str) -> str:
    """A lemma's tokens with a space between them, so that `e-mail`, `e_mail` and `E mail` are spelt alike."""
    spaced = lemma.lower().replace("_", " ").replace("-", " ")
    if spaced.isascii() and spaced.replace(" ", "").isalpha():
        return spaced
    return " ".join(map(_plain, _TOKEN.findall(lemma)))


@lru_cache(CACHED_WORDS)
def _plain(form: str) -> str:
    """WordNet writes *café* with no accent."""
    return unicodedata.normalize("NFKD", form).lower().translate(_UNACCENTED)


class Sentence:
    def __init__(self, text: str, start: int, end: int) -> None:
        tokens = list(_TOKEN.finditer(text, start, end))
        self.text = text
        self.spans = [token.span() for token in tokens]
        self.forms = [token[0] for token in tokens]
        self.words = list(map(_plain, self.forms))
        for index, (word, following) in enumerate(pairwise(self.words)):
            if following == "n't":
                self.words[index] = _BEFORE_NOT.get(word, word)
        self._lower_idle_capitals()
        self.tags = list(map(likeliest_tag, self.forms))
        """Each token's commonest Penn Treebank tag, whatever its context."""
        for index, (word, tag) in enumerate(zip(self.words, self.tags[1:], strict=False), start=1):
            if tag == "MD" and word in _ARTICLES:  # the can, a must
                self.tags[index] = "NN"

    def _lower_idle_capitals(self) -> None:
        """A capital says nothing of a word that opens a sentence or a quotation, or stands in a heading."""
        long_words = [form for form in self.forms if len(form) > 3 and form.isalpha()]
        is_heading = len(long_words) > 2 and not any(map(str.islower, long_words))
        for index, word in enumerate(self.words):
            opens = index == 0 or self.words[index - 1] in ('"', "``", "“", "‘", "(", ":")
            if (is_heading or opens) and is_common_word(word) and word != "i":
                self.forms[index] = word

    def is_hyphenated(self, index: int) -> bool:
        """Whether a hyphen joins this token to the next."""
        if not 0 <= index < len(self.spans) - 1:
            return False
        gap = self.text[self.spans[index][1] : self.spans[index + 1][0]]
        return len(gap) == 1 and gap in HYPHENS

    def parted_particle(self, verb: int) -> int | None:
        """The particle that follows this verb's object, as in *took his hat off*, but not *took it off the shelf*."""
        for index in range(verb + 2, min(verb + 2 + _LONGEST_OBJECT, len(self.words))):
            if self.words[index] in PARTICLES:
                between = "".join(f"{tag} " for tag in self._object_tags(verb + 1, index))
                return index if _OBJECT.fullmatch(between) and self._has_no_object(index) else None
        return None

    def _object_tags(self, first: int, end: int) -> list[str]:
        """A word that is mostly a verb is a noun after a determiner, and *her* alone is a pronoun."""
        tags = self.tags[first:end]
        if tags == ["PRP$"]:
            return ["PRP"]
        if tags[0] in ("DT", "PRP$") and tags[-1] in ("VB", "VBP", "VBZ") and len(tags) == 2:
            return [tags[0], "NN"]
        return tags

    def _has_no_object(self, particle: int) -> bool:
        if self.is_hyphenated(particle) or self.is_hyphenated(particle - 1):
            return False
        if particle + 1 == len(self.words):
            return True
        following, tag = self.words[particle + 1], self.tags[particle + 1]
        if self.words[particle] in _NEVER_PREPOSITIONS:
            return following != "of"
        return following in _TIMES or not (tag.startswith(_NOUN_PHRASE_OPENINGS) or following in ('"', "``", "“", "$"))


def sentences(text: str) -> Iterator[Sentence]:
    for start, end in pairwise([*sentence_starts(unwrapped(text)), len(text)]):
        yield Sentence(text, start, end)
