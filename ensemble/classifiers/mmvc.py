"""The mixture model with maximum variance correction (Cucerzan and Yarowsky), as Florian and Yarowsky outline it."""

from __future__ import annotations

from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats, Ints
from ensemble.classifiers.base import AdditiveClassifier, Learnt, on_top, towards_prior
from ensemble.features.counts import Query, Training
from ensemble.features.sparse import cell_rows, take_columns, with_values

THRESHOLDS = (np.inf, 4.0, 3.0, 2.5, 2.0, 1.5, 1.0, 0.5, 0.0)
"""In standard deviations. The first, which never corrects, wins a tie."""


class MixtureMaximumVariance(AdditiveClassifier):
    """Step one: P(s | d) = Σ_f P(s | f) P(f | d), where P(f | d) is in proportion to W(f, d) and to how far the feature
    is tied to one sense: (Σ_s P(s | f)²) ** focus / c(f) ** rarity.

    Step two: a mixture seldom lets a rare sense win. So take each sense's mean and deviation over the leave-one-out
    scores of the training instances, and choose the sense that stands most deviations above its mean if that passes
    a threshold. The threshold is the one that does best on those same leave-one-out scores.

    The distribution weighs both steps: sharpness · log P(s | d) + contrast · deviations, with the chosen sense on top.
    """

    name = "mmvc"
    label = "MMVC"
    position = 60
    defaults = {
        "smoothing": 0.5,
        "focus": 2.0,
        "rarity": 0.1,
        "decay": 0.4,
        "shrinkage": 0.05,
        "sharpness": 1.2,
        "contrast": 1.0,
    }

    def fit(self, training: Training) -> Self:
        super().fit(training)
        scores = self.leave_one_out()
        self.means = scores.mean(axis=0)
        self.deviations = scores.std(axis=0) + self.constants["shrinkage"]
        answers = self._choose(scores, np.array(THRESHOLDS)[:, None])
        right = (training.labels[np.arange(len(scores)), answers] > 0).sum(axis=1)
        self.threshold = THRESHOLDS[int(right.argmax())]
        return self

    def learnt(self) -> Learnt:
        return {"means": self.means, "deviations": self.deviations, "threshold": np.array(self.threshold)}

    def restore(self, training: Training, learnt: Learnt) -> Self:
        self.training = training
        self.means, self.deviations = learnt["means"], learnt["deviations"]
        self.threshold = float(learnt["threshold"])
        return self

    def terms(self, query: Query) -> tuple[scipy.sparse.csr_array, Floats]:
        says = towards_prior(query.counts, self.training.prior, self.constants["smoothing"])
        weights = self.weigh(query.matrix, query.templates)
        weights.data *= self._affinity((says**2).sum(axis=1), query.totals)[weights.indices]
        return weights, says

    def mixture(self, query: Query) -> Floats:
        """(m, S) step one."""
        return self._normalised(self.sums(query))

    def score(self, query: Query) -> Floats:
        mixture = self.mixture(query)
        scores = self.constants["sharpness"] * np.log(mixture) + self.constants["contrast"] * self._standing(mixture)
        return on_top(scores, self._choose(mixture, self.threshold))

    def leave_one_out(self) -> Floats:
        """(n, S) each training instance's mixture, with its own label taken out of the counts but not the prior."""
        training, smoothing = self.training, self.constants["smoothing"]
        columns = np.flatnonzero(training.totals > 1)
        cells = self.weigh(take_columns(training.features.matrix, columns), training.features.templates[columns])
        own = training.labels / training.labels.sum(axis=1, keepdims=True)
        counts = training.counts(columns) + smoothing * training.prior
        others = training.totals[columns] - 1
        rows, features = cell_rows(cells), cells.indices

        # |c - y|² = |c|² - 2 c·y + |y|², with c·y looked up by distinct label so that no (cells, S) array is needed.
        as_bytes = np.ascontiguousarray(own).view(f"V{own[0].nbytes}").ravel()
        _, distinct, label_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        overlap = (counts @ own[distinct].T)[features, label_of[rows]]
        squares = (counts**2).sum(axis=1)[features] - 2 * overlap + (own**2).sum(axis=1)[rows]
        mass = others[features] + smoothing
        weights = with_values(cells, cells.data * self._affinity(squares / mass**2, others[features]) / mass)
        return self._normalised(weights @ counts - np.bincount(rows, weights.data, len(own))[:, None] * own)

    def _affinity(self, concentration: Floats, totals: Floats) -> Floats:
        return concentration ** self.constants["focus"] / totals ** self.constants["rarity"]

    def _normalised(self, sums: Floats) -> Floats:
        """Rows that add up to 1. An instance with no known feature gets the prior."""
        sums = np.where(sums.any(axis=1, keepdims=True), sums, self.training.prior)
        return np.asarray(sums / sums.sum(axis=1, keepdims=True))

    def _standing(self, scores: Floats) -> Floats:
        return np.asarray((scores - self.means) / self.deviations)

    def _choose(self, scores: Floats, threshold: Floats | float) -> Ints:
        """(m,) the senses, or a row of them for each of a column of thresholds."""
        standing = self._standing(scores)
        return np.asarray(np.where(standing.max(axis=1) > threshold, standing.argmax(axis=1), scores.argmax(axis=1)))
