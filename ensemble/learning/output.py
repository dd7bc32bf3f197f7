"""What training one word leaves for the later stages.

A *scope* is a set of instances that one set of models answers. Scopes 0 to 4 are the folds, each answered without its
own labels. The last scope is every instance outside training, answered with all the labels.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints, nested, pack_flat, part_of, unpack_flat
from ensemble.classifiers.base import Learnt
from ensemble.combiners.panel import HeldOut, Panel, normalised, one_hot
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
    offered: Bools
    """(S,) the senses that are candidates whatever the labels."""
    ordinary: Bools
    """(S,) those of them that any context could have, which a phrase's sense cannot."""
    inner_scores: Floats | None = None
    """(FOLDS, K, training instances in order of id, S) for each fold, the other folds' answers from models that saw
    neither: the 3-1-1 protocol. Without it, a fold's weights are fitted on the other folds' ordinary answers."""
    models: Learnt = field(default_factory=dict)
    """What the classifiers learnt, under the number of the fold that they answered."""
    kept_folds: tuple[int, ...] = ()
    """Those whose models are there. Classifiers that only count have nothing to keep."""
    tallies: dict[str, Floats] = field(default_factory=dict)
    """By estimator, its tally of each scope's held-out answers, with the scope in the first column."""
    weights: dict[str, Floats] = field(default_factory=dict)
    """By estimator, the (scopes, combined members) weights for this word alone."""

    @cached_property
    def sorted_folds(self) -> Ints:
        """(n,) the folds in order of id."""
        return self.folds[self.order]

    def scopes_in_use(self) -> list[int]:
        """Those that have instances to answer."""
        return [FINAL if fold == NO_FOLD else fold for fold in set(self.folds.tolist())]

    def is_as_final(self, scope: int) -> bool:
        """Whether the scope has the very labels and held-out answers of the last, as a fold with no instance may."""
        if scope == FINAL or (self.folds == scope).any():
            return scope == FINAL
        if self.inner_scores is None:
            return True
        return np.array_equal(self.inner_scores[scope], self.scores[:, self.order[self.sorted_folds != NO_FOLD]])

    def models_of(self, fold: int) -> Learnt:
        """What the classifiers that answered this fold learnt. NO_FOLD is for the instances outside training."""
        return part_of(self.models, str(fold))

    def to_bytes(self) -> bytes:
        header = {"name": self.name, "pos": self.pos, "senses": self.senses, "members": self.members}
        names = ("order", "folds", "gold", "scores", "offered", "ordinary", "inner_scores")
        arrays = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        for name in self.tallies:
            arrays |= {f"tally-{name}": self.tallies[name], f"weights-{name}": self.weights[name]}
        arrays |= nested("models", self.models)
        return pack_flat({**header, "estimators": list(self.tallies), "kept_folds": self.kept_folds}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, arrays = unpack_flat(data)
        models = part_of(arrays, "models")
        arrays = {name: array for name, array in arrays.items() if "/" not in name}
        return cls(
            header["name"],
            header["pos"],
            tuple(header["senses"]),
            tuple(header["members"]),
            models=models,
            kept_folds=tuple(header.get("kept_folds", ())),
            tallies={name: arrays.pop(f"tally-{name}") for name in header["estimators"]},
            weights={name: arrays.pop(f"weights-{name}") for name in header["estimators"]},
            **arrays,
        )


class Scope:
    """One scope of a word, cut down to the senses that it may know of. A combiner never sees more."""

    def __init__(self, output: WordOutput, number: int) -> None:
        self._output, self.number = output, number
        folds = output.sorted_folds
        self.rows: Ints = output.order[folds == (NO_FOLD if number == FINAL else number)]
        self._training_rows = output.order[(folds != NO_FOLD) & (folds != number)]
        gold = output.gold[self._training_rows]
        self.columns: Ints = np.flatnonzero(output.offered | gold.any(axis=0))
        self._gold = gold[:, self.columns]
        self.frequencies: Floats = normalised(self._gold.astype(float)).sum(axis=0)
        self.listed: Bools = output.ordinary[self.columns]

    def panel(self) -> Panel:
        """Every member's answers for the scope's instances."""
        scores = self._output.scores[:, self.rows][:, :, self.columns]
        return Panel(self._output.members, scores, self.frequencies, self.listed)

    def held_out(self, members: tuple[str, ...]) -> HeldOut:
        """What a combiner may learn from when it answers this scope."""
        output = self._output
        if self.number == FINAL or output.inner_scores is None:
            scores = output.scores[:, self._training_rows]
        else:
            labelled = output.sorted_folds[output.sorted_folds != NO_FOLD]
            scores = output.inner_scores[self.number][:, labelled != self.number]
        in_fold = one_hot(output.folds[self._training_rows], FOLDS)
        withheld = in_fold @ (in_fold.T @ normalised(self._gold.astype(float)))
        panel = Panel(output.members, scores[:, :, self.columns], self.frequencies, self.listed, withheld)
        return HeldOut(panel.of(members), self._gold)
