"""Swarthmore's decision list."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.classifiers.decision_list import DecisionList
from ensemble.features.counts import Query


class PlainDecisionList(DecisionList):
    """Rules in order of log (c(f, s) + 1) / (c(f, ¬s) + 1), with no weights."""

    name = "plain_list"
    label = "Plain decision list"
    position = 90
    defaults = {"decay": 0.0, "sharpness": 1.0}

    def rules(self, query: Query) -> tuple[Floats, Floats]:
        smoothed = query.counts + 1
        most = query.counts.max(axis=1)
        return smoothed / smoothed.sum(axis=1, keepdims=True), np.log((most + 1) / (query.totals - most + 1))
