"""Which instances most deserve a person's time: those the ensemble doubts, and those whose label it contradicts."""

import numpy as np
from numpy.typing import NDArray

from ensemble.evaluation.agreement import NO_ANSWER

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DOUBTS = ("vote entropy", "margin", "confidence")
LEAST_CONSENSUS = "margin"
"""The one that teaches the ensemble most for each judgement, in benchmarks/judgements_spent.py."""
_TIE_BREAK = 1e-6
_LEAST_PROBABILITY = 1e-12


def doubt(choices: Ints, confidence: Floats, margin: Floats, measure: str = LEAST_CONSENSUS) -> Floats:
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


def suspicion(of_label: Floats, confidence: Floats, senses: Ints) -> Floats:
    """(n,) higher where a label is likelier to be wrong, and minus infinity where the consensus has no answer.

    `of_label` is the held-out probability p of the label, and `senses` the number S of senses in use for the word.
    A slip lands on any of the S - 1 others, so but for a constant the log odds of one are log((1 - p) / (S - 1) p).
    """
    p = of_label.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    odds = np.log((1 - p) / (p * np.maximum(senses - 1, 1)))
    return np.where(np.isnan(confidence), -np.inf, odds + _TIE_BREAK * confidence)


def highest_first(values: Floats) -> Ints:
    return np.argsort(-values, kind="stable")
