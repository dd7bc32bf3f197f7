"""The confidence and accuracy of `standard`'s consensus when each word has few labels and a full inventory.

python -m benchmarks.few_labels [CORPUS…]

Only training data is read: a seeded draw gives the labels, and other instances are asked about.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.measure import print_table
from benchmarks.standing import Standing, having
from benchmarks.words import KeyedWord, load_words, split
from ensemble.learning.config import make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache

LABELS = (1, 2, 3, 5, 10, 15)
ASKED = 30
CORPORA = {"senseval2-spanish": "es", "senseval2-basque": "eu", "senseval3-english": "en"}


def with_labels(word: KeyedWord, labels: int, language: str) -> KeyedWord:
    rows = np.random.default_rng(0).permutation([row for row, gold in enumerate(word.gold) if gold])
    rows = rows[: max(LABELS) + ASKED]
    return replace(
        word,
        entry=replace(word.entry, language=language, inventory=word.senses),
        ids=tuple(word.ids[row] for row in rows),
        contexts=tuple(word.contexts[row] for row in rows),
        gold=tuple(word.gold[row] if place < labels else () for place, row in enumerate(rows)),
        key=tuple(word.gold[row] if place >= max(LABELS) else () for place, row in enumerate(rows)),
        documents=tuple(word.documents[row] for row in rows),
    )


def measure(corpus: str) -> list[str]:
    whole, config, cache = load_words(corpus), make_config("standard", language=CORPORA[corpus]), MemoryCache()
    cells = []
    for labels in LABELS:
        words = split([with_labels(word, labels, CORPORA[corpus]) for word in whole], config)
        standing, asked = Standing.of(words, run_in_memory(words, config, cache), config.members), having(words, "key")
        cells.append(f"{100 * np.nanmean(standing.confidence[asked]):.0f}, {100 * standing.right[asked].mean():.0f}")
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Confidence and accuracy when each word has few labels.")
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=list(CORPORA), help=", ".join(CORPORA))
    rows = [(corpus, measure(corpus)) for corpus in parser.parse_args().corpora]
    print_table("Mean confidence and accuracy in percent, by labels a word", list(map(str, LABELS)), rows)
