"""The accuracy and calibration of the combiner `dawid_skene`, on published systems' answers and on a run's members.

python -m benchmarks.agreeing_systems [--wordnet FOLDER] [--fit]

`--fit` prints the coefficients that it uses where there are no labels. They come from the English SENSEVAL-2
submissions and from semeval2007, each with the same weight.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.measure import print_table
from benchmarks.public_data import DATA
from benchmarks.published_systems import BENCHMARK, read_key
from benchmarks.words import load_words, split
from corpora.formats.answers import read_answers
from corpora.formats.records import AnswerLine
from corpora.formats.source import Source
from corpora.text.arrays import Floats
from ensemble.combiners.dawid_skene import DawidSkene
from ensemble.combiners.panel import ABSTAINS, HeldOut, Panel, logarithm, one_hot
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.config import CONSENSUS, make_config
from ensemble.learning.output import Answers
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from ensemble.learning.recombine import StoredWord, combine_stored

DEVELOPMENT = "semeval2007."
COMBINERS = ("vote", "dawid_skene")

Senses = tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """One word's keyed instances. The combiner is shown the key only of those that have a fold."""

    ids: tuple[str, ...]
    word: StoredWord

    @property
    def has_choice(self) -> bool:
        return len(self.word.senses) > 1

    @property
    def in_development(self) -> np.ndarray:
        return np.array([name.startswith(DEVELOPMENT) for name in self.ids])


def best_sense(line: AnswerLine) -> str:
    return line.senses[int(np.argmax(line.weights)) if line.weights else 0]


def tasks(folder: Path, words: Iterable[tuple[str, Senses, Mapping[str, Senses]]]) -> list[Task]:
    """From each word's name, inventory and key, and the systems' files in a folder."""
    systems: dict[str, dict[str, str]] = {}
    for source in Source.all_in(sorted(folder.iterdir())):
        systems[source.name] = {line.instance: best_sense(line) for line in read_answers(source)[::-1] if line.senses}
    found = []
    for name, listed, key in words:
        senses = tuple(dict.fromkeys([*listed, *(own[id] for own in systems.values() for id in key if id in own)]))
        answers = {}
        for system, own in systems.items():
            best = np.array([senses.index(own[id]) if id in own else ABSTAINS for id in key])
            answers[system] = Answers(one_hot(best, len(senses)), best)
        folds = np.full(len(key), NO_FOLD)
        found.append(Task(tuple(key), StoredWord(name, "", senses, folds, (*key.values(),), answers, listed=listed)))
    return found


def submissions(corpus: str) -> list[Task]:
    words = []
    for word in load_words(corpus):
        if key := {id.removeprefix("test:"): senses for id, senses in zip(word.ids, word.key, strict=True) if senses}:
            words.append((word.name, word.entry.inventory, key))
    return tasks(DATA / corpus / "submissions", words)


def all_words(wordnet: Path) -> list[Task]:
    def word_of(sense: str) -> str:
        lemma, _, rest = sense.partition("%")
        return f"{lemma}.{'nvara'[int(rest[0]) - 1]}"

    inventory, keys = defaultdict(list), defaultdict[str, dict[str, Senses]](dict)
    for line in (wordnet / "index.sense").read_text().splitlines():
        inventory[word_of(line.split()[0])].append(line.split()[0])
    for id, senses in read_key("ALL.gold.key.txt").items():
        keys[word_of(min(senses))][id] = tuple(senses)
    return tasks(BENCHMARK / "systems", ((name, tuple(inventory[name]), key) for name, key in keys.items()))


def outcomes(answers: Answers, senses: Senses, gold: Iterable[Senses]) -> Floats:
    """(2, instances) the confidence, NaN where there is no answer, and whether the answer is right."""
    chosen = one_hot(answers.best, len(senses))
    confidence = np.where(answers.best == ABSTAINS, np.nan, (answers.distribution * chosen).sum(axis=1))
    right = [best != ABSTAINS and senses[best] in own for best, own in zip(answers.best, gold, strict=True)]
    return np.array([confidence, right])


