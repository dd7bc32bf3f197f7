"""A run's three stages. The first and last take any batch of words, so batches can be shared among processes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from corpora.text.arrays import Bools, Floats, nested
from ensemble.classifiers.base import Learnt
from ensemble.evaluation.folds import FOLDS, NO_FOLD, shuffled_place
from ensemble.learning.answering import answer_word
from ensemble.learning.config import Config, describe_systems
from ensemble.learning.dataset import Dataset
from ensemble.learning.mapping.parts import GlossMapping
from ensemble.learning.members.panel import Members
from ensemble.learning.members.per_word import models_for
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.reading import Cache, MemoryCache
from ensemble.learning.unseen import ordinary_senses
from ensemble.learning.weighing import Recipe, Shared, sampling_step, share_weights, weigh_word
from ensemble.learning.word import Word

ALL_FOLDS = (*range(FOLDS), NO_FOLD)


def train_words(
    words: Sequence[Word], config: Config, cache: Cache, mapping: GlossMapping | None = None, corpus_size: int = 0
) -> list[WordOutput]:
    """Stage one: every member's answers, and the combiners' weights for each word alone.

    `corpus_size` is the number of the corpus's training instances. If that is large, a sample of its words teaches
    the combiners, and a word keeps only the models that answer new text. That saves most of the time and the room.
    """
    recipe = Recipe.of(config)
    dataset = Dataset.of(words, config, cache, mapping)
    step = 1 if recipe.learns_for_each_word else sampling_step(corpus_size)
    kept = ALL_FOLDS if step == 1 else (NO_FOLD,)
    teaching = [name for name in dataset.words if shuffled_place(name, config.seed) % step == 0]
    others = sorted(dataset.words.keys() - set(teaching))
    outputs = cross_validate(dataset.only(teaching), config, inner=recipe.learns, keep=kept)
    outputs = [weigh_word(output, recipe) for output in outputs]
    outputs += cross_validate(dataset.only(others), config, inner=False, keep=kept)
    by_name = {output.name: output for output in outputs}
    return [by_name[word.name] for word in words]


def fit_shared(outputs: Iterable[WordOutput], config: Config) -> Shared:
    """Stage two: the weights that words share. Keeps only each word's tallies."""
    return share_weights(outputs, Recipe.of(config))


def combine_word(output: WordOutput, shared: Shared, config: Config) -> dict[str, Answers]:
    """Stage three: the answers of each system in `describe_systems`."""
    answers = answer_word(output, shared, Recipe.of(config))
    return {system.name: answers[system.name] for system in describe_systems(config)}


def run_in_memory(
    words: Sequence[Word], config: Config, cache: Cache | None = None, mapping: GlossMapping | None = None
) -> dict[str, dict[str, Answers]]:
    """All three stages in this process. The answers are by word and system, with `Word.senses` as their columns."""
    cache = MemoryCache() if cache is None else cache
    outputs = [output for word in words for output in train_words([word], config, cache, mapping)]
    shared = fit_shared(outputs, config)
    return {output.name: combine_word(output, shared, config) for output in outputs}


def cross_validate(
    dataset: Dataset, config: Config, inner: bool, training: Dataset | None = None, keep: Collection[int] = ()
) -> list[WordOutput]:
    """The members' answers: each fold's from the other four, and the rest from all five.

    `inner` adds the answers that combiners learn from. `training` is a part of the dataset to train on instead.
    `keep` adds the models that answered these folds, which explain their answers and tag new text.
    """
    validation = _Validation(dataset, training or dataset, config)
    scores = validation.outer_scores(keep)
    inner_scores = validation.inner_scores(scores) if inner else {}
    outputs = []
    for name, word in dataset.words.items():
        order = word.targets.rows
        row_of = np.argsort(order)
        output = WordOutput(
            name,
            word.entry.pos,
            word.senses,
            config.panel,
            order,
            word.folds[row_of],
            word.gold[row_of],
            scores[name][:, row_of],
            offered=np.arange(len(word.senses)) < len(word.entry.inventory),
            ordinary=ordinary_senses(word.entry, word.senses),
            inner_scores=inner_scores.get(name),
            models=validation.models[name],
            kept_folds=tuple(keep),
        )
        outputs.append(output)
    return outputs


class _Validation:
    """Asks the members about each part of a dataset, having fitted them without it."""

    def __init__(self, dataset: Dataset, training: Dataset, config: Config) -> None:
        self._words = dataset.words
        self._training = training
        self._config = config
        self._members = Members(config)
        self.models: dict[str, Learnt] = {name: {} for name in dataset.words}
        self._folds = {name: set(word.folds.tolist()) for name, word in dataset.words.items()}

    def outer_scores(self, keep: Collection[int]) -> dict[str, Floats]:
        """By word, (K, n, S)."""
        size = len(self._members.members)
        scores: dict[str, Floats] = {
            name: np.full((size, *word.gold.shape), -np.inf, np.float32) for name, word in self._words.items()
        }
        for fold in ALL_FOLDS:
            asked = {name: word.folds == fold for name, word in self._words.items() if fold in self._folds[name]}
            # New text may bring any word, though the corpus has no instance of it outside training.
            wanted = self._words if fold == NO_FOLD and fold in keep else asked
            labelled = self._training.training(wanted, without=[fold])
            for name, answers in self._answer(asked, labelled).items():
                scores[name][:, asked[name]] = answers
            if fold in keep:
                for name, word in labelled.words.items():
                    self.models[name] |= nested(str(fold), models_for(word, self._config).learnt())
        return scores

    def inner_scores(self, outer: Mapping[str, Floats]) -> dict[str, Floats]:
        """The 3-1-1 protocol. Models trained without folds a and b serve twice: on a for b's weights, and the reverse.

        Where a word has nothing in fold a, its ordinary answers already come from models that never saw a, unless the
        mapping learnt from other words' instances there.
        """
        taught = set(self._training.mapping.by_fold)
        in_training = {name: word.folds != NO_FOLD for name, word in self._words.items()}
        scores = {name: outer[name][None, :, rows].repeat(FOLDS, axis=0) for name, rows in in_training.items()}
        for first, second in combinations(range(FOLDS), 2):
            asked = {
                name: (word.folds == first) | (word.folds == second)
                for name, word in self._words.items()
                if {first, second} & self._folds[name] and {first, second} <= self._folds[name] | taught
            }
            labelled = self._training.training(asked, without=[first, second])
            for name, answers in self._answer(asked, labelled).items():
                folds = self._words[name].folds
                for own, other in ((first, second), (second, first)):
                    scores[name][own][:, folds[in_training[name]] == other] = answers[:, folds[asked[name]] == other]
        return scores

    def _answer(self, asked: Mapping[str, Bools], labelled: Dataset) -> dict[str, Floats]:
        targets = {name: self._words[name].targets.take(rows) for name, rows in asked.items()}
        senses = {name: self._words[name].senses for name in asked}
        return self._members.fit(labelled).scores(targets, senses)
