"""Van Halteren's TagPair (equation 7)."""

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
        firsts, seconds = np.triu_indices(len(panel.members), 1)
        answers = np.hstack([seen, panel.best])
        both_answer = (answers[firsts] != ABSTAINS) & (answers[seconds] != ABSTAINS)
        # (pairs of members, instances): a number for each pair of members with each pair of answers.
        sense_count = len(panel.frequencies)
        codes = (np.arange(len(firsts))[:, None] * sense_count + answers[firsts]) * sense_count + answers[seconds]
        kinds, kind_of = np.unique(np.where(both_answer, codes, -1), return_inverse=True)
        kind_of = kind_of.reshape(codes.shape)

        counts = np.zeros((len(kinds), sense_count))
        instances, senses = np.nonzero(gold)
        np.add.at(counts, (kind_of[:, instances], senses), gold[instances, senses] * both_answer[:, instances])
        likeliest = choose(counts, panel.frequencies)[kind_of[:, len(gold) :]]
        return normalised(panel.votes.sum(axis=0) + sum(one_hot(each, sense_count) for each in likeliest))
