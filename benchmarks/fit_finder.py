"""Learns from SemCor the weights with which `AllWordsFinder` chooses a token's entry, and writes them beside it.

python -m benchmarks.fit_finder [--hold-out]

With --hold-out, every tenth document is scored and not learned from, and nothing is written.
"""

import argparse
import gzip
import re
import tarfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from benchmarks.public_data import DATA
from benchmarks.wordnet import wordnet_entries
from corpora.text.english import BE, DO, HAVE, is_common_word
from corpora.text.finding.english_choice import NO_TARGET, WEIGHTS, context_features, options_at, own_features, pos_of
from corpora.text.finding.english_lexicon import Candidate, Lexicon
from corpora.text.finding.english_sentence import Sentence, key_of

PENALTY = 0.5
LEAST_COUNT = 2
SCALE = 20
"""Weights are kept as whole numbers of twentieths."""
LEAST_WEIGHT = 2

_WORD = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
_GRAMMATICAL_PHRASE = re.compile("(going|got|ha(d|s|ve|ving)|ought|used)_to|in_order(_to)?")
_BY_KEY = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_BY_TAG = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}

Floats = NDArray[np.float64]


class Gold(NamedTuple):
    end: int
    pos: str
    """Empty where SemCor doesn't say."""
    key: str = ""
    is_unlisted: bool = False
    """A person's name, or a phrase such as *in order to*. None of its tokens is a target."""
    is_person: bool = False


def documents(archive: tarfile.TarFile) -> Iterator[str]:
    """Those in which every content word is tagged."""
    for member in archive:
        if re.search(r"brown[12]/tagfiles/", member.name) and (file := archive.extractfile(member)):
            yield file.read().decode("latin-1")


def read_sentence(written: str) -> tuple[Sentence, dict[int, Gold]]:
    """The sentence as running text, and its words by where they start."""
    text, gold = "", {}
    for attributes, form in _WORD.findall(written):
        start = len(text)
        text += form.replace("_", " ")
        gold[start] = _gold(dict(re.findall(r"(\w+)=(\S+)", attributes)), form.lower(), len(text))
        text += " "
    return Sentence(text, 0, len(text)), gold


def _gold(tagging: dict[str, str], form: str, end: int) -> Gold:
    if "pn" in tagging:
        return Gold(end, NO_TARGET, is_unlisted=True, is_person=True) if tagging["pn"] == "person" else Gold(end, "")
    if "lexsn" in tagging and not (tagging["wnsn"] == "0" and _GRAMMATICAL_PHRASE.fullmatch(form)):
        return Gold(end, _BY_KEY[tagging["lexsn"][0]], key_of(tagging["lemma"]))
    pos = _BY_TAG.get(tagging.get("pos", "")[:2], NO_TARGET)
    is_function_word = tagging.get("cmd") == "ignore" or form in BE | HAVE | DO
    if _GRAMMATICAL_PHRASE.fullmatch(form) or tagging.get("ot") == "complexprep":
        return Gold(end, NO_TARGET, is_unlisted=True)
    return Gold(end, NO_TARGET if is_function_word else pos)


def right_options(sentence: Sentence, index: int, options: list[Candidate | None], gold: Gold) -> list[bool]:
    whole = [bool(it and sentence.spans[index + it.size - 1][1] == gold.end) for it in options]
    is_common = sentence.spans[index][1] == gold.end and is_common_word(sentence.words[index])
    if gold.is_person and any(whole) and not is_common:
        return whole  # WordNet lists Einstein, but its baker is not Mr. Baker
    if gold.pos == NO_TARGET:
        return [option is None for option in options]
    fitting = [spans and pos_of(option) == gold.pos for spans, option in zip(whole, options, strict=True)]
    exact = [fits and bool(it and it.key == gold.key) for fits, it in zip(fitting, options, strict=True)]
    return exact if any(exact) else fitting


