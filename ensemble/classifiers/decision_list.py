"""Yarowsky's non-hierarchical decision list."""

import numpy as np

from corpora.text.arrays import Floats, Ints
from ensemble.classifiers.base import Classifier, Clue, towards_prior
from ensemble.features.counts import Query
from ensemble.features.sparse import cell_rows, strongest_cells


class DecisionList(Classifier):
    """Each feature is a rule for its likeliest sense, and the strongest rule that matches decides alone.

    P(s | f) = (c(f, s) + m P(s)) / (c(f) + m), where m is `smoothing` over the weight of the feature's type: a type
    that is seldom reliable needs more instances to be believed. A rule's strength is its log odds, less `decay` times
    the log of the word's distance. With no rule, the answer is the prior.
    """

    name = "decision_list"
    label = "Decision list"
    position = 40
    bagged = True
    defaults = {"smoothing": 3.0, "growth": 0.3, "flattening": 0.6, "decay": 0.2, "sharpness": 1.0}

    def rules(self, query: Query) -> tuple[Floats, Floats]:
        """The (K, S) distribution and (K,) strength of each feature's rule."""
        prior = self.training.prior ** (1 - self.constants["flattening"])
        strength = self.for_size("smoothing") / self.type_weights[query.templates]
        distributions = towards_prior(query.counts, prior / prior.sum(), strength)
        likeliest = distributions.max(axis=1)
        return distributions, np.log(likeliest / (1 - likeliest))

    def score(self, query: Query) -> Floats:
        distributions, fired, _ = self._decide(query)
        decided: Floats = np.vstack([distributions, self.training.prior])[fired]
        return self.constants["sharpness"] * np.log(decided)

    def explain(self, query: Query, sense: int) -> list[Clue]:
        """The rule that fired, with its odds."""
        _, (rule,), strengths = self._decide(query)
        if rule < 0:
            return []
        return [Clue(int(query.columns[rule]), float(np.exp(strengths[rule])), rule=True)]

    def _decide(self, query: Query) -> tuple[Floats, Ints, Floats]:
        """The rules, the one that fires for each instance or -1, and their strengths."""
        distributions, strengths = self.rules(query)
        cells = query.matrix
        in_place = strengths[cells.indices] + self.constants["decay"] * np.log(cells.data)
        in_place[~query.allowed[cell_rows(cells), distributions.argmax(axis=1)[cells.indices]]] = -np.inf
        return distributions, np.append(cells.indices, -1)[strongest_cells(cells, in_place)], strengths
