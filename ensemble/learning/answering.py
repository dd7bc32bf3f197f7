"""Turns the members' scores into every system's answers. A run and the tagging of new text both come through here."""

from collections.abc import Callable
from functools import cache

import numpy as np

from corpora.text.arrays import Floats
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

        part = answer_panel(scope.panel(), lessons, recipe)
        chosen = np.array([part[name].best for name in names])
        distributions[:, scope.rows[:, None], scope.columns] = [part[name].distribution for name in names]
        best[:, scope.rows] = np.where(chosen == ABSTAINS, ABSTAINS, scope.columns[chosen])
    return dict(zip(names, map(Answers, distributions, best), strict=True))


def lessons_for(
    word: WordOutput | Entry, scope: int, shared: Shared, recipe: Recipe, held_out: HeldOut | None
) -> Lessons:
    fitted = [each.name for each in recipe.estimators if each.name in shared.weights]  # a stored run may lack one
    weights = {name: shared.weights_for(word, name, recipe.level, scope) for name in fitted}
    return Lessons(weights, held_out, recipe.tie_break)


def answer_panel(panel: Panel, lessons: Callable[[], Lessons], recipe: Recipe) -> dict[str, Answers]:
    """As `answer_word`, for one scope. `lessons` is called only if there is anything to combine."""
    answers = dict(zip(panel.members, map(Answers, panel.probabilities, panel.best), strict=True))
    reserve = [answers[name] for name in recipe.reserve]
    combined = panel.of(recipe.members)
    lessons = cache(lessons)

    @cache
    def unanimous() -> Answers:
        return _answers_from(np.isfinite(combined.scores).any(axis=0).astype(float), panel, reserve)

    for name in recipe.combiners:
        combiner = COMBINERS[name]
        if combined.has_choice if combiner.reads_inventory else combined.is_contested:
            answers[name] = _answers_from(combiner.combine(combined, lessons()), panel, reserve)
        else:
            answers[name] = unanimous()
    if recipe.consensus:
        answers[CONSENSUS] = answers[recipe.consensus]
        if panel.listed is not None and not COMBINERS[recipe.consensus].reads_inventory:
            answers[CONSENSUS] = with_room_for_unseen(answers[CONSENSUS], panel.frequencies, panel.listed)
    return answers


def _answers_from(distribution: Floats, panel: Panel, reserve: list[Answers]) -> Answers:
    """The best sense of each distribution or, where there is none, the answer of the first in reserve that has one."""
    answers = Answers(distribution, choose(distribution, panel.frequencies))
    for other in reserve:
        silent = answers.best == ABSTAINS
        if silent.any():
            distribution = np.where(silent[:, None], other.distribution, answers.distribution)
            answers = Answers(distribution, np.where(silent, other.best, answers.best))
    return answers