def cells(by_combiner: Iterable[list[Floats]]) -> list[str]:
    found = []
    for confidence, right in map(np.hstack, by_combiner):
        error = expected_calibration_error(reliability_bins(confidence, right))
        found += [f"{100 * right.mean():.1f}", f"{100 * np.nanmean(confidence):.1f}", f"{error:.3f}"]
    return found


def combined(found: list[Task], combiner: str, learns: bool = False) -> list[Floats]:
    """The outcomes outside the development set, on which the combiner may learn.

    A word of one sense is left out: every answer to it is certain and right, which would flatter any calibration.
    """
    words = [task.word for task in found]
    if learns:
        words = [replace(task.word, folds=np.where(task.in_development, 0, NO_FOLD)) for task in found]
    answers = combine_stored(words, [*words[0].answers], combiner).answers
    scored = [task for task in found if task.has_choice]
    return [outcomes(answers[t.word.name], t.word.senses, t.word.gold)[:, ~t.in_development] for t in scored]


def trained(corpus: str) -> Iterator[list[Floats]]:
    """The `paper` preset's members on the test set. The combiner learns from their cross-validation."""
    config = make_config("paper", 0, combiners=list(COMBINERS), consensus="dawid_skene")
    words = split(load_words(corpus), config)
    answers = run_in_memory(words, config, MemoryCache())
    for system in ("vote", CONSENSUS):  # the consensus stands in for its combiner
        yield [outcomes(answers[word.name][system], word.senses, word.key)[:, [*map(bool, word.key)]] for word in words]


def fit(english: list[Task], published: list[Task]) -> Floats:
    [estimator] = DawidSkene.estimators

    def tally(task: Task) -> Floats:
        word = task.word
        scores = logarithm(np.array([own.distribution for own in word.answers.values()]))
        panel = Panel(tuple(word.answers), scores, np.zeros(len(word.senses)))
        gold = np.array([[sense in own for sense in word.senses] for own in word.gold])
        return estimator.tally(HeldOut(panel, gold))

    samples = np.vstack([tally(task) for task in english if task.has_choice])
    running = np.vstack([tally(t)[t.in_development] for t in published if t.in_development.any() and t.has_choice])
    return estimator.solve(np.vstack([samples, running.repeat(len(samples) // len(running), axis=0)]))


def main() -> None:
    parser = argparse.ArgumentParser(description="The accuracy and calibration of the Dawid-Skene combiner.")
    parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet", help="WordNet 3.0 (default: %(default)s)")
    parser.add_argument("--fit", action="store_true", help="only print the coefficients for use without labels")
    options = parser.parse_args()
    english, published = submissions("senseval2-english"), all_words(options.wordnet)
    if options.fit:
        print(fit(english, published).round(2))
        return

    def rows() -> Iterator[tuple[str, list[str]]]:
        unlabelled = {"SENSEVAL-2 English submissions": english, "Eight all-words systems": published}
        for name in ("Spanish", "Swedish"):
            unlabelled[f"{name} submissions"] = submissions(f"senseval2-{name.lower()}")
        for name, found in unlabelled.items():
            yield f"{name}, no labels", cells(combined(found, combiner) for combiner in COMBINERS)
        learnt = cells(combined(published, combiner, learns=True) for combiner in COMBINERS)
        yield "Eight all-words systems, learning on semeval2007", learnt
        for name in ("English", "Spanish"):
            yield f"`paper` on SENSEVAL-2 {name}", cells(trained(f"senseval2-{name.lower()}"))

    measures = ("accuracy", "confidence", "calibration error")
    print_table("Combining", [f"`{combiner}`: {measure}" for combiner in COMBINERS for measure in measures], rows())


if __name__ == "__main__":
    main()
