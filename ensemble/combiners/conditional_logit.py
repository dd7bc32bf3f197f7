"""Fits a conditional logit: a softmax over each instance's candidates, of a weighted sum of their traits."""

import numpy as np

from corpora.text.arrays import Bools, Floats, Ints

MOST_DOUBT = 0.4


class Likelihood:
    """Σ_d log P(any gold sense | d) - stiffness · |θ - usual|² / 2."""

    def __init__(
        self, first: Floats | Bools, right: Floats | Bools, traits: Floats, usual: Floats, stiffness: Floats | float
    ) -> None:
        """Each row is a candidate: whether it is its instance's first, whether it is right, and its traits."""
        self.starts: Ints = np.flatnonzero(first)
        self.sizes = np.diff(self.starts, append=len(first))
        self.right = right.astype(float)
        self.traits = traits.astype(float)
        self.usual = usual
        self.stiffness = stiffness

    def doubt(self) -> float:
        """How often a lone candidate was wrong."""
        lone = self.right[self.starts[self.sizes == 1]]
        return float(min(MOST_DOUBT, (1 - lone).sum() / (len(lone) + 1)))

    def maximise(self) -> Floats:
        """Newton's method, with the curvature of the convex part, and a step halved until it gains."""
        weights = self.usual
        loss, probabilities, wanted = self._at(weights)
        for _ in range(50):
            slope = self.traits.T @ (probabilities - wanted) + self.stiffness * (weights - self.usual)
            weighted = self.traits * probabilities[:, None]
            means = np.add.reduceat(weighted, self.starts)
            curvature = weighted.T @ self.traits - means.T @ means + self.stiffness * np.eye(len(weights))
            step = np.linalg.solve(curvature, slope)
            if step @ slope < 1e-3:
                break
            while (trial := self._at(weights - step))[0] > loss:
                step /= 2
            weights, (loss, probabilities, wanted) = weights - step, trial
        return weights

    def _at(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The loss, each candidate's probability, and what that would be if the gold were known."""
        scores = self.traits @ weights
        scores -= np.maximum.reduceat(scores, self.starts).repeat(self.sizes)
        probabilities = np.exp(np.maximum(scores, -500))
        probabilities /= np.add.reduceat(probabilities, self.starts).repeat(self.sizes)
        earned = np.add.reduceat(probabilities * self.right, self.starts)
        # Where no candidate is right, the honest answer would have been to favour none.
        lost = (earned == 0).repeat(self.sizes)
        even = lost / self.sizes.repeat(self.sizes)
        wanted = probabilities * self.right / np.where(lost, 1, earned.repeat(self.sizes)) + even
        loss = -np.log(earned[earned > 0]).sum() - even @ np.log(probabilities)
        return float(loss + (self.stiffness * (weights - self.usual) ** 2).sum() / 2), probabilities, wanted
