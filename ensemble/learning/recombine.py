"""Combine the stored answers of any systems, built in or uploaded, without training anything."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from corpora.text.arrays import Floats, Ints
from ensemble.combiners import COMBINERS
from ensemble.combiners.panel import ABSTAINS, logarithm, normalised, one_hot
from ensemble.combiners.weights import LEVELS
from ensemble.evaluation.folds import FOLDS, NO_FOLD
from ensemble.learning.answering import answer_word
from ensemble.learning.config import ConfigError
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.weighing import Recipe, share_weights, weigh_word
from ensemble.learning.word import gold_matrix

_NUDGE = 1e-6
"""Keeps a system's stated answer on top where its stored distribution has a tie."""


@dataclass(frozen=True)
class StoredWord:
    """Some systems' answers for the n instances of one word."""

    name: str
    pos: str
    senses: tuple[str, ...]
    """The columns of every distribution. In order of id, ties fall as they do in a run."""
    folds: Ints
    """(n,) the fold of each training instance, as in a run; -1 for every other instance."""
    gold: tuple[tuple[str, ...], ...]
    """Read only where the fold isn't -1, so a test key can't reach the weights."""
    answers: Mapping[str, Answers]
    """By system. A missing system abstains. A `best` whose row of the distribution is zeros is a bare answer."""
    inner: Mapping[str, Floats] = field(default_factory=dict)
    """By system, where its run kept them: (FOLDS, n, S) for each fold, scores from models that never saw it."""
    listed: tuple[str, ...] = ()
    """Those of the senses that the inventory offers for any context, if the combiner is to know."""


@dataclass(frozen=True)
class Combined:
    answers: dict[str, Answers]
    """By word."""
    weights: list[dict[str, Any]]
    """As `Shared.report`; empty for a combiner without weights."""
    held_out: int
    """How many training instances the combiner learnt from; 0 if it doesn't learn."""


def combine_stored(
    words: Sequence[StoredWord],
    systems: Sequence[str],
    combiner: str,
    weight_level: str = "interpolated",
    report: Callable[[float, str], None] = lambda fraction, activity: None,
) -> Combined:
    """Combine the systems. Raises ConfigError, with a reason for the user, if that can't be done.

    Weights come from the training instances' answers. Those for a fold come from the other folds' inner answers, as
    in a run. For a system with none they come from its ordinary answers, whose models saw the fold.
    """
    if combiner not in COMBINERS:
        raise ConfigError(f"There is no combiner “{combiner}”. Choose from: {', '.join(COMBINERS)}.")
    if weight_level not in LEVELS:
        raise ConfigError(f"There is no level “{weight_level}”. Choose from: {', '.join(LEVELS)}.")
    if not systems:
        raise ConfigError("Choose at least one system to combine.")
    recipe = Recipe(tuple(sorted(set(systems))), (combiner,), weight_level)
    outputs = []
    for number, word in enumerate(words):
        report(0.4 * number / len(words), "Weighing each word's answers")
        outputs.append(weigh_word(_as_output(word, recipe.members), recipe))
    answered = [np.isfinite(output.scores[:, output.folds != NO_FOLD]).sum(axis=2) for output in outputs]
    for index, system in enumerate(recipe.members if COMBINERS[combiner].needs_labels else ()):
        if not any(word[index].any() for word in answered):
            raise ConfigError(f"This combiner learns from answers for the training split, and “{system}” has none.")
    report(0.4, "Fitting shared weights")
    shared = share_weights(outputs, recipe)
    answers = {}
    for number, output in enumerate(outputs):
        report(0.6 + 0.4 * number / len(outputs), "Answering")
        answers[output.name] = answer_word(output, shared, recipe)[combiner]
    return Combined(
        answers,
        shared.report(),
        sum(word.shape[1] for word in answered) if recipe.learns and any(word.any() for word in answered) else 0,
    )


def _as_output(word: StoredWord, systems: tuple[str, ...]) -> WordOutput:
    training = word.folds != NO_FOLD
    gold = gold_matrix(word.gold, word.senses) & training[:, None]
    probabilities = np.zeros((len(systems), *gold.shape))
    for index, system in enumerate(systems):
        if stored := word.answers.get(system):
            answered = (stored.best != ABSTAINS)[:, None]
            probabilities[index] = answered * stored.distribution + _NUDGE * one_hot(stored.best, len(word.senses))
    scores = logarithm(normalised(probabilities))
    inner_scores = None
    if word.inner:
        inner_scores = scores[None, :, training].repeat(FOLDS, axis=0)
        for system, inner in word.inner.items():
            inner_scores[:, systems.index(system)] = inner[:, training]
    return WordOutput(
        word.name,
        word.pos,
        word.senses,
        systems,
        np.arange(len(gold)),
        word.folds,
        gold,
        scores,
        offered=np.ones(len(word.senses), bool),
        ordinary=np.array([sense in word.listed for sense in word.senses], bool),
        inner_scores=inner_scores,
    )
