"""Estimates the weights that the combiner `adaptive` starts from, and writes them to its file.

python -m benchmarks.starting_weights

Only training data is read. It also prints how the weights from two corpora do on the third.
"""

import json
import re
from collections.abc import Iterator

import numpy as np

from benchmarks.few_labels import CORPORA, with_labels
from benchmarks.kept import DiskCache
from benchmarks.measure import print_table
from benchmarks.words import KeyedWord, load_words, split
from corpora.text.arrays import Floats
from ensemble.combiners import adaptive
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import HeldOut, Panel
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins
from ensemble.learning.config import ALL_WORDS_MEMBERS, Config, make_config
from ensemble.learning.dataset import Dataset, WordTargets
from ensemble.learning.members.panel import Members
from ensemble.learning.unseen import ordinary_senses
from ensemble.learning.word import gold_matrix

DRAWS = (0, 1, 1, 1, 2, 3, 3, 6, 10, 20, 60)
"""How many labels each word has in each draw."""
ASKED = 30
MEMBER_SETS = (make_config("standard", language="en").combined, ALL_WORDS_MEMBERS)
STIFFNESS = 50.0

Answered = list[tuple[int, HeldOut]]
"""For each draw and word, the number of labels and the members' answers."""


def answer(corpus: str) -> Answered:
    whole, config = load_words(corpus), make_config("standard", language=CORPORA[corpus])
    answered = []
    for seed, labels in enumerate(DRAWS):
        drawn = [with_labels(word, labels, CORPORA[corpus], seed, most_asked=ASKED) for word in whole]
        answered += [(labels, each) for each in _held_out(split(drawn, config), config)]
    return answered


def _held_out(words: list[KeyedWord], config: Config) -> Iterator[HeldOut]:
    dataset = Dataset.of(words, config, DiskCache())
    for word in words:
        training = dataset.training([word.name])
        labelled = training.words[word.name]
        asked = WordTargets(labelled.targets.reading, np.flatnonzero([bool(key) for key in word.key]))
        if len(asked):
            scores = Members(config).fit(training).scores({word.name: asked}, {word.name: labelled.senses})[word.name]
            panel = Panel(config.panel, scores, labelled.frequencies, ordinary_senses(word.entry, labelled.senses))
            yield HeldOut(panel, gold_matrix([word.key[row] for row in asked.rows], labelled.senses))


def estimate(answered: Answered, members: tuple[str, ...]) -> Floats:
    """(levels, traits)"""
    estimator = adaptive.LogitByLabels("", "", members, STIFFNESS)
    tally = np.vstack([estimator.tally(HeldOut(each.panel.of(members), each.gold)) for _, each in answered])
    usual = adaptive.even_weights(len(members))
    return estimator.likelihood(tally, usual).maximise().reshape(usual.shape)


def judge(answered: Answered, members: tuple[str, ...], weights: Floats, labels: int) -> str:
    lessons = Lessons({adaptive.Adaptive.estimators[0].name: np.append(weights, 0)})
    confidences, rights = [], []
    for held_out in (each for size, each in answered if size == labels):
        distribution = adaptive.Adaptive().combine(held_out.panel.of(members), lessons)
        answers = distribution.any(axis=1)
        confidences.append(distribution.max(axis=1)[answers])
        rights.append(held_out.gold[np.arange(len(distribution)), distribution.argmax(axis=1)][answers])
    confidence, right = np.concatenate(confidences), np.concatenate(rights)
    error = expected_calibration_error(reliability_bins(confidence, right))
    return f"{100 * right.mean():.1f} ({error:.3f})"


def by_name(weights: Floats, members: tuple[str, ...]) -> dict[str, dict[str, list[float]]]:
    columns = iter(weights.T.round(3).tolist())
    parts = {"log": members, "linear": members, "sense": adaptive.SENSE_TRAITS}
    return {part: {name: next(columns) for name in names} for part, names in parts.items()}


def main() -> None:
    by_corpus = {corpus: answer(corpus) for corpus in CORPORA}
    sizes, members, rows = sorted(set(DRAWS)), MEMBER_SETS[0], []
    for corpus, own in by_corpus.items():
        weights = estimate([each for other in by_corpus if other != corpus for each in by_corpus[other]], members)
        rows.append((corpus, [judge(own, members, weights, labels) for labels in sizes]))
    print_table("Accuracy and calibration error, with the others' weights", list(map(str, sizes)), rows)
    answered = [each for own in by_corpus.values() for each in own]
    written = json.dumps([by_name(estimate(answered, members), members) for members in MEMBER_SETS], indent=2)
    a_line_each = re.sub(r"\[[^\[\]{}]*\]", lambda numbers: json.dumps(json.loads(numbers[0])), written)
    adaptive.STARTING_WEIGHTS.write_text(a_line_each + "\n")


if __name__ == "__main__":
    main()
