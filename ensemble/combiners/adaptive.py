"""A log-linear model of the members' answers, whose trust in each member depends on how many labels the word has."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from corpora.text.arrays import Bools, Floats
from ensemble.combiners import calibrated
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.conditional_logit import Likelihood
from ensemble.combiners.panel import HeldOut, Panel, by_place, normalised
from ensemble.combiners.weights import Estimator

LEVELS = (0, 1, 8, 64)
"""The numbers of labels that have weights of their own. Those in between mix their neighbours'."""
SENSE_TRAITS = ("log count", "unseen", "log unseen senses", "ignored", "log place")
_RIGID = 1e9
STARTING_WEIGHTS = Path(__file__).parent / "estimates" / "adaptive.json"


def traits(panel: Panel) -> Floats:
    """(m, S, T) those of `calibrated`, and then the rest of SENSE_TRAITS.

    For a sense with no label, they are how many such there are, and whether no member gives it a chance. The last is
    the log of 1 / the sense's place in the inventory, where one that is not listed comes after those that are.
    """
    listed = _listed(panel)
    unseen = panel.seen == 0
    rivals = unseen * np.log(np.maximum((unseen & listed).sum(axis=1, keepdims=True), 1))
    ignored = ~calibrated.candidates(panel)
    places = np.log(np.where(listed, by_place(listed), 1 / (listed.sum() + 1)))
    own = np.stack([rivals, ignored, np.broadcast_to(places, unseen.shape)], axis=2)
    return np.concatenate([calibrated.traits(panel), own], axis=2)


def level_shares(labels: Floats) -> Floats:
    """(m, LEVELS) how far each of these numbers of labels follows each level."""
    levels = np.log1p(LEVELS)
    return np.stack([np.interp(np.log1p(labels), levels, own) for own in np.eye(len(LEVELS))], axis=1)


def candidates(panel: Panel) -> Bools:
    """(m, S) the senses that some member leaves open and, unless a phrase has decided, those that are listed."""
    left_open = calibrated.candidates(panel)
    listed = _listed(panel)
    undecided = (left_open.sum(axis=1) > 1) | (left_open & listed).any(axis=1)
    return np.asarray(left_open | (undecided[:, None] & listed))


def overruled(panel: Panel, open_senses: Bools) -> Floats:
    """(m, S) where a phrase left one candidate, each other sense's share of training; elsewhere zeros."""
    return normalised(panel.seen * (~open_senses & (open_senses.sum(axis=1, keepdims=True) == 1)))


def _listed(panel: Panel) -> Bools:
    return np.zeros(len(panel.frequencies), bool) if panel.listed is None else panel.listed


@cache
def starting_weights(members: tuple[str, ...]) -> Floats:
    """(LEVELS, T) θ₀: as estimated for the members of `standard`, or else the members' geometric mean."""
    for estimated in json.loads(STARTING_WEIGHTS.read_text()):
        if set(members) == estimated["log"].keys():
            columns = [estimated[part][name] for part in ("log", "linear") for name in members]
            return np.array([*columns, *(estimated["sense"][name] for name in SENSE_TRAITS)]).T
    return even_weights(len(members))


def even_weights(members: int) -> Floats:
    weights = np.zeros((len(LEVELS), 2 * members + len(SENSE_TRAITS)))
    # Members that have had few labels are far too sure of the senses that they have seen.
    weights[:, :members] = np.minimum(1, (np.array(LEVELS)[:, None] + 3) / 16) / members
    return weights


@dataclass(frozen=True)
class LogitByLabels(Estimator):
    """Maximises Σ_d log P(any gold sense | d) - stiffness · |θ - θ₀|² / 2. After θ comes the doubt of `calibrated`.

    The inventory's order is never trusted more than θ₀ does. It may have been counted from these very labels, as
    WordNet's was from SemCor, and then it seems far better than it is on new text.
    """

    members: tuple[str, ...] = ()
    stiffness: float = 20.0
    by_level = False
    reads_inventory = True

    def for_members(self, members: tuple[str, ...]) -> Self:
        return replace(self, members=members)

    def tally(self, held_out: HeldOut) -> Floats:
        """A row for each candidate: whether it comes first, whether it is right, the word's labels, and its traits."""
        held_out = held_out.at_most(calibrated.MOST_INSTANCES)
        panel = held_out.panel
        kept = candidates(panel)
        kept &= (kept.sum(axis=1, keepdims=True) > 1) | overruled(panel, kept).any(axis=1, keepdims=True)
        first = kept.cumsum(axis=1) == 1
        labels = panel.seen.sum(axis=1).repeat(kept.sum(axis=1))
        return np.column_stack([first[kept], held_out.gold[kept], labels, traits(panel)[kept]]).astype(np.float16)

    def solve(self, tally: Floats) -> Floats:
        usual = starting_weights(self.members)
        if not len(tally):
            return np.append(usual, 0)
        likelihood = self.likelihood(tally, usual)
        weights = likelihood.maximise().reshape(usual.shape)
        too_trusted = np.zeros(usual.shape, bool)
        too_trusted[:, -1] = weights[:, -1] > usual[:, -1]
        if too_trusted.any():
            likelihood.stiffness = np.where(too_trusted, _RIGID, self.stiffness).ravel()
            weights = likelihood.maximise()
        return np.append(weights, likelihood.doubt())

    def likelihood(self, tally: Floats, usual: Floats) -> Likelihood:
        shares = level_shares(tally[:, 2].astype(float))
        by_level = (shares[:, :, None] * tally[:, None, 3:]).reshape(len(tally), -1)
        return Likelihood(tally[:, 0], tally[:, 1], by_level, usual.ravel(), self.stiffness)

    def reported(self, weights: Floats) -> dict[str, Floats]:
        by_level = weights[:-1].reshape(len(LEVELS), -1)
        return {str(labels): own[: len(self.members)] for labels, own in zip(LEVELS, by_level, strict=True)}


class Adaptive(Combiner):
    """P(s | d) ∝ exp(θ(n) · traits(s, d)) for a word with n labels. It can choose a listed sense that has none."""

    name = "adaptive"
    label = "Stacking by number of labels"
    position = 120
    needs_distributions = True
    estimators = (LogitByLabels("logit_by_labels", "Conditional logit by number of labels"),)

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        learnt = lessons.weights["logit_by_labels"]
        by_level, doubt = learnt[:-1].reshape(len(LEVELS), -1), learnt[-1]
        [weights] = level_shares(panel.frequencies.sum(keepdims=True).round(6)) @ by_level
        open_senses = candidates(panel)
        scores = np.where(open_senses, (traits(panel) * weights).sum(axis=2), -np.inf)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-1e9))
        return normalised(odds + doubt / (1 - doubt) * overruled(panel, open_senses))
