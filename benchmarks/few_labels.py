"""The accuracy and calibration of `standard`'s consensus when each word has a sense list and few labels, or none.

python -m benchmarks.few_labels [CORPUS…] [--split train|test]

A seeded draw from the training data gives the labels. Other training instances are asked about, or the test split.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.kept import DiskCache
from benchmarks.measure import print_table
from benchmarks.standing import Standing, having
from benchmarks.words import KeyedWord, load_words, split
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins
from ensemble.learning.config import make_config
from ensemble.learning.pipeline import run_in_memory

LABELS = (0, 1, 3, 10)
CORPORA = {"senseval2-spanish": "es", "senseval2-basque": "eu", "senseval3-english": "en"}


def with_labels(
    word: KeyedWord, labels: int, language: str, seed: int = 0, test: bool = False, most_asked: int | None = None
) -> KeyedWord:
    """The word with so many labels, and a key for the rest of its training instances, or else for its test split."""
    shuffled = np.random.default_rng(seed).permutation([row for row, gold in enumerate(word.gold) if gold]).tolist()
    given = shuffled[:labels]
    asked = [row for row, key in enumerate(word.key) if key] if test else shuffled[labels:][:most_asked]
    # The Basque task's dictionary is not among the files, so the senses of its labels stand in for a list.
    entry = replace(word.entry, language=language, inventory=word.entry.inventory or word.senses)
    return KeyedWord(
        entry,
        ids=tuple(word.ids[row] for row in given) + tuple(f"test:{word.ids[row]}" for row in asked),
        contexts=tuple(word.contexts[row] for row in given + asked),
        gold=tuple(word.gold[row] for row in given) + ((),) * len(asked),
        key=((),) * len(given) + tuple(word.gold[row] or word.key[row] for row in asked),
        documents=tuple(word.documents[row] for row in given + asked),
    )


def measure(corpus: str, test: bool) -> list[str]:
    whole, config, cache = load_words(corpus), make_config("standard", language=CORPORA[corpus]), DiskCache()
    cells = []
    for labels in LABELS:
        words = split([with_labels(word, labels, CORPORA[corpus], test=test) for word in whole], config)
        standing, asked = Standing.of(words, run_in_memory(words, config, cache), config.members), having(words, "key")
        confidence, right = np.nan_to_num(standing.confidence[asked]), standing.right[asked]
        error = expected_calibration_error(reliability_bins(confidence, right))
        cells.append(f"{100 * right.mean():.1f} ({error:.3f})")
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Accuracy and calibration when each word has few labels.")
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=list(CORPORA), help=", ".join(CORPORA))
    parser.add_argument("--split", choices=["train", "test"], default="train", help="where the questions come from")
    given = parser.parse_args()
    rows = [(corpus, measure(corpus, given.split == "test")) for corpus in given.corpora]
    print_table("Accuracy in percent and calibration error, by labels a word", list(map(str, LABELS)), rows)
