"""Dawid and Skene (1979): the true senses and each judge's reliability, from nothing but their answers.

Every word has its own senses, so a judge has a confusion matrix for each. A word's few instances cannot fill one, so
each row has a Dirichlet prior around the judge's accuracy over all the words.

The model takes judges to err independently, but a hard instance misleads several at once. Its own probabilities are
therefore far too sure, and are tempered. The constants were chosen on the development words of `benchmarks.crowd`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ensemble.evaluation.agreement import NO_ANSWER

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

_PRIOR_STRENGTHS = (3.0, 6.0)
"""The prior of a row counts as this many instances' answers. The estimate is the mean of a fit with each."""
_FREQUENCY_PRIOR = 10.0
"""Instances, spread evenly over a word's senses."""
_USUAL_ACCURACY = 0.8
_ACCURACY_PRIOR = 2.0
"""Answers. They draw a judge's accuracy towards everyone's, and everyone's towards the usual."""
_VOTES_SHARE = 0.05
"""Of every estimate. It leaves some chance to each answer that was given."""
_TEMPERING, _CROWDING = 0.68, 0.4
"""With n answers, an instance's log probabilities are multiplied by _TEMPERING / n ** _CROWDING."""
_ROUNDS = 30
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Truth:
    senses: list[Floats]
    """By word, (instances, senses): the probability of each. All zeros where nobody answered."""
    reliability: Floats
    """(judges,) the expected share of a judge's answers that are right; NaN for one who never had a choice."""


def dawid_skene(words: Iterable[Ints], sizes: Sequence[int] | None = None, strengths: Sequence[float] = ()) -> Truth:
    """EM, started from the vote. Each word is (judges, instances) of senses numbered from 0, or NO_ANSWER.

    `sizes` says how many senses each word has, where there may be some that nobody chose. `strengths` says how
    many answers the prior of a row counts as, in each fit. The default suits people.
    """
    model = _Model(words, sizes)
    strengths = strengths or [strength * model.answers_each for strength in _PRIOR_STRENGTHS]
    fits = [model.fit(strength) for strength in strengths]
    tempering = _TEMPERING / np.maximum(model.answers, 1) ** _CROWDING
    tempered = np.mean([model.softmax(tempering * fit) for fit in fits], axis=0)
    right = np.mean([model.right(model.softmax(fit) * model.has_choice) for fit in fits], axis=0)
    given = model.right(model.has_choice.astype(float))
    estimate = (1 - _VOTES_SHARE) * tempered + _VOTES_SHARE * model.votes
    return Truth(model.by_word(estimate), right / np.where(given, given, np.nan))


