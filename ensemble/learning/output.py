"""What training one word leaves for the later stages.

A *scope* is a set of instances that one set of models answers. Scopes 0 to 4 are the folds, each answered without its
own labels. The last scope is every instance outside training, answered with all the labels.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints, pack, unpack
from ensemble.combiners.panel import HeldOut, Panel, normalised
from ensemble.evaluation.folds import FOLDS, NO_FOLD

FINAL = FOLDS
SCOPES = range(FOLDS + 1)


@dataclass(frozen=True)
class Answers:
    distribution: Floats
    """(n, S) zeros where the system abstains."""
    best: Ints
    """(n,) -1 where it abstains."""


@dataclass(frozen=True)
class WordOutput:
    """K members' answers for a word's n instances, in the word's order."""

    name: str
    pos: str
    senses: tuple[str, ...]
    members: tuple[str, ...]
    order: Ints
    """(n,) the instances in order of id. Sums go in this order, so that the word's own order changes no digit."""
    folds: Ints
    """(n,) -1 outside training."""
    gold: Bools
    """(n, S)"""
    scores: Floats
    """(K, n, S) log probabilities; cross-validated for training instances."""
    inner_scores: Floats | None = None
    """(FOLDS, K, training instances in order of id, S) for each fold, the other folds' answers from models that saw
    neither: the 3-1-1 protocol. Without it, a fold's weights are fitted on the other folds' ordinary answers."""
    guesses: Floats | None = None
    """(n, S) distributions for the consensus to fall back on, if the word has no training instance."""
    listed: Bools | None = None
    """(S,) the senses that the consensus must allow for, though training may not have shown them."""
    tallies: dict[str, Floats] = field(default_factory=dict)
    """By estimator, its tally of each scope's held-out answers, with the scope in the first column."""
    weights: dict[str, Floats] = field(default_factory=dict)
    """By estimator, the (scopes, combined members) weights for this word alone."""

    def rows(self, scope: int) -> Ints:
        """The instances that the scope answers."""
        return np.compress(self.folds[self.order] == (NO_FOLD if scope == FINAL else scope), self.order)

    def training_rows(self, scope: int) -> Ints:
        """The instances whose labels the scope may use."""
        folds = self.folds[self.order]
        return np.compress((folds != NO_FOLD) & (folds != scope), self.order)

    def frequencies(self, scope: int) -> Floats:
        return np.asarray(normalised(self.gold[self.training_rows(scope)].astype(float)).sum(axis=0))

    def panel(self, scope: int, members: tuple[str, ...]) -> Panel:
        return Panel(members, self.scores[np.ix_(self._indexes(members), self.rows(scope))], self.frequencies(scope))

    def held_out(self, scope: int, members: tuple[str, ...]) -> HeldOut:
        """What a combiner may learn from when it answers this scope."""
        rows = self.training_rows(scope)
        if scope == FINAL or self.inner_scores is None:
            scores = self.scores[np.ix_(self._indexes(members), rows)]
        else:
            others = np.flatnonzero(self.folds[self.training_rows(FINAL)] != scope)
            scores = self.inner_scores[scope][np.ix_(self._indexes(members), others)]
        return HeldOut(Panel(members, scores, self.frequencies(scope)), self.gold[rows])

    def to_bytes(self) -> bytes:
        header = {"name": self.name, "pos": self.pos, "senses": self.senses, "members": self.members}
        names = ("order", "folds", "gold", "scores", "inner_scores", "guesses", "listed")
        arrays = {name: getattr(self, name) for name in names}
        for name in self.tallies:
            arrays |= {f"tally-{name}": self.tallies[name], f"weights-{name}": self.weights[name]}
        present = {name: array for name, array in arrays.items() if array is not None}
        return pack({**header, "estimators": list(self.tallies)}, present)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, arrays = unpack(data)
        return cls(
            header["name"],
            header["pos"],
            tuple(header["senses"]),
            tuple(header["members"]),
            tallies={name: arrays.pop(f"tally-{name}") for name in header["estimators"]},
            weights={name: arrays.pop(f"weights-{name}") for name in header["estimators"]},
            **arrays,
        )

    def _indexes(self, members: tuple[str, ...]) -> Ints:
        return np.array([self.members.index(name) for name in members])
