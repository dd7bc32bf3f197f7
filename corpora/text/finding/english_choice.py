"""Chooses in context between the entries that could start at a token, or none of them.

It is a conditional logit: a candidate's score is the sum of its features' weights. The weights were learned from
SemCor, whose notice is in their file, and `python -m benchmarks.fit_finder` learns them again.
"""

import gzip
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

from corpora.text.english import BE, DO, HAVE, is_common_word
from corpora.text.finding.english_lexicon import Candidate, Lexicon
from corpora.text.finding.english_sentence import Sentence

WEIGHTS = Path(__file__).with_name("english_weights.tsv.gz")
NO_TARGET = "x"
"""In place of a part of speech: a function word, an auxiliary or a person's name."""

_OWN = ""
_NEGATIONS = ("not", "n't")
_SOMETIMES_FUNCTION_WORDS = BE | HAVE | DO | {"going", "got", "more", "most", "order", "other", "such", "used"}
_ADVERBS_SKIPPED = 3
_CLAUSE_OPENINGS = ("", '"', ",", "CC", "WRB", "WP", "RB")
_OBJECT_OPENINGS = frozenset(["a", "an", "the", "me", "him", "it", "us", "them", "my", "your", "his", "our", "their"])


def options_at(lexicon: Lexicon, sentence: Sentence, index: int) -> list[Candidate | None]:
    """The entries that could start at a token, and None unless it is a content word whatever its context."""
    options: list[Candidate | None] = [
        candidate
        for candidate in lexicon.candidates(sentence, index)
        if candidate.key not in _NEGATIONS and candidate.key.upper() != candidate.key  # nor is a numeral a word
    ]
    is_open_class = sentence.tags[index].startswith(("NN", "VB", "JJ")) and sentence.forms[index].islower()
    is_listed_alone = any(option and option.size == 1 for option in options)
    if is_open_class and is_listed_alone and sentence.words[index] not in _SOMETIMES_FUNCTION_WORDS:
        return options
    return [None, *options]


def choose(sentence: Sentence, index: int, options: Sequence[Candidate | None], before: str) -> Candidate | None:
    """`before` is the part of speech that was chosen for the token before."""
    if len(options) == 1:
        return options[0]
    weights = _weights()
    around = context_features(sentence, index, before)
    by_pos = {pos: _total(weights[pos], around) for pos in set(map(pos_of, options))}

    def score(option: Candidate | None) -> int:
        return by_pos[pos_of(option)] + _total(weights[_OWN], own_features(sentence, index, option))

    return max(options, key=score)


def _total(weights: dict[str, int], features: list[str]) -> int:
    return sum(map(weights.get, features, repeat(0)))


def pos_of(option: Candidate | None) -> str:
    return (option.entry.pos or "n") if option else NO_TARGET


def context_features(sentence: Sentence, index: int, before: str) -> list[str]:
    """What tells a token's part of speech. Each has a weight for each part of speech."""
    word, tag = _token(sentence, index)
    left_word, left = _token(sentence, index - 1)
    right_word, right = _token(sentence, index + 1)
    far_left, far_right = _token(sentence, index - 2)[1], _token(sentence, index + 2)[1]
    governor = _token(sentence, _past_adverbs(sentence, index, -1))[0]
    governed = _token(sentence, _past_adverbs(sentence, index, 1))[1]
    shape = _shape(sentence, index)
    return [
        f"w {word}",
        f"t {tag} {shape}",
        f"end {word[-3:]}",
        f"l {left_word}",
        f"r {right_word}",
        f"lt {before} {left} {tag}",
        f"rt {tag} {right}",
        f"ll {far_left} {left} {before}",
        f"rr {right} {far_right}",
        f"lr {before} {left} {right}",
        f"lrt {left} {tag} {right}",
        f"o {left in _CLAUSE_OPENINGS:d} {right_word in _OBJECT_OPENINGS:d} {tag}",
        f"g {governor} {tag}",
        f"wl {word} {left}",
        f"wr {word} {governed}",
        f"ww {word} {right_word}",
        f"s {_shape(sentence, index - 1)} {shape} {_shape(sentence, index + 1)} {before}",
        f"h {sentence.is_hyphenated(index - 1):d}{sentence.is_hyphenated(index):d} {tag}",
        f"q {tag} {word if _verb_follows_subject(sentence, index) else ''}",
    ]


def own_features(sentence: Sentence, index: int, option: Candidate | None) -> list[str]:
    """What tells one entry from another of its part of speech: a multiword from its first word, *see* from *saw*."""
    if option is None:
        return []
    pos, end = pos_of(option), index + option.size
    features = [f"e {option.key} {pos}", f"f {option.key} {pos} {sentence.words[index]}"]
    if option.size == 1:
        return [*features, f"how {pos} {option.how} {sentence.tags[index]}"]
    following_word, following = _token(sentence, end)
    hyphens = f"{sentence.is_hyphenated(index):d}{'-' in option.entry.lemma:d}"
    return [
        *features,
        f"m {pos} {option.how} {min(option.size, 4)}",
        f"mh {pos} {hyphens} {sentence.is_hyphenated(end - 1):d}",
        f"mt {pos} {' '.join(tag[:2] for tag in sentence.tags[index:end])}",
        f"mr {pos} {sentence.tags[end - 1]} {following}",
        f"ml {pos} {sentence.words[end - 1]}",
        f"ms {pos} {_shape(sentence, index)} {_shape(sentence, end - 1)}",
        f"me {option.key} {pos} {following[:2]}",
        f"mw {pos} {sentence.words[end - 1]} {following_word}",
    ]


def _token(sentence: Sentence, index: int) -> tuple[str, str]:
    return (sentence.words[index], sentence.tags[index]) if 0 <= index < len(sentence.words) else ("", "")


def _past_adverbs(sentence: Sentence, index: int, step: int) -> int:
    for _ in range(_ADVERBS_SKIPPED):
        index += step
        if _token(sentence, index)[1] != "RB":
            break
    return index


def _verb_follows_subject(sentence: Sentence, index: int) -> bool:
    """Whether an auxiliary here would have its verb further on, as in *Have the guests arrived?*"""
    if _token(sentence, index - 1)[1] not in _CLAUSE_OPENINGS:
        return False
    return any(tag.startswith("VB") for tag in sentence.tags[index + 2 : index + 5])


def _shape(sentence: Sentence, index: int) -> str:
    form = sentence.forms[index] if 0 <= index < len(sentence.forms) else ""
    if not form[:1].isupper():
        return "a" if form[:1].isalpha() else "."
    case = "AA" if form.isupper() and len(form) > 1 else "A"
    return f"{case}+" if is_common_word(sentence.words[index]) else case


@cache
def _weights() -> dict[str, dict[str, int]]:
    """Those of the context's features by part of speech, and those of the entries' own under `_OWN`."""
    weights: dict[str, dict[str, int]] = {pos: {} for pos in (*"nvar", NO_TARGET, _OWN)}
    for line in gzip.decompress(WEIGHTS.read_bytes()).decode().split("\n"):
        if not line.startswith("#"):
            name, weight = line.split("\t")
            pos, _, feature = name.partition(" ")
            if pos in weights:
                weights[pos][feature] = int(weight)
            else:
                weights[_OWN][name] = int(weight)
    return weights
