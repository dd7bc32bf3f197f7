"""A finished run's answers for new contexts."""

from collections.abc import Sequence

import numpy as np

from corpora.text.context import Context
from ensemble.combiners.panel import Panel
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.answering import answer_panel, lessons_for
from ensemble.learning.config import Config, describe_systems
from ensemble.learning.dataset import Dataset, WordTargets
from ensemble.learning.mapping.parts import GlossMapping
from ensemble.learning.members.panel import Members
from ensemble.learning.members.per_word import restore_models
from ensemble.learning.output import FINAL, Answers, Scope, WordOutput
from ensemble.learning.pipeline import cross_validate
from ensemble.learning.reading import Cache, MemoryCache, read_words
from ensemble.learning.unseen import ordinary_senses
from ensemble.learning.weighing import Recipe, Shared
from ensemble.learning.word import Word

_BYTES_A_WORD = 50_000
_BYTES_A_LABEL = {False: 11_000, True: 80_000}
"""Roughly what a predictor holds, by whether its members read sparse features."""


class Predictor:
    """The very models that answered one word's test instances in a run.

    `word` must have the gold that the run read. Only the constructor uses the cache. `predict` is safe to call from
    several threads.
    """

    def __init__(
        self,
        word: Word,
        config: Config,
        shared: Shared,
        cache: Cache,
        kept: WordOutput | None = None,
        mapping: GlossMapping | None = None,
    ) -> None:
        """`kept` is the run's output for the word. Without it the models are fitted again."""
        self._config, self._recipe = config, Recipe.of(config)
        self.word = _labelled_part(word)
        dataset = Dataset.of([self.word], config, cache, mapping)
        labelled = dataset.words[word.name]
        self.senses = labelled.senses
        self.memory = _BYTES_A_WORD + len(labelled.gold) * _BYTES_A_LABEL[config.reads_features]
        self._frequencies = labelled.frequencies
        self._ordinary = ordinary_senses(word.entry, self.senses)
        if kept:
            restore_models(labelled, config, kept.models_of(NO_FOLD))
        self._members = Members(config).fit(dataset)
        held_out = None
        if self._recipe.reads_held_out:
            output = kept or cross_validate(dataset, config, inner=False)[0]
            held_out = Scope(output, FINAL).held_out(config.combined)
        self._lessons = lessons_for(word.entry, FINAL, shared, self._recipe, held_out)

    def predict(self, contexts: Sequence[Context], encoded: Cache | None = None) -> dict[str, Answers]:
        """The answers of each system in `describe_systems`, with the word's senses as columns.

        `encoded` may have the contexts' vectors already.
        """
        cache = MemoryCache() if encoded is None else encoded
        [reading] = read_words([(self.word.entry, contexts)], self._config, cache, with_glosses=False)
        name = self.word.name
        targets = {name: WordTargets(reading, np.arange(len(contexts)))}
        scores = self._members.scores(targets, {name: self.senses})[name]
        panel = Panel(self._config.panel, scores, self._frequencies, self._ordinary)
        answers = answer_panel(panel, lambda: self._lessons, self._recipe)
        return {system.name: answers[system.name] for system in describe_systems(self._config)}


def _labelled_part(word: Word) -> Word:
    """Other instances change no model, and may be many."""
    kept = [index for index, gold in enumerate(word.gold) if gold]
    return Word(
        word.entry,
        tuple(word.ids[index] for index in kept),
        tuple(word.contexts[index] for index in kept),
        tuple(word.gold[index] for index in kept),
        tuple(word.folds[index] for index in kept),
    )