class Choices:
    """A row of features for each option of each choice."""

    def __init__(self, dictionary: Lexicon) -> None:
        self._dictionary = dictionary
        self.names: dict[str, int] = defaultdict(count().__next__)
        self._columns, self._row_ends = array("i"), array("i", [0])
        self.firsts: list[int] = []
        self.right: list[bool] = []

    def add(self, sentence: Sentence, gold: dict[int, Gold]) -> None:
        word, before = Gold(0, NO_TARGET), NO_TARGET
        for index, (start, _) in enumerate(sentence.spans):
            if start not in gold and not word.is_unlisted:
                continue
            word = gold.get(start, word)
            options = options_at(self._dictionary, sentence, index)
            right = right_options(sentence, index, options, word)
            if len(options) > 1 and any(right):
                self._add_choice(sentence, index, options, before)
                self.right += right
            before = pos_of(options[right.index(True)]) if any(right) else word.pos or "n"
            if before != NO_TARGET:
                word = word._replace(is_unlisted=False)

    def _add_choice(self, sentence: Sentence, index: int, options: list[Candidate | None], before: str) -> None:
        self.firsts.append(len(self.right))
        around = context_features(sentence, index, before)
        for option in options:
            pos = pos_of(option)
            features = [f"{pos} {feature}" for feature in around] + own_features(sentence, index, option)
            self._columns.extend(map(self.names.__getitem__, features))
            self._row_ends.append(len(self._columns))

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(self._columns), np.float32), self._columns, self._row_ends))


def fit(matrix: sparse.csr_array, firsts: list[int], right: list[bool]) -> Floats:
    """The weights that make the right options likeliest, under a Gaussian prior."""
    choice = np.repeat(np.arange(len(firsts)), np.diff([*firsts, len(right)]))
    is_right = np.array(right)
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    kept = np.flatnonzero(counts >= LEAST_COUNT)
    # Common features take smaller steps, with which the search needs a fifth of the rounds.
    steps = 1 / np.sqrt(1 + counts[kept] / 20)
    used = matrix[:, kept]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * steps
        scores = (used @ weights.astype(np.float32)).astype(float)
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[choice]) + 1e-30
        every, good = np.add.reduceat(odds, firsts), np.add.reduceat(odds * is_right, firsts)
        errors = odds / every[choice] - odds * is_right / good[choice]
        gradient = used.T @ errors.astype(np.float32) + PENALTY * weights
        return np.log(every / good).sum() + PENALTY * weights @ weights / 2, gradient * steps

    found = optimize.minimize(loss, np.zeros(len(kept)), jac=True, method="L-BFGS-B", options={"maxiter": 60})
    weights = np.zeros(matrix.shape[1])
    weights[kept] = np.round(found.x * steps * SCALE)
    return np.where(abs(weights) >= LEAST_WEIGHT, weights, 0)


def main(hold_out: bool) -> None:
    choices, held = Choices(Lexicon(wordnet_entries())), list[bool]()
    with tarfile.open(DATA / "semcor/semcor3.0.tar.gz") as archive:
        texts = list(documents(archive))
        licence = archive.extractfile("semcor3.0/LICENSE")
        notice = licence.read().decode() if licence else ""
    for number, text in enumerate(texts):
        for written in text.split("</s>"):
            choices.add(*read_sentence(written))
        held += [hold_out and number % 10 == 0] * (len(choices.firsts) - len(held))
    matrix, right = choices.matrix(), np.array(choices.right)
    sizes, is_held = np.diff([*choices.firsts, len(right)]), np.array(held)
    learnt = np.repeat(~is_held, sizes)
    firsts = np.cumsum([0, *sizes[~is_held]])[:-1]
    weights = fit(matrix[learnt], firsts.tolist(), right[learnt].tolist())
    print(f"{len(firsts):,} choices; {np.count_nonzero(weights):,} weights.")
    if hold_out:
        scores = matrix @ weights
        tested = zip(np.array(choices.firsts)[is_held], sizes[is_held], strict=True)
        outcomes = Counter(bool(right[first + scores[first : first + size].argmax()]) for first, size in tested)
        print(f"Right in the documents held out: {outcomes[True] / outcomes.total():.2%} of {outcomes.total():,}.")
        return
    lines = [f"# {line}".rstrip() for line in ["Learned from SemCor 3.0.", "", *notice.splitlines()]]
    lines += sorted(f"{name}\t{weights[column]:.0f}" for name, column in choices.names.items() if weights[column])
    WEIGHTS.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true")
    main(parser.parse_args().hold_out)
