"""A run's three stages. The first and last take one word at a time, so words can be shared among processes."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.combiners.panel import choose, normalised
from ensemble.evaluation.folds import FOLDS, NO_FOLD
from ensemble.learning.combination import (
    Recipe,
    Shared,
    apply_combiners,
    member_answers,
    no_answers,
    share_weights,
    weigh_word,
)
from ensemble.learning.config import BASELINE, CONSENSUS, Config, describe_systems
from ensemble.learning.fitting import fit_members
from ensemble.learning.lesk import backed_off, lesk
from ensemble.learning.output import SCOPES, Answers, WordOutput
from ensemble.learning.preparation import Cache, MemoryCache, PreparedWord, describe_analysis, prepare
from ensemble.learning.unseen import listed_senses, with_room_for_unseen
from ensemble.learning.word import Word

__all__ = [
    "Answers",
    "Cache",
    "MemoryCache",
    "Shared",
    "WordOutput",
    "combine_word",
    "cross_validate",
    "describe_analysis",
    "fit_shared",
    "recipe_of",
    "run_in_memory",
    "train_word",
]


def train_word(word: Word, config: Config, cache: Cache) -> WordOutput:
    """Stage one: every member's answers, and the combiners' weights for this word alone."""
    recipe = recipe_of(config)
    return weigh_word(cross_validate(prepare(word, config, cache), config, inner=recipe.learns), recipe)


def fit_shared(outputs: Iterable[WordOutput], config: Config) -> Shared:
    """Stage two: the weights that words share. Keeps only each word's tallies."""
    return share_weights(outputs, recipe_of(config))


def combine_word(output: WordOutput, shared: Shared, config: Config) -> dict[str, Answers]:
    """Stage three: the answers of each system in `describe_systems`."""
    answers = {BASELINE: _most_frequent(output), **member_answers(output)}
    answers |= apply_combiners(output, shared, recipe_of(config))
    answers[CONSENSUS] = backed_off(_hedged(answers[config.consensus], output), output.guesses)
    return {system.name: answers[system.name] for system in describe_systems(config)}


def run_in_memory(words: Sequence[Word], config: Config, cache: Cache | None = None) -> dict[str, dict[str, Answers]]:
    """All three stages in this process. The answers are by word and system, with `Word.senses` as their columns."""
    outputs = [train_word(word, config, MemoryCache() if cache is None else cache) for word in words]
    shared = fit_shared(outputs, config)
    return {output.name: combine_word(output, shared, config) for output in outputs}


def recipe_of(config: Config) -> Recipe:
    return Recipe(config.combined, config.combiners, config.weight_level, config.tie_break)


def cross_validate(prepared: PreparedWord, config: Config, inner: bool, usable: Bools | None = None) -> WordOutput:
    """The members' answers: each fold's from the other four, and the rest from all five.

    `inner` adds the answers that combiners learn from. `usable` (n,) narrows the rows that members are trained on.
    """
    word, folds = prepared.word, prepared.folds
    usable = (folds != NO_FOLD) & (True if usable is None else usable)
    scores = np.full((len(config.members), *prepared.gold.shape), -np.inf, np.float32)
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        training = np.flatnonzero(usable & (folds != fold))
        scores[:, rows] = fit_members(prepared, config, training).scores(config.members, rows)
    row_of, guesses = np.argsort(prepared.order), lesk(word, prepared.analysis, config)
    return WordOutput(
        word.name,
        word.pos,
        word.senses,
        config.members,
        prepared.order,
        folds[row_of],
        prepared.gold[row_of],
        scores[:, row_of],
        _inner_scores(prepared, config, usable) if inner else None,
        None if guesses is None else guesses[row_of],
        listed_senses(word),
    )


def _inner_scores(prepared: PreparedWord, config: Config, usable: Bools) -> Floats:
    """The 3-1-1 protocol. Models trained without folds a and b serve twice: on a for b's weights, and the reverse."""
    labelled = np.flatnonzero(prepared.folds != NO_FOLD)
    folds = prepared.folds[labelled]
    scores = np.full((FOLDS, len(config.members), len(labelled), prepared.gold.shape[1]), -np.inf, np.float32)
    for first, second in combinations(np.unique(folds), 2):
        held_out = (folds == first) | (folds == second)
        members = fit_members(prepared, config, labelled[~held_out & usable[labelled]])
        answers = members.scores(config.members, labelled[held_out])
        scores[first][:, folds == second] = answers[:, folds[held_out] == second]
        scores[second][:, folds == first] = answers[:, folds[held_out] == first]
    return scores


def _hedged(consensus: Answers, output: WordOutput) -> Answers:
    if output.listed is None:
        return consensus
    distribution = consensus.distribution.copy()
    for scope in SCOPES:
        rows = output.rows(scope)
        part = Answers(distribution[rows], consensus.best[rows])
        distribution[rows] = with_room_for_unseen(part, output.frequencies(scope), output.listed).distribution
    return Answers(distribution, consensus.best)


def _most_frequent(output: WordOutput) -> Answers:
    """The baseline: each sense's share of the training instances, whatever the context."""
    answers = no_answers(output)
    for scope in SCOPES:
        rows, frequencies = output.rows(scope), output.frequencies(scope)
        answers.distribution[rows] = normalised(frequencies)
        answers.best[rows] = choose(frequencies[None], frequencies)
    return answers
