"""Fits the combiners' weights for each word, for each part of speech and over everything."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from corpora.text.arrays import Floats, pack, unpack
from ensemble.combiners import COMBINERS
from ensemble.combiners.panel import HeldOut, Panel
from ensemble.combiners.weights import Estimator
from ensemble.learning.config import Config
from ensemble.learning.output import FINAL, SCOPES, Scope, WordOutput
from ensemble.learning.word import Entry

ENOUGH_TO_WEIGH = 20_000
"""Instances. Weights that are for all words need no more."""


@dataclass(frozen=True)
class Recipe:
    """Which members to combine, and how."""

    members: tuple[str, ...]
    combiners: tuple[str, ...]
    level: str = "interpolated"
    tie_break: bool = True
    reserve: tuple[str, ...] = ()
    """Members that are heard, in turn, only where the others all abstain."""
    consensus: str = ""
    """The combiner that gives the final answer, if one is wanted."""

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(
            config.combined, config.combiners, config.weight_level, config.tie_break, config.reserve, config.consensus
        )

    @cached_property
    def estimators(self) -> list[Estimator]:
        wanted = dict.fromkeys(estimator for name in self.combiners for estimator in COMBINERS[name].estimators)
        return [estimator.for_members(self.members) for estimator in wanted]

    @property
    def learns(self) -> bool:
        return any(COMBINERS[name].learns for name in self.combiners)

    @property
    def reads_held_out(self) -> bool:
        return any(COMBINERS[name].reads_held_out for name in self.combiners)

    @property
    def learns_for_each_word(self) -> bool:
        """Otherwise its weights are for all words, and a sample of them will do."""
        return self.reads_held_out or any(estimator.by_level for estimator in self.estimators)


@dataclass(frozen=True)
class Shared:
    """The weights of a whole run."""

    members: tuple[str, ...]
    combiners: tuple[str, ...]
    groups: tuple[tuple[str, str], ...]
    """A level (all, pos or word) with the part of speech or word that it is for."""
    weights: dict[str, Floats]
    """By estimator, (groups, scopes, members). One that isn't fitted by level has only the first group, all."""

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        return {group: place for place, group in enumerate(self.groups)}

    def weights_for(self, word: WordOutput | Entry, estimator: str, level: str, scope: int) -> Floats:
        """(members,) They are uniform for a word, or a part of speech, that had nothing to learn them from."""
        weights = self.weights[estimator][:, scope]
        if estimator not in self._by_level:
            return np.asarray(weights[0])
        uniform = np.full(len(self.members), 1 / len(self.members))
        groups = [("all", ""), ("pos", word.pos), ("word", word.name)]
        places = [self._places.get(group) for group in groups if level in ("interpolated", group[0])]
        return np.asarray(sum(uniform if place is None else weights[place] for place in places) / len(places))

    @cached_property
    def _by_level(self) -> set[str]:
        return {each.name for each in Recipe(self.members, self.combiners).estimators if each.by_level}

    def report(self) -> list[dict[str, Any]]:
        """The weights that answer new instances, for each combiner that has one set of its own."""
        owners = {name: [each.name for each in COMBINERS[name].estimators] for name in self.combiners}
        rows = []
        for estimator in Recipe(self.members, self.combiners).estimators if self.weights else ():
            users = [name for name, used in owners.items() if estimator.name in used]
            for combiner in [name for name in users if len(owners[name]) == 1] or [f"{users[0]} ({estimator.name})"]:
                for (level, scope), weights in zip(self.groups, self.weights[estimator.name][:, FINAL], strict=False):
                    rows += self._rows(combiner, level, scope, estimator.reported(weights))
        return rows

    def _rows(self, combiner: str, level: str, scope: str, by_labels: dict[str, Floats]) -> list[dict[str, Any]]:
        return [
            {
                "combiner": combiner,
                "level": "labels" if labels else level,
                "scope": labels or scope,
                "weights": dict(zip(self.members, weights.round(4).tolist(), strict=True)),
            }
            for labels, weights in by_labels.items()
        ]

    def to_bytes(self) -> bytes:
        return pack({"members": self.members, "combiners": self.combiners, "groups": self.groups}, self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, weights = unpack(data)
        return cls(tuple(header["members"]), tuple(header["combiners"]), tuple(map(tuple, header["groups"])), weights)


def sampling_step(corpus_size: int) -> int:
    """One word in so many teaches. It is a power of two, so that it stays the same as the corpus grows."""
    return 1 << max(0, (corpus_size // ENOUGH_TO_WEIGH).bit_length() - 1)


def weigh_word(output: WordOutput, recipe: Recipe) -> WordOutput:
    """The output with its tallies and its own weights for this recipe. A word of one sense has neither."""
    estimators = recipe.estimators
    if not estimators or len(output.senses) < 2:
        return output
    stands_for = [FINAL if output.is_as_final(scope) else scope for scope in SCOPES]
    held_out = {scope: Scope(output, scope).held_out(recipe.members) for scope in set(stands_for)}

    tallies: dict[str, Floats] = {}
    weights: dict[str, Floats] = {}
    for estimator in estimators:
        found = {scope: estimator.tally(each) for scope, each in held_out.items() if _teaches(each, estimator)}
        if not found:
            continue
        marked = [_in_scope(found[other], scope) for scope, other in enumerate(stands_for) if other in found]
        tallies[estimator.name] = np.vstack(marked)
        weights[estimator.name] = np.empty(0)
        if estimator.by_level:
            uniform = np.full(len(recipe.members), 1 / len(recipe.members))
            solved = {scope: estimator.solve(tally) for scope, tally in found.items()}
            weights[estimator.name] = np.array([solved.get(scope, uniform) for scope in stands_for])
    return replace(output, tallies=tallies, weights=weights)


def _teaches(held_out: HeldOut, estimator: Estimator) -> bool:
    panel = held_out.panel
    return bool(len(held_out.gold)) and (panel.has_choice if estimator.reads_inventory else panel.is_contested)


def _in_scope(tally: Floats, scope: int) -> Floats:
    return np.column_stack([np.full(len(tally), scope, tally.dtype), tally])


def share_weights(outputs: Iterable[WordOutput], recipe: Recipe) -> Shared:
    """Weights over everything and by part of speech, from weighed outputs. A fold's leave out every word's fold."""
    weighed = [(output.name, output.pos, output.tallies, output.weights) for output in outputs if output.tallies]
    # In order of name, so that the order in which words finished changes no digit.
    weighed.sort(key=lambda word: word[0])
    pools: dict[tuple[str, str], list[dict[str, Floats]]] = {("all", ""): []}
    for _, pos, tallies, _ in weighed:
        pools["all", ""].append(tallies)
        pools.setdefault(("pos", pos), []).append(tallies)

    weights = {}
    for estimator in recipe.estimators:
        if estimator.by_level:
            rows = [_solve_pool(estimator, pool, recipe.members) for pool in pools.values()]
            uniform = np.full((len(SCOPES), len(recipe.members)), 1 / len(recipe.members))
            rows += [own.get(estimator.name, uniform) for *_, own in weighed]
        else:
            rows = [_solve_pool(estimator, pools["all", ""], recipe.members)]
        weights[estimator.name] = np.array(rows)
    return Shared(recipe.members, recipe.combiners, (*pools, *(("word", name) for name, *_ in weighed)), weights)


def _solve_pool(estimator: Estimator, pool: list[dict[str, Floats]], members: tuple[str, ...]) -> Floats:
    """(scopes, members) from the tallies of any number of words."""
    nothing = HeldOut(Panel(members, np.empty((len(members), 0, 1)), np.zeros(1)), np.empty((0, 1), bool))
    no_rows = _in_scope(estimator.tally(nothing), FINAL)[:0]
    tally = np.vstack([no_rows, *(tallies[estimator.name] for tallies in pool if estimator.name in tallies)])
    by_scope = [tally[tally[:, 0] == scope, 1:] for scope in SCOPES]
    if estimator.by_level:
        uniform = np.full(len(members), 1 / len(members))
        return np.array([estimator.solve(rows) if len(rows) else uniform for rows in by_scope])
    return np.array([estimator.solve(rows) for rows in by_scope])
