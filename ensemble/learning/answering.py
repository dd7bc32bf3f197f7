"""Turns the members' scores into every system's answers. A run and the tagging of new text both come through here."""

from collections.abc import Callable

import numpy as np

from corpora.text.arrays import Bools
from ensemble.combiners import COMBINERS
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import ABSTAINS, HeldOut, Panel, choose
from ensemble.learning.config import CONSENSUS
from ensemble.learning.output import Answers, Scope, WordOutput
from ensemble.learning.unseen import with_room_for_unseen
from ensemble.learning.weighing import Recipe, Shared
from ensemble.learning.word import Entry


def answer_word(output: WordOutput, shared: Shared, recipe: Recipe) -> dict[str, Answers]:
    """The answers of each member and combiner, and of the consensus if the recipe has one, for all the instances."""
    names = (*output.members, *recipe.combiners, *([CONSENSUS] if recipe.consensus else []))
    distributions = np.zeros((len(names), *output.gold.shape))
    best = np.full((len(names), len(output.gold)), ABSTAINS)
    for number in output.scopes_in_use():
        scope = Scope(output, number)
        if not len(scope.columns):
            continue

        def lessons(scope: Scope = scope) -> Lessons:
            held_out = scope.held_out(recipe.members) if recipe.reads_held_out else None
            return lessons_for(output, scope.number, shared, recipe, held_out)

        part = answer_panel(scope.panel(), lessons, recipe, output.ordinary[scope.columns])
        chosen = np.array([part[name].best for name in names])
        distributions[:, scope.rows[:, None], scope.columns] = [part[name].distribution for name in names]
        best[:, scope.rows] = np.where(chosen == ABSTAINS, ABSTAINS, scope.columns[chosen])
    return dict(zip(names, map(Answers, distributions, best), strict=True))


def lessons_for(
    word: WordOutput | Entry, scope: int, shared: Shared, recipe: Recipe, held_out: HeldOut | None
) -> Lessons:
    weights = {each.name: shared.weights_for(word, each.name, recipe.level, scope) for each in recipe.estimators}
    return Lessons(weights, held_out, recipe.tie_break)


def answer_panel(panel: Panel, lessons: Callable[[], Lessons], recipe: Recipe, ordinary: Bools) -> dict[str, Answers]:
    """As `answer_word`, for one scope. `lessons` is called only if there is anything to combine."""
    answers = dict(zip(panel.members, map(Answers, panel.probabilities, panel.best), strict=True))
    reserve = [answers[name] for name in recipe.reserve]
    combined = panel.of(recipe.members)
    if combined.is_contested:
        learnt = lessons()
        for name in recipe.combiners:
            distribution = COMBINERS[name].combine(combined, learnt)
            answers[name] = _or_else(Answers(distribution, choose(distribution, panel.frequencies)), reserve)
    else:
        distribution = np.isfinite(combined.scores).any(axis=0).astype(float)
        unanimous = _or_else(Answers(distribution, choose(distribution, panel.frequencies)), reserve)
        answers |= dict.fromkeys(recipe.combiners, unanimous)
    if recipe.consensus:
        answers[CONSENSUS] = with_room_for_unseen(answers[recipe.consensus], panel.frequencies, ordinary)
    return answers


def _or_else(answers: Answers, reserve: list[Answers]) -> Answers:
    for other in reserve:
        silent = answers.best == ABSTAINS
        if silent.any():
            distribution = np.where(silent[:, None], other.distribution, answers.distribution)
            answers = Answers(distribution, np.where(silent, other.best, answers.best))
    return answers
