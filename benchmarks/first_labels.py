"""What a word's first labels are worth when they represent its clusters, against as many or more drawn at random.

python -m benchmarks.first_labels [CORPUS…] [--seeds N] [--cache FILE]

The corpus's own labels stand in for the annotator, and `standard` is trained on those that are chosen. It is scored on
the test set where its key is public, and otherwise on a quarter of the training data that is never chosen from.
Vectors and analyses are kept in a file, so only the first run encodes.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.few_labels import CORPORA
from benchmarks.kept import DEFAULT_FILE, DiskCache
from benchmarks.measure import print_table
from benchmarks.standing import Standing, having
from benchmarks.words import KeyedWord, load_words, split
from corpora.text.arrays import Ints
from ensemble.clusters.representatives import representatives
from ensemble.encoders.vectors import VectorSource
from ensemble.encoders.windows import window_to_encode
from ensemble.features.space import Space
from ensemble.learning.config import make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import Cache

FEW, MORE = 10, 20
_HELD_OUT = 0.25


class Trial:
    """A corpus's words, each with a pool to choose labels from and instances to be scored on."""

    def __init__(self, corpus: str, cache: Cache) -> None:
        self.config, self._cache = make_config("standard", language=CORPORA[corpus]), cache
        words = load_words(corpus)
        if not having(words, "key").any():
            words = list(map(_with_held_out, words))
        self.words = [replace(w, entry=replace(w.entry, language=CORPORA[corpus], inventory=w.senses)) for w in words]
        self._pools = [np.flatnonzero(having([word], "gold")) for word in self.words]

    def chosen(self, count: int) -> list[Ints]:
        """The rows that the queue would ask about first."""
        source = VectorSource(self.config.encoders[0], self._cache)
        rows: list[Ints] = []
        for word, pool in zip(self.words, self._pools, strict=True):
            vectors = (source.vectors([window_to_encode(word.contexts[row]) for row in pool]),)
            rows.append(pool[representatives(Space(vectors).points(vectors).astype(np.float32))[:count]])
        return rows

    def drawn(self, count: int, seed: int) -> list[Ints]:
        random = np.random.default_rng(seed)
        return [random.permutation(pool)[:count] for pool in self._pools]

    def accuracy(self, labelled: Sequence[Ints]) -> float:
        """Of the consensus, in percent, when only these rows of each word have their labels."""
        words = split(list(map(_with_only, self.words, labelled)), self.config)
        standing = Standing.of(words, run_in_memory(words, self.config, self._cache), self.config.members)
        return 100 * float(standing.right[having(words, "key")].mean())


def _with_held_out(word: KeyedWord) -> KeyedWord:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(having([word], "gold")))
    held = set(rows[: round(_HELD_OUT * len(rows))].tolist())
    return replace(
        word,
        ids=tuple(f"test:{name}" if row in held else name for row, name in enumerate(word.ids)),
        gold=tuple(() if row in held else gold for row, gold in enumerate(word.gold)),
        key=tuple(gold if row in held else () for row, gold in enumerate(word.gold)),
    )


def _with_only(word: KeyedWord, labelled: Ints) -> KeyedWord:
    rows = [*sorted(labelled.tolist()), *np.flatnonzero(having([word], "key")).tolist()]
    columns = ("ids", "contexts", "gold", "key", "documents")
    return replace(word, **{name: tuple(getattr(word, name)[row] for row in rows) for name in columns})  # type: ignore[arg-type]


def measure(corpus: str, seeds: int, cache: Cache) -> list[str]:
    trial = Trial(corpus, cache)
    few, more = ([trial.accuracy(trial.drawn(count, seed)) for seed in range(seeds)] for count in (FEW, MORE))
    chosen = trial.accuracy(trial.chosen(FEW))
    at_random = [f"{np.mean(own):.1f} ({min(own):.1f} to {max(own):.1f})" for own in (few, more)]
    return [at_random[0], f"{chosen:.1f}", at_random[1], f"{chosen - np.mean(more):+.1f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Accuracy from a few labels a word, chosen or drawn at random.")
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=list(CORPORA), help=", ".join(CORPORA))
    parser.add_argument("--seeds", type=int, default=3, help="how many random draws to average")
    parser.add_argument("--cache", type=Path, default=DEFAULT_FILE, help="default: %(default)s")
    given = parser.parse_args()
    figures = ((corpus, measure(corpus, given.seeds, DiskCache(given.cache))) for corpus in given.corpora)
    headings = [f"{FEW} at random", f"{FEW} chosen", f"{MORE} at random", f"{FEW} chosen less {MORE} at random"]
    print_table("The consensus's accuracy in percent, by labels a word", headings, figures)
