"""Van Halteren's TagPair (equation 7)."""

from itertools import combinations

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.base import Combiner, Lessons
from ensemble.combiners.panel import ABSTAINS, Panel, choose, normalised, one_hot


class TagPair(Combiner):
    """Each member votes for its answer, and each pair of members for the sense that was most often right when they gave
    these two answers on held-out instances. A pair of answers never seen together abstains."""

    name = "tag_pair"
    label = "TagPair"
    position = 70
    reads_held_out = True

    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        assert lessons.held_out is not None
        seen, gold = lessons.held_out.panel.best, normalised(lessons.held_out.gold.astype(float))
        sense_count = len(panel.frequencies)
        votes = panel.votes.sum(axis=0)
        answers = np.hstack([seen, panel.best])
        for first, second in combinations(answers, 2):
            pairs, pair_of = np.unique(first * sense_count + second, return_inverse=True)
            both_answer = (first != ABSTAINS) & (second != ABSTAINS)
            counts = np.zeros((len(pairs), sense_count))
            np.add.at(counts, pair_of[: len(gold)], gold * both_answer[: len(gold), None])
            likeliest = choose(counts, panel.frequencies)[pair_of[len(gold) :]]
            votes += one_hot(likeliest, sense_count) * both_answer[len(gold) :, None]
        return normalised(votes)
