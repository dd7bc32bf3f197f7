"""Fit the combiners' weights at each level, and apply the combiners. No classifier is trained here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from corpora.text.arrays import Floats, pack, unpack
from ensemble.combiners import COMBINERS
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import ABSTAINS, HeldOut, Panel, choose
from ensemble.combiners.weights import Estimator
from ensemble.learning.output import FINAL, SCOPES, Answers, WordOutput
from ensemble.learning.word import Word


@dataclass(frozen=True)
class Recipe:
    """Which members to combine, and how."""

    members: tuple[str, ...]
    combiners: tuple[str, ...]
    level: str = "interpolated"
    tie_break: bool = True

    @property
    def estimators(self) -> list[Estimator]:
        return list(dict.fromkeys(estimator for name in self.combiners for estimator in COMBINERS[name].estimators))

    @property
    def learns(self) -> bool:
        return any(COMBINERS[name].learns for name in self.combiners)


@dataclass(frozen=True)
class Shared:
    """The weights of a whole run."""

    members: tuple[str, ...]
    combiners: tuple[str, ...]
    groups: tuple[tuple[str, str], ...]
    """A level (all, pos or word) with the part of speech or word that it is for."""
    weights: dict[str, Floats]
    """By estimator, (groups, scopes, members). One that isn't fitted by level has only the first group, all."""

    def weights_for(self, output: WordOutput | Word, estimator: str, level: str) -> Floats:
        """(scopes, members)"""
        if len(self.weights[estimator]) == 1:
            return np.asarray(self.weights[estimator][0])
        by_level = {
            "all": self.weights[estimator][self.groups.index(("all", ""))],
            "pos": self.weights[estimator][self.groups.index(("pos", output.pos))],
            "word": self.weights[estimator][self.groups.index(("word", output.name))],
        }
        return np.asarray(np.mean(list(by_level.values()), axis=0)) if level == "interpolated" else by_level[level]

    def report(self) -> list[dict[str, Any]]:
        """The weights that answer new instances, for each combiner that has one set of its own."""
        owners = {name: COMBINERS[name].estimators for name in self.combiners}
        rows = []
        for estimator in Recipe(self.members, self.combiners).estimators if self.weights else ():
            users = [name for name, used in owners.items() if estimator in used]
            for combiner in [name for name in users if len(owners[name]) == 1] or [f"{users[0]} ({estimator.name})"]:
                for (level, scope), weights in zip(self.groups, self.weights[estimator.name][:, FINAL], strict=False):
                    values = estimator.by_member(weights).round(4).tolist()
                    by_member = dict(zip(self.members, values, strict=True))
                    rows.append({"combiner": combiner, "level": level, "scope": scope, "weights": by_member})
        return rows

    def to_bytes(self) -> bytes:
        return pack({"members": self.members, "combiners": self.combiners, "groups": self.groups}, self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, weights = unpack(data)
        return cls(tuple(header["members"]), tuple(header["combiners"]), tuple(map(tuple, header["groups"])), weights)


def weigh_word(output: WordOutput, recipe: Recipe) -> WordOutput:
    """The output with its tallies and its own weights for this recipe."""
    by_scope: dict[Estimator, list[Floats]] = {estimator: [] for estimator in recipe.estimators}
    for scope in SCOPES if by_scope else ():
        held_out = output.held_out(scope, recipe.members)
        for estimator, tallies in by_scope.items():
            tallies.append(estimator.tally(held_out))
    return replace(
        output,
        tallies={
            estimator.name: np.vstack([np.insert(tally, 0, scope, axis=1) for scope, tally in enumerate(tallies)])
            for estimator, tallies in by_scope.items()
        },
        weights={
            estimator.name: np.array(list(map(estimator.solve, tallies)) if estimator.by_level else [])
            for estimator, tallies in by_scope.items()
        },
    )


def share_weights(outputs: Iterable[WordOutput], recipe: Recipe) -> Shared:
    """Weights over everything and by part of speech, from weighed outputs. A fold's leave out every word's fold."""
    # In order of name, so that the order in which words finished changes no digit.
    words = sorted(((out.name, out.pos, out.tallies, out.weights) for out in outputs), key=lambda word: word[0])
    pools: dict[tuple[str, str], list[dict[str, Floats]]] = defaultdict(list)
    for _, pos, tallies, _ in words:
        pools["all", ""].append(tallies)
        pools["pos", pos].append(tallies)

    def solve(estimator: Estimator, pool: list[dict[str, Floats]]) -> list[Floats]:
        own = [tallies[estimator.name] for tallies in pool]
        return [estimator.solve(np.vstack([tally[tally[:, 0] == scope, 1:] for tally in own])) for scope in SCOPES]

    weights = {
        estimator.name: np.array(
            [*(solve(estimator, pool) for pool in pools.values()), *(own[estimator.name] for *_, own in words)]
            if estimator.by_level
            else [solve(estimator, pools["all", ""])]
        )
        for estimator in (recipe.estimators if words else ())
    }
    return Shared(recipe.members, recipe.combiners, (*pools, *(("word", name) for name, *_ in words)), weights)


def apply_combiners(output: WordOutput, shared: Shared, recipe: Recipe) -> dict[str, Answers]:
    """Each combiner's answers, by name."""
    answers = {name: no_answers(output) for name in recipe.combiners}
    wants_held_out = any(COMBINERS[name].reads_held_out for name in recipe.combiners)
    for scope in SCOPES:
        rows = output.rows(scope)
        if not len(rows) or not output.senses:
            continue
        held_out = output.held_out(scope, recipe.members) if wants_held_out else None
        lessons = lessons_for(output, scope, shared, recipe, held_out)
        for name, part in combine_panel(output.panel(scope, recipe.members), lessons, recipe.combiners).items():
            answers[name].distribution[rows], answers[name].best[rows] = part.distribution, part.best
    return answers


def lessons_for(
    word: WordOutput | Word, scope: int, shared: Shared, recipe: Recipe, held_out: HeldOut | None
) -> Lessons:
    weights = {each.name: shared.weights_for(word, each.name, recipe.level)[scope] for each in recipe.estimators}
    return Lessons(weights, held_out, recipe.tie_break)


def combine_panel(panel: Panel, lessons: Lessons, combiners: Iterable[str]) -> dict[str, Answers]:
    distributions = {
        name: COMBINERS[name].combine(panel, lessons) if panel.scores.size else np.zeros(panel.scores.shape[1:])
        for name in combiners
    }
    return {name: Answers(each, choose(each, panel.frequencies)) for name, each in distributions.items()}


def member_answers(output: WordOutput) -> dict[str, Answers]:
    answers = {name: no_answers(output) for name in output.members}
    for scope in SCOPES:
        rows, panel = output.rows(scope), output.panel(scope, output.members)
        for answer, distribution, best in zip(answers.values(), panel.probabilities, panel.best, strict=True):
            answer.distribution[rows], answer.best[rows] = distribution, best
    return answers


def no_answers(output: WordOutput) -> Answers:
    return Answers(np.zeros(output.gold.shape), np.full(len(output.gold), ABSTAINS))
