"""Estimate a classifier's feature weights and smoothing constants for a language, by cross-validation.

    python -m benchmarks.estimate en naive_bayes cosine

This rewrites `ensemble/classifiers/estimates/`. It reads training labels only, and uses folds of its own.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.words import KeyedWord, load_words, split
from corpora.text.arrays import Bools
from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.base import Classifier
from ensemble.classifiers.constants import ANY_POS, FOLDER, constants_for
from ensemble.combiners.panel import normalised
from ensemble.evaluation.folds import FOLDS
from ensemble.features.catalogue import FEATURE_TYPES, FULL_SET
from ensemble.features.counts import Query
from ensemble.learning.config import make_config
from ensemble.learning.dataset import Dataset
from ensemble.learning.members.word_models import WordModels
from ensemble.learning.reading import Cache, MemoryCache
from ensemble.learning.word import gold_matrix

CORPORA = {
    "en": ("senseval1-english", "senseval2-english", "senseval3-english"),
    "es": ("senseval2-spanish",),
    "eu": ("senseval2-basque",),
}
SEED = 1
"""Not a run's default, so that reported figures come from other folds."""
STEPS = (2.0, 2.0, 1.4)
PULL = 2.0
"""Nats of loss for each squared unit of log distance from the start. Small gains are mostly noise."""
FLOOR = 0.02
"""Added to the gold sense's probability, so that hopeless instances don't decide the constants."""


@dataclass(frozen=True)
class Trial:
    """One fold of one word, over the senses of its training set."""

    query: Query
    gold: Bools


def trials(words: Sequence[KeyedWord], cache: Cache) -> Iterator[Trial]:
    config = make_config("paper", SEED)
    for word in split(words, config):
        dataset = Dataset.of([word], config, cache)
        whole = dataset.words[word.name]
        for fold in range(FOLDS):
            labelled = dataset.training([word.name], without=[fold]).words[word.name]
            models = WordModels(labelled, config)
            trained_on = models.training_set(FULL_SET)
            held_out = whole.targets.take(whole.folds == fold)
            allowed = models.ask(held_out).allowed[:, trained_on.senses]
            rows = held_out.rows[allowed.any(axis=1)]
            if len(trained_on.senses) > 1 and len(rows):
                query = Query(trained_on.training, held_out.reading.features.take(rows), allowed[allowed.any(axis=1)])
                senses = [labelled.senses[column] for column in trained_on.senses]
                yield Trial(query, gold_matrix([word.gold[row] for row in rows], senses))


def measure(kind: type[Classifier], constants: Mapping[str, float], folds: Sequence[Trial]) -> tuple[float, float]:
    """The total loss, and the accuracy."""
    loss, right = 0.0, []
    for trial in folds:
        scores = np.where(trial.query.allowed, kind(constants).fit(trial.query.training).score(trial.query), -np.inf)
        probabilities = normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))
        loss -= np.log((probabilities * trial.gold).sum(axis=1) + FLOOR).sum()
        right.append(trial.gold[np.arange(len(scores)), scores.argmax(axis=1)])
    return loss, float(np.concatenate(right).mean())


def estimate(
    kind: type[Classifier], start: Mapping[str, float], folds: Sequence[Trial], steps: Sequence[float] = STEPS
) -> dict[str, float]:
    """Coordinate descent: multiply or divide each constant by the step for as long as that helps."""
    start = {**kind.defaults, **dict.fromkeys(FEATURE_TYPES, 1.0), **start}

    def cost(constants: dict[str, float]) -> float:
        distance = sum(np.log(value / start[name]) ** 2 for name, value in constants.items())
        return float(measure(kind, constants, folds)[0] + PULL * distance)

    best, lowest = dict(start), cost(dict(start))
    for step in steps:
        for name in start:
            # Feature weights are many and each matters little; the classifier's own constants are touchier.
            size = step if name in FEATURE_TYPES else step**0.5
            for factor in (1 / size, size):
                before = lowest
                while (found := cost(candidate := {**best, name: best[name] * factor})) < lowest:
                    best, lowest = candidate, found
                if lowest < before:
                    break
    return {name: float(f"{value:.3g}") for name, value in best.items()}


def save(language: str, classifier: str, pos: str, constants: dict[str, float]) -> None:
    path = FOLDER / f"{language}.json"
    estimates = json.loads(path.read_text()) if path.exists() else {}
    estimates.setdefault(classifier, {})[pos] = constants
    path.write_text(json.dumps(estimates, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=CORPORA)
    parser.add_argument("classifiers", nargs="+", choices=make_config("paper").members)
    parser.add_argument("--pos", default=ANY_POS, choices=(ANY_POS, "n", "v", "a"))
    arguments = parser.parse_args()
    words = [word for folder in CORPORA[arguments.language] for word in load_words(folder)]
    folds = list(trials([word for word in words if arguments.pos in (ANY_POS, word.entry.pos)], MemoryCache()))
    for name in arguments.classifiers:
        start = constants_for(name, arguments.language, arguments.pos)
        constants = estimate(CLASSIFIERS[name], start, folds)
        before, after = (measure(CLASSIFIERS[name], each, folds)[1] for each in (start, constants))
        print(f"{name}: {before:.1%} to {after:.1%}")
        save(arguments.language, name, arguments.pos, constants)


if __name__ == "__main__":
    main()
