"""Accuracy against judgements spent, for each order of the queue, with `standard` retrained as it goes.

python -m benchmarks.judgements_spent [--seeds N]

SENSEVAL-2 English's own labels stand in for the annotator. A fifth of its training instances are never asked about:
they choose among the orders, so that the test key only reports.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchmarks.measure import print_table
from benchmarks.standing import Standing, having
from benchmarks.words import KeyedWord, load_words, split
from corpora.text.arrays import Bools, Floats
from ensemble.evaluation.folds import NO_FOLD
from ensemble.evaluation.ranking import DOUBTS, has_enough_gold, mixed_order
from ensemble.learning.config import make_config
from ensemble.learning.dataset import Dataset
from ensemble.learning.output import WordOutput
from ensemble.learning.pipeline import combine_word, cross_validate, fit_shared
from ensemble.learning.reading import Cache, MemoryCache
from ensemble.learning.weighing import Recipe, weigh_word

RANDOM = "random"
SCHEDULES = {
    "From no labels": (0, (500, 1000, 1500, 2000, 3000, 4000)),
    "From 2,000 labels drawn at random": (2000, (0, 500, 1000, 2000)),
}
"""How many labels there are at the start, and the judgements spent at each retraining."""


class Simulation:
    def __init__(self, words: Sequence[KeyedWord], cache: Cache) -> None:
        self.config = make_config("standard", language=words[0].entry.language)
        listed = [replace(word, entry=replace(word.entry, inventory=word.senses)) for word in words]
        self.words = split(listed, self.config)
        self._dataset = Dataset.of(self.words, self.config, cache)
        self._edges = list(pairwise(np.cumsum([0, *(len(word.ids) for word in words)])))
        self._standings: dict[bytes, Standing] = {}
        self._outputs: dict[tuple[str, bytes], WordOutput] = {}
        self.test = having(words, "key")
        self.held_out = np.concatenate([word.folds for word in self.words]) == 0
        self.pool = having(self.words, "gold") & ~self.held_out

    def curve(self, measure: str, given: int, schedule: Sequence[int], seed: int) -> Iterator[Floats]:
        """After each step, the accuracy on the held-out fifth, the test set, and the pool with its judgements in."""
        chance = np.random.default_rng(seed).random(len(self.pool))
        known, ranked = np.zeros_like(self.pool), np.zeros_like(self.pool)
        worth: Floats = chance
        for spent in schedule:
            left = np.flatnonzero(self.pool & ~known)
            known[left[mixed_order(worth[left], ranked[left], chance[left])[: given + spent - known.sum()]]] = True
            standing = self.train(known)
            if measure != RANDOM:
                worth, ranked = standing.doubt(measure), self._ready(known)
            right, settled = standing.right, standing.right | known
            yield 100 * np.array([right[self.held_out].mean(), right[self.test].mean(), settled[self.pool].mean()])

    def _ready(self, known: Bools) -> Bools:
        ready = [
            has_enough_gold([frozenset(word.gold[row]) for row in np.flatnonzero(known[start:end])])
            for word, (start, end) in zip(self.words, self._edges, strict=True)
        ]
        return np.repeat(ready, [len(word.ids) for word in self.words])

    def train(self, known: Bools) -> Standing:
        if (key := known.tobytes()) not in self._standings:
            parts = zip(self.words, self._edges, strict=True)
            outputs = [self._train_word(word.name, known[start:end]) for word, (start, end) in parts]
            shared = fit_shared(outputs, self.config)
            answers = {output.name: combine_word(output, shared, self.config) for output in outputs}
            self._standings[key] = Standing.of(self.words, answers, self.config.members)
        return self._standings[key]

    def _train_word(self, name: str, known: Bools) -> WordOutput:
        """The inner folds are left out, as they change only the answers for instances that have a label."""
        if (key := (name, known.tobytes())) not in self._outputs:
            word = self._dataset.words[name]
            shown = known[word.targets.rows]
            hidden = replace(word, gold=word.gold & shown[:, None], folds=np.where(shown, word.folds, NO_FOLD))
            [output] = cross_validate(replace(self._dataset, words={name: hidden}), self.config, inner=False)
            self._outputs[key] = weigh_word(output, Recipe.of(self.config))
        return self._outputs[key]


def report(seeds: int, cache: Cache) -> None:
    simulation = Simulation(load_words("senseval2-english"), cache)
    for title, (given, schedule) in SCHEDULES.items():
        curves = {
            measure: np.mean([list(simulation.curve(measure, given, schedule, seed)) for seed in range(seeds)], axis=0)
            for measure in (RANDOM, *DOUBTS)
        }
        for column, part in enumerate(("the held-out fifth", "the test set", "the corpus being judged")):
            rows = [
                (measure.capitalize(), [f"{value:.1f}" for value in (*curve[:, column], curve[1:, column].mean())])
                for measure, curve in curves.items()
            ]
            print_table(f"{title}: {part}", [*(f"{spent:,}" for spent in schedule), "Mean after the first"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Accuracy against judgements spent, for each order of the queue.")
    parser.add_argument("--seeds", type=int, default=2, help="how many random starts to average")
    print("Fine-grained accuracy of the consensus, percent, by judgements spent.")
    report(parser.parse_args().seeds, MemoryCache())
