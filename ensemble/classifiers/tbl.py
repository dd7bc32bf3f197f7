"""Transformation-based learning (Brill), with Florian and Yarowsky's redundant rules."""

from __future__ import annotations

from typing import Self

import numpy as np
import scipy

from corpora.text.arrays import Floats, Ints
from ensemble.classifiers.base import Classifier, Clue, Learnt, on_top, towards_prior
from ensemble.combiners.panel import normalised
from ensemble.features.counts import Query, Training
from ensemble.features.sparse import cell_rows, strongest_cells, take_rows

NO_RULE = -1


class TransformationBased(Classifier):
    """Start from the most frequent sense, then apply rules "where feature f is present, change the sense to s" in turn.

    Learning is greedy: the next rule is the one that mends the most training instances, net of those it breaks and of
    a `cost` that is higher for a type of low weight. Then come the redundant rules, least reliable first: those that
    break nothing and whose precision, smoothed by `doubt`, passes `reliability`. An answer's distribution is the
    smoothed count of the senses that the last rule to fire met in training.
    """

    name = "tbl"
    label = "Transformation-based"
    position = 50
    defaults = {"cost": 2.5, "doubt": 3.0, "growth": 0.2, "reliability": 0.5, "smoothing": 4.0, "sharpness": 1.0}

    def fit(self, training: Training) -> Self:
        super().fit(training)
        weights = self.type_weights[training.features.templates]
        candidates = np.flatnonzero(training.totals * weights >= 1)
        by_feature, weights = take_rows(training.by_feature, candidates), weights[candidates]
        # An answer earns the instance's whole count if it is any of its gold senses.
        credit = (training.labels > 0) * training.labels.sum(axis=1, keepdims=True).round()
        earned = by_feature @ credit
        # What a rule would earn never changes, so each feature has one best sense throughout.
        senses, best = earned.argmax(axis=1), earned.max(axis=1)
        greedy, answers = _learn(by_feature, credit, senses, best - self.for_size("cost") / np.sqrt(weights))

        right = credit[np.arange(len(answers)), answers] > 0
        broken = (by_feature @ (right[:, None] & (credit == 0)).astype(float))[np.arange(len(senses)), senses]
        doubt, even = self.for_size("doubt") / weights, normalised(np.sqrt(training.prior))
        reliability = (best + doubt * even[senses]) / (training.totals[candidates] + doubt)
        correlated = best > training.totals[candidates] * training.prior[senses]
        redundant = np.flatnonzero((broken == 0) & correlated & (reliability > self.constants["reliability"]))
        rules = np.concatenate([greedy, redundant[np.argsort(reliability[redundant], kind="stable")]])

        unruled = np.delete(training.labels, take_rows(by_feature, greedy).indices, axis=0).sum(axis=0)
        self._adopt(candidates[rules], senses[rules], len(greedy), unruled)
        return self

    def learnt(self) -> Learnt:
        features = self.training.vocabulary.searchsorted(self.rule_columns)
        rules = np.array([features, self.rule_senses], np.int32)
        return {"rules": rules, "greedy": np.array(self.greedy_rules), "unruled": self._unruled}

    def restore(self, training: Training, learnt: Learnt) -> Self:
        self.training = training
        features, senses = learnt["rules"]
        self._adopt(training.vocabulary[features], senses, int(learnt["greedy"]), learnt["unruled"])
        return self

    def _adopt(self, columns: Ints, senses: Ints, greedy_rules: int, unruled: Floats) -> None:
        """`unruled` has each sense's count among the instances that no greedy rule covers."""
        self.rule_columns, self.rule_senses = columns, senses
        self.greedy_rules = greedy_rules
        self._unruled = unruled
        self._last_rule = np.full(len(self.training.totals), NO_RULE)
        np.maximum.at(self._last_rule, columns, np.arange(len(columns)))

    def score(self, query: Query) -> Floats:
        fired = self._fired(query)
        senses = np.append(self.rule_senses, 0)[fired]
        counts = np.tile(self._unruled, (len(query), 1))
        ruled = fired != NO_RULE
        counts[ruled] = query.counts[np.searchsorted(query.columns, self.rule_columns[fired[ruled]])]
        distributions = towards_prior(counts, self.training.prior, self.constants["smoothing"])
        return on_top(self.constants["sharpness"] * np.log(distributions), senses)

    def explain(self, query: Query, sense: int) -> list[Clue]:
        """The last rule that fired, with the number of training instances that bear it out."""
        (rule,) = self._fired(query)
        if rule == NO_RULE:
            return []
        column, answer = self.rule_columns[rule], self.rule_senses[rule]
        return [Clue(int(column), float(self.training.counts(column[None])[0, answer]), rule=True)]

    def _fired(self, query: Query) -> Ints:
        """The last rule that applies to each instance, which is the one whose answer stands."""
        rules = self._last_rule[query.columns[query.matrix.indices]]
        rules[~query.allowed[cell_rows(query.matrix), np.append(self.rule_senses, 0)[rules]]] = NO_RULE
        return np.append(rules, NO_RULE)[strongest_cells(query.matrix, rules.astype(float))]


def _learn(by_feature: scipy.sparse.csr_array, credit: Floats, senses: Ints, worth: Floats) -> tuple[Ints, Ints]:
    """The greedy rules in order, and the training instances' answers after them.

    A rule's gain is its `worth` less what its instances earn already. Applying one changes that only for the features
    of the instances whose answer it changed, so only those are updated.
    """
    by_instance = by_feature.tocsc()
    features, starts = by_instance.indices, by_instance.indptr.tolist()
    answers = np.zeros(len(credit), int)
    gains = worth - by_feature @ credit[:, 0]
    rules = []
    while len(gains) and gains[rule := gains.argmax()] > 0:
        rules.append(rule)
        covered = by_feature.indices[by_feature.indptr[rule] : by_feature.indptr[rule + 1]]
        changes = credit[covered, senses[rule]] - credit[covered, answers[covered]]
        answers[covered] = senses[rule]
        for instance, change in zip(covered[changes != 0], changes[changes != 0], strict=True):
            gains[features[starts[instance] : starts[instance + 1]]] -= change
    return np.array(rules, int), answers
