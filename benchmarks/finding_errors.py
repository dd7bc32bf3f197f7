"""How early `standard` puts wrong labels among the suspects, and its own errors in the queue, on SENSEVAL-2 English.

python -m benchmarks.finding_errors [--seeds N]
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from cleanlab.rank import get_label_quality_scores

from benchmarks.measure import print_table
from benchmarks.standing import Standing, having
from benchmarks.words import KeyedWord, load_words, split
from corpora.text.arrays import Bools, Floats
from ensemble.evaluation.ranking import DOUBTS, highest_first, suspicion
from ensemble.learning.config import CONSENSUS, make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import Cache, MemoryCache
from ensemble.learning.word import gold_matrix

CHANGED = 0.05
SHARES = (0.05, 0.1, 0.2, 0.5)
CLEANLAB = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
CONFIG = make_config("standard", language="en")


def with_slips(words: Sequence[KeyedWord], seed: int, by_frequency: bool) -> list[KeyedWord]:
    """Some training labels become another sense that the word has in training: any alike, or the commoner likelier."""
    random, labelled = np.random.default_rng(seed), having(words, "gold")
    drawn = random.choice(np.flatnonzero(labelled), round(CHANGED * labelled.sum()), replace=False)
    slips = iter(np.isin(np.arange(len(labelled)), drawn))

    def labels(word: KeyedWord) -> Iterator[tuple[str, ...]]:
        counts = Counter(sense for senses in word.gold for sense in senses)
        for senses in word.gold:
            others = sorted(counts.keys() - set(senses))
            if next(slips) and others:
                odds = np.array([counts[sense] if by_frequency else 1 for sense in others])
                yield (str(random.choice(others, p=odds / odds.sum())),)
            else:
                yield senses

    return [replace(word, gold=tuple(labels(word))) for word in words]


def suspicions(words: Sequence[KeyedWord], cache: Cache) -> dict[str, Floats]:
    """Of each training label, ours and cleanlab's from the same held-out probabilities."""
    answers, by_word = run_in_memory(words, CONFIG, cache), []
    for word in words:
        gold = gold_matrix(word.gold, word.senses)
        gold, probabilities = gold[gold.any(axis=1)], answers[word.name][CONSENSUS].distribution[gold.any(axis=1)]
        in_use = np.full(len(gold), gold.any(axis=0).sum())
        unseen = ((gold * gold.sum(axis=0)).max(axis=1) == 1) / len(gold)
        ours = suspicion((probabilities * gold).sum(axis=1), probabilities.max(axis=1), in_use, unseen)
        # cleanlab needs two classes or more, and one label: an instance's several are merged, with their probability.
        label, merged = gold.argmax(axis=1), np.pad(probabilities * ~gold, ((0, 0), (0, 1)))
        merged[np.arange(len(gold)), label] = (probabilities * gold).sum(axis=1)
        by_word.append([ours, *(-get_label_quality_scores(label, merged.clip(0, 1), method=name) for name in CLEANLAB)])
    return dict(zip(["wsdweb", *(f"cleanlab, `{name}`" for name in CLEANLAB)], np.hstack(by_word), strict=True))


def found_early(worth: Floats, wanted: Bools) -> Floats:
    """The percentage of the wanted instances in each first share of the list."""
    found = wanted[highest_first(worth)].cumsum()
    return np.array([100 * found[round(share * len(found)) - 1] / found[-1] for share in SHARES])


def report_suspects(words: Sequence[KeyedWord], seeds: int, by_frequency: bool, cache: Cache) -> None:
    trials: dict[str, list[Floats]] = {}
    for seed in range(seeds):
        noisy = with_slips(words, seed, by_frequency)
        pairs = (zip(word.gold, other.gold, strict=True) for word, other in zip(words, noisy, strict=True))
        changed = np.array([was != now for own in pairs for was, now in own if was])
        for name, worth in suspicions(noisy, cache).items():
            trials.setdefault(name, []).append(found_early(worth, changed))

    def cell(values: Floats) -> str:
        spread = f" ({values.min():.1f} to {values.max():.1f})" if seeds > 1 else ""
        return f"{values.mean():.1f}{spread}"

    rows = [(name, list(map(cell, np.transpose(found)))) for name, found in trials.items()]
    how = "in proportion to its frequency" if by_frequency else "each as likely"
    print_table(f"Changed labels found, with the wrong sense drawn {how}", [f"First {s:.0%}" for s in SHARES], rows)


def report_queue(words: Sequence[KeyedWord], cache: Cache) -> None:
    standing = Standing.of(words, run_in_memory(words, CONFIG, cache), CONFIG.members)
    for title, rows in (("Training, cross-validated", having(words, "gold")), ("Test", having(words, "key"))):
        wrong = ~standing.right[rows]
        found = {measure.capitalize(): found_early(standing.doubt(measure)[rows], wrong) for measure in DOUBTS}
        print_table(
            f"{title}: share of the consensus's {wrong.sum():,} errors in {len(wrong):,} instances",
            [f"First {share:.0%}" for share in SHARES],
            [(name, [f"{value:.1f}" for value in own]) for name, own in found.items()],
        )


def report(seeds: int, cache: Cache) -> None:
    words = split(load_words("senseval2-english"), CONFIG)
    report_queue(words, cache)
    report_suspects(words, seeds, by_frequency=False, cache=cache)
    report_suspects(words, 1, by_frequency=True, cache=cache)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="How early wrong labels and the consensus's errors are found.")
    parser.add_argument("--seeds", type=int, default=3, help="how many draws of changed labels to average")
    report(parser.parse_args().seeds, MemoryCache())
