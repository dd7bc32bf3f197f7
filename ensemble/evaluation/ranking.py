"""Which instances most deserve a person's time: those the ensemble doubts, and those whose label it contradicts."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints
from ensemble.evaluation.agreement import NO_ANSWER

ENOUGH_GOLD = 10
DOUBTS = ("vote entropy", "margin", "confidence")
LEAST_CONSENSUS = "margin"
"""The one that gives most for each judgement, in benchmarks/judgements_spent.py."""
LIKELIEST_ERROR = "confidence"
"""The one that puts the consensus's errors earliest, in benchmarks/finding_errors.py."""
_TIE_BREAK = 1e-6
_LEAST_PROBABILITY = 1e-3
"""No model is trusted to rule a sense out more firmly than this."""


def doubt(choices: Ints, confidence: Floats, margin: Floats, measure: str) -> Floats:
    """(n,) higher where the ensemble is less sure, and minus infinity where it has no answer.

    `choices` (members, n) are the members' senses. `confidence` (n,) is the consensus's, NaN where it abstains, and
    `margin` (n,) its lead over the second sense.
    """
    if measure == "vote entropy":
        value = vote_entropy(choices) - _TIE_BREAK * margin
    else:
        value = 1 - {"margin": margin, "confidence": confidence}[measure]
    return np.where(np.isnan(confidence), -np.inf, value)


def vote_entropy(choices: Ints) -> Floats:
    """(n,) -Σ_s v_s log v_s, where v_s is the share of the answering members that chose s."""
    answered = choices != NO_ANSWER
    voters = np.maximum(answered.sum(axis=0), 1)
    entropy = np.zeros(choices.shape[1])
    for own, voted in zip(choices, answered, strict=True):
        entropy -= voted * np.log((choices == own).sum(axis=0) / voters) / voters
    return entropy


def suspicion(of_label: Floats, confidence: Floats, senses: Ints, unseen: Floats) -> Floats:
    """(n,) higher where a label is likelier to be wrong, and minus infinity where the consensus has no answer.

    `of_label` is the held-out probability p of the label, and `senses` the number S of senses in use for the word.
    A slip lands on any of the S - 1 others, so but for a constant the odds of one are (1 - p) / ((S - 1) p).
    No held-out model knows a sense that occurs only once, so `unseen`, its share of the word's labels, is added to p.
    """
    odds = (1 - of_label) / ((of_label + unseen + _LEAST_PROBABILITY) * np.maximum(senses - 1, 1))
    return np.where(np.isnan(confidence), -np.inf, odds * (1 + _TIE_BREAK * confidence))


class Verdict(NamedTuple):
    """For each of n instances, the probability of its label and that of the strongest other sense."""

    for_key: Floats
    rival: Ints
    """NO_ANSWER where there is no other sense."""
    for_rival: Floats

    @property
    def suspicion(self) -> Floats:
        """Systems that scatter have found a hard instance, and those that unite against the key a wrong label."""
        either = self.for_key + self.for_rival
        return np.asarray(np.divide(self.for_rival, either, out=np.full(len(either), -np.inf), where=either > 0))


def highest_first(values: Floats) -> Ints:
    return np.argsort(-values, kind="stable")


def has_enough_gold(labels: Collection[Hashable]) -> bool:
    """Whether a word's doubts are worth following, given the label of each instance that its run learned from."""
    return len(labels) >= ENOUGH_GOLD and len(set(labels)) > 1


def mixed_order(worth: Floats, ranked: Bools, chance: Floats) -> Ints:
    """The `ranked` instances by their worth and the others by `chance` in [0, 1), spread evenly through each other."""
    place, rows = chance.copy(), np.flatnonzero(ranked)
    place[rows[highest_first(worth[rows])]] = np.arange(len(rows)) / max(len(rows), 1)
    return np.argsort(place, kind="stable")