class _Model:
    """All the words at once, in flat arrays.

    A cell is an instance with a sense that it may have. An entry is a place in a confusion matrix: a word, a judge, a
    sense that they have said, and a true sense. A row is the entries that share all of those but the sense said.
    """

    def __init__(self, words: Iterable[Ints], sizes: Sequence[int] | None) -> None:
        self._shapes: list[tuple[int, int]] = []
        self._judges = instances = 0
        said = [np.empty((3, 0), np.int64)]
        for number, chosen in enumerate(words):
            judge, instance = np.nonzero(chosen != NO_ANSWER)
            said.append(np.array([judge, instances + instance, chosen[judge, instance]]))
            self._shapes.append((chosen.shape[1], sizes[number] if sizes else int(chosen.max(initial=0)) + 1))
            self._judges = len(chosen)
            instances += chosen.shape[1]
        judge, instance, sense = np.hstack(said)
        lengths, word_sizes = np.array(self._shapes, np.int64).reshape(-1, 2).T
        word = np.arange(len(lengths)).repeat(lengths)

        self._sizes = word_sizes[word]
        self._starts = _starts(self._sizes)
        self._senses = _ranges(_starts(word_sizes)[word], self._sizes)
        """By cell, a number for its sense that no other word has."""
        self.answers = np.bincount(instance, minlength=instances).repeat(self._sizes)
        self._judge_of_answer, self._cell_of_answer = judge, self._starts[instance] + sense
        self.votes = np.bincount(self._cell_of_answer, minlength=len(self._senses)) / np.maximum(self.answers, 1)
        self.has_choice = self._sizes.repeat(self._sizes) > 1
        self._teaches = self.has_choice & (self.answers > 1)
        """Neither a word of one sense nor a lone answer says anything of how often a judge errs."""
        self._teaching_answers = self.right(self._teaches.astype(float))
        self._lay_out_matrices(word[instance] * self._judges + judge, instance, sense)

    def _lay_out_matrices(self, matrix: Ints, instance: Ints, sense: Ints) -> None:
        """From each answer's confusion matrix, by any number, its instance and its sense."""
        size = self._sizes[instance]
        _, first_of_matrix, matrix = np.unique(matrix, return_index=True, return_inverse=True)
        _, first, column = np.unique(matrix * size.max(initial=1) + sense, return_index=True, return_inverse=True)
        self._entries = _ranges(_starts(size[first])[column], size)
        self._cells = _ranges(self._starts[instance], size)
        shape = (size[first].sum(), len(self._senses))
        self._said = scipy.sparse.csr_array((np.ones(len(self._cells)), (self._entries, self._cells)), shape)
        self._rows = _ranges(_starts(size[first_of_matrix])[matrix[first]], size[first])
        self._judge_of_entry = self._judge_of_answer[first].repeat(size[first])
        self._is_right = _ranges(-sense[first], size[first]) == 0
        self._wrong_senses = np.maximum(size[first] - 1, 1).repeat(size[first])

    @property
    def answers_each(self) -> float:
        """The mean, over the instances that teach."""
        counts = self.answers[self._starts][self._teaches[self._starts]]
        return float(counts.mean()) if len(counts) else 1

    def fit(self, strength: float) -> Floats:
        """Each cell's log probability, but for a constant."""
        truth: Floats = self.votes * self._teaches
        for _ in range(_ROUNDS):
            counts, totals, frequencies = self._counts(truth, strength)
            scores = self._said.T @ np.log(counts / totals) + np.log(frequencies)
            before, truth = truth, self.softmax(scores) * self._teaches
            if np.abs(truth - before).max(initial=0) < _TOLERANCE:
                break
        # An instance is at last taken out of the counts. Among few, it would vouch for its own answers.
        counts, totals, frequencies = self._counts(truth, strength)
        own = truth[self._cells]
        confusion = (counts[self._entries] - own) / (totals[self._entries] - own)
        return np.asarray(np.bincount(self._cells, np.log(confusion), len(truth)) + np.log(frequencies - truth))

    def _counts(self, truth: Floats, strength: float) -> tuple[Floats, Floats, Floats]:
        """With their priors: each entry's count, its row's total, and by cell its sense's count of instances."""
        right, given = self.right(truth), self._teaching_answers
        overall = (right.sum() + _ACCURACY_PRIOR * _USUAL_ACCURACY) / (given.sum() + _ACCURACY_PRIOR)
        accuracy = ((right + _ACCURACY_PRIOR * overall) / (given + _ACCURACY_PRIOR))[self._judge_of_entry]
        prior = np.where(self._is_right, accuracy, (1 - accuracy) / self._wrong_senses)
        counts = self._said @ truth
        totals = np.bincount(self._rows, counts)[self._rows]
        frequencies = np.bincount(self._senses, truth)[self._senses]
        spread = _FREQUENCY_PRIOR / self._sizes.repeat(self._sizes)
        return counts + strength * prior, totals + strength, frequencies + spread

    def right(self, truth: Floats) -> Floats:
        """By judge, the expected number of right answers."""
        return np.bincount(self._judge_of_answer, truth[self._cell_of_answer], self._judges).astype(float)

    def softmax(self, scores: Floats) -> Floats:
        """Over each instance's cells."""
        odds = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._sizes))
        return np.asarray(odds / np.add.reduceat(odds, self._starts).repeat(self._sizes) * (self.answers > 0))

    def by_word(self, cells: Floats) -> list[Floats]:
        ends = np.cumsum([length * size for length, size in self._shapes], dtype=int)
        return [own.reshape(shape) for own, shape in zip(np.split(cells, ends), self._shapes, strict=False)]


def _starts(sizes: Ints) -> Ints:
    """Where each of these runs begins, if they are laid end to end."""
    return np.asarray(sizes.cumsum() - sizes)


def _ranges(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each, joined."""
    return np.asarray((starts - _starts(sizes)).repeat(sizes) + np.arange(sizes.sum()))
