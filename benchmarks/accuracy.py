"""Accuracy on the public corpora, ours beside the papers', as Markdown tables.

python -m benchmarks.accuracy [--seed N]
"""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from benchmarks.words import load_words, split
from corpora.text.arrays import Bools
from ensemble.evaluation.significance import mcnemar
from ensemble.learning.config import BASELINE, CONSENSUS, describe_systems, make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache

CORPORA = {
    "SE-1 English": "senseval1-english",
    "SE-2 English": "senseval2-english",
    "Spanish": "senseval2-spanish",
    "Basque": "senseval2-basque",
    "SE-3 English": "senseval3-english",
}
UNTUNED_CORPORA = {"SE-3 Spanish": "senseval3-spanish-dev", "line, interest": "line-interest"}
"""No constant was estimated on these."""

# Florian and Yarowsky's figures for the first four corpora.
FIGURE_3B = {
    BASELINE: (63.2, 48.3, 45.9, 62.7),
    "naive_bayes": (80.4, 65.7, 67.9, 71.2),
    "bayes_ratio": (79.8, 65.3, 69.0, 69.6),
    "cosine": (74.0, 62.2, 65.9, 66.0),
    "decision_list": (79.9, 63.2, 65.1, 70.7),
    "tbl": (80.7, 64.4, 64.7, 69.4),
    "mmvc": (81.1, 66.7, 66.7, 69.7),
}
TABLE_3 = {
    "mean": (79.5, 65.0, 66.6, 70.4),
    "best": (81.1, 66.7, 68.8, 71.2),
    "average": (82.7, 68.0, 69.3, 72.2),
    "mse": (82.8, 68.1, 69.7, 71.0),
    "em": (82.7, 68.4, 69.6, 72.1),
    "pb": (82.8, 68.0, 69.4, 72.2),
    "rank": (83.1, 68.6, 71.0, 72.1),
    "vote": (82.8, 68.1, 70.9, 72.1),
    "tag_pair": (82.9, 68.3, 70.9, 72.1),
    "em_vote": (83.0, 68.4, 70.5, 71.7),
    "pb_vote": (83.1, 68.5, 70.8, 72.0),
    CONSENSUS: (83.2, 68.6, 71.0, 72.3),
}
TABLE_5 = {"best": (77.1, 62.5, 69.6, 75.6), CONSENSUS: (79.7, 66.5, 72.4, 76.7)}

SWARTHMORE_VARIANTS: dict[str, dict[str, Any]] = {
    "As the preset": {},
    "Without the tie-break": {"tie_break": False},
    "Without collocations": {"collocations": "off"},
    "Collocations by content words": {"collocations": "label_content"},
    "Without bagging": {"bagging": False},
}

_ANALYSES = MemoryCache()
_load = cache(load_words)


@dataclass(frozen=True)
class Result:
    """For each system, where it was right."""

    training: dict[str, Bools]
    test: dict[str, Bools]
    test_trained: Bools
    """The test instances whose word has training data."""
    members: tuple[str, ...]

    def best_member(self, right: dict[str, Bools]) -> str:
        return max(self.members, key=lambda name: right[name].sum())

    def accuracy(self, system: str, test: bool = False) -> str:
        right = self.test if test else self.training
        if system == "mean":
            return percent(np.concatenate([right[name] for name in self.members]))
        return percent(right[self.best_member(right) if system == "best" else system])

    def lead(self, test: bool = False) -> str:
        """Of the consensus over the best member, with McNemar's p."""
        right = self.test if test else self.training
        ours, best = right[CONSENSUS], right[self.best_member(right)]
        return f"{100 * (ours.mean() - best.mean()):+.1f}, p = {mcnemar(ours, best).p:.1g}" if len(ours) else "–"


@cache
def run(folder: str, preset: str, seed: int, **options: Any) -> Result:
    config = make_config(preset, seed, **options)
    words = split(_load(folder), config)
    answers = run_in_memory(words, config, _ANALYSES)

    def right(system: str, labels: str) -> Bools:
        flags = []
        # A label that is left out of training is scored all the same, as in a run.
        for word, whole in zip(words, _load(folder), strict=True):
            senses = word.senses
            pairs = zip(answers[word.name][system].best, getattr(whole, labels), strict=True)
            flags += [best >= 0 and senses[best] in gold for best, gold in pairs if gold]
        return np.array(flags, bool)

    systems = [system.name for system in describe_systems(config)]
    return Result(
        {system: right(system, "gold") for system in systems},
        {system: right(system, "key") for system in systems},
        np.array([any(word.gold) for word in words for senses in word.key if senses], bool),
        config.members,
    )


def percent(right: Bools) -> str:
    return f"{100 * right.mean():.1f}" if len(right) else "–"


def report(seed: int) -> None:
    labels = {system.name: system.label for system in describe_systems(make_config("paper"))}
    labels |= {"mean": "Mean classifier", "best": "Best classifier"}

    def across(cell: Callable[[Result], str], preset: str = "paper", **options: Any) -> list[str]:
        return [cell(run(folder, preset, seed, **options)) for folder in CORPORA.values()]

    def beside(published: Mapping[str, tuple[float, ...]], test: bool = False) -> list[tuple[str, list[str]]]:
        rows = []
        for system, theirs in published.items():
            ours = across(partial(Result.accuracy, system=system, test=test))
            rows.append((labels[system], [*(f"{a} ({b})" for a, b in zip(ours, theirs, strict=False)), ours[-1]]))
        return rows

    consensus = partial(Result.accuracy, system=CONSENSUS)
    lead = "Consensus less the best classifier"
    print_table("Single classifiers, cross-validated (Figure 3b)", CORPORA, beside(FIGURE_3B))
    print_table("Combiners, cross-validated (Table 3)", CORPORA, [*beside(TABLE_3), (lead, across(Result.lead))])
    rows = [
        (labels[BASELINE], across(partial(Result.accuracy, system=BASELINE, test=True))),
        *beside(TABLE_5, test=True),
        (lead, across(partial(Result.lead, test=True))),
        ("Consensus on words with training data", across(lambda it: percent(it.test[CONSENSUS][it.test_trained]))),
        ("`swarthmore` preset", across(partial(consensus, test=True), "swarthmore")),
    ]
    print_table("Test sets (Table 5)", CORPORA, rows)

    alone = {"members": ("plain_bayes",), "combiners": ("average",), "consensus": "average"}
    rows = [
        ("Enhanced", across(partial(Result.accuracy, system="naive_bayes"))),
        ("Plain, on the same features", across(consensus, "paper", **alone)),
        ("Plain, on a bag of words", across(consensus, "paper", **alone, subsets=("word_bag",), collocations="off")),
    ]
    print_table("Naive Bayes, cross-validated", CORPORA, rows)
    variants = ((label, across(consensus, "swarthmore", **options)) for label, options in SWARTHMORE_VARIANTS.items())
    print_table("Swarthmore, cross-validated", CORPORA, variants)

    results = [run(folder, "paper", seed) for folder in UNTUNED_CORPORA.values()]
    rows = [(labels[name], [it.accuracy(name) for it in results]) for name in (BASELINE, "mean", "best", CONSENSUS)]
    print_table("Corpora that no constant was estimated on, cross-validated", UNTUNED_CORPORA, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Accuracy on the public corpora, ours beside the papers'.")
    parser.add_argument("--seed", type=int, default=0)
    print("Fine-grained accuracy, percent. Florian and Yarowsky's figures are in brackets.")
    report(parser.parse_args().seed)
