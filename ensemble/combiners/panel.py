"""The members' answers, in the forms that combiners read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints

ABSTAINS = -1
_TIE = 1e-9
"""Sums that differ by less are equal but for rounding."""


@dataclass(frozen=True)
class Panel:
    """K members' answers for m instances of one word with S senses."""

    members: tuple[str, ...]
    scores: Floats
    """(K, m, S) log probabilities; all minus infinity where a member abstains."""
    frequencies: Floats
    """(S,) each sense's count in training, for breaking ties."""
    listed: Bools | None = None
    """(S,) the senses that the inventory offers for any context. Columns are in its order."""
    withheld: Floats | None = None
    """(m, S) for held-out answers, the part of `frequencies` that each instance's models were not shown."""

    @cached_property
    def seen(self) -> Floats:
        """(m, S) each sense's count in the training of the models that answered each instance."""
        if self.withheld is None:
            return np.broadcast_to(self.frequencies, self.scores.shape[1:])
        return np.asarray((self.frequencies - self.withheld).round(6).clip(min=0))

    @cached_property
    def probabilities(self) -> Floats:
        """(K, m, S)"""
        return normalised(np.exp(self.scores.astype(float)))

    @cached_property
    def best(self) -> Ints:
        """(K, m)"""
        return choose(self.probabilities, self.frequencies)

    @cached_property
    def votes(self) -> Floats:
        """(K, m, S) 1 for each member's answer."""
        return one_hot(self.best, self.scores.shape[2])

    @property
    def is_contested(self) -> bool:
        """Whether there is anything to combine: more than one sense occurs in training or in an answer."""
        return bool(np.count_nonzero(np.isfinite(self.scores).any(axis=(0, 1)) | (self.frequencies > 0)) > 1)

    @property
    def has_choice(self) -> bool:
        """Whether it is contested, or the inventory offers more than the one sense that training has shown."""
        return self.is_contested or bool(self.listed is not None and self.listed.sum() > 1)

    def of(self, members: tuple[str, ...]) -> "Panel":
        """Only these members' answers."""
        scores = self.scores[[self.members.index(name) for name in members]]
        return replace(self, members=members, scores=np.ascontiguousarray(scores))


@dataclass(frozen=True)
class HeldOut:
    """Answers for labelled instances, from models that never saw them."""

    panel: Panel
    gold: Bools
    """(m, S)"""

    def at_most(self, size: int) -> "HeldOut":
        """Evenly spaced instances."""
        if len(self.gold) <= size:
            return self
        some = slice(None, None, -(-len(self.gold) // size))
        withheld = None if self.panel.withheld is None else self.panel.withheld[some]
        return HeldOut(replace(self.panel, scores=self.panel.scores[:, some], withheld=withheld), self.gold[some])


def choose(distributions: Floats, frequencies: Floats) -> Ints:
    """The best sense on the last axis. A tie goes to the more frequent sense, then the first; all zeros abstain."""
    if not len(frequencies):
        return np.full(distributions.shape[:-1], ABSTAINS)
    top = distributions.max(axis=-1, keepdims=True)
    best = np.where(distributions >= top - _TIE, frequencies.round(6), -1).argmax(axis=-1)
    return np.where(top[..., 0] > 0, best, ABSTAINS)


def by_place(listed: Bools) -> Floats:
    """(S,) 1 / the place of each listed sense among them, which is Zipf's law, and zero for the others."""
    return np.asarray(listed / np.maximum(listed.cumsum(), 1))


def one_hot(senses: Ints, sense_count: int) -> Floats:
    return np.asarray(senses[..., None] == np.arange(sense_count), float)


def normalised(weights: Floats) -> Floats:
    """Scaled to add up to 1 on the last axis. All zeros stay zeros."""
    sums = weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights / np.where(sums > 0, sums, 1))


def logarithm(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probabilities))


def mix(weights: Floats, says: Floats) -> Floats:
    """(m, S) the normalised sum of (K, m, S) says with (K,) weights."""
    mixed = np.einsum("k,kms->ms", weights, says)
    # Where only members of no weight answer, their answer is still better than none.
    return normalised(np.where(mixed.any(axis=1, keepdims=True), mixed, says.sum(axis=0)))
