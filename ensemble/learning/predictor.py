"""A finished run's answers for new contexts of one word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpora.text.context import Context
from ensemble.combiners import COMBINERS
from ensemble.combiners.panel import Panel, choose, normalised
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.combination import Shared, combine_panel, lessons_for
from ensemble.learning.config import BASELINE, CONSENSUS, Config, describe_systems
from ensemble.learning.fitting import allowed_senses, fit_members
from ensemble.learning.lesk import backed_off, lesk
from ensemble.learning.members import Asked
from ensemble.learning.output import FINAL, Answers
from ensemble.learning.pipeline import cross_validate, recipe_of
from ensemble.learning.preparation import Cache, MemoryCache, PreparedWord, prepare
from ensemble.learning.unseen import listed_senses, with_room_for_unseen
from ensemble.learning.word import Word


class Predictor:
    """Training is deterministic, so these are the very models that answered the run's test instances.

    `word` must have the gold that the run read. Only the constructor uses the cache. `predict` is safe to call from
    several threads.
    """

    def __init__(self, word: Word, config: Config, shared: Shared, cache: Cache) -> None:
        self._config, self._recipe = config, recipe_of(config)
        self._prepared = prepare(_labelled_part(word), config, cache)
        self._training = np.flatnonzero(self._prepared.folds != NO_FOLD)
        self.senses, self.size = word.senses, len(self._training)
        self._listed = listed_senses(word)
        self._frequencies = normalised(self._prepared.gold[self._training].astype(float)).sum(axis=0)
        self._members = fit_members(self._prepared, config, self._training)
        for name in config.members:
            self._members.voters(name)
        held_out = None
        if any(COMBINERS[name].reads_held_out for name in config.combiners):
            held_out = cross_validate(self._prepared, config, inner=False).held_out(FINAL, config.combined)
        self._lessons = lessons_for(word, FINAL, shared, self._recipe, held_out)

    def predict(self, contexts: Sequence[Context]) -> dict[str, Answers]:
        """The answers of each system in `describe_systems`, with the word's senses as columns."""
        config, frequencies = self._config, self._frequencies
        scores = np.empty((len(config.members), 0, len(frequencies)), np.float32)
        guesses = None
        if contexts:
            known, new = self._prepared, self._prepare(contexts)
            allowed = allowed_senses(known, config, self._training, new)
            scores = self._members.answer(config.members, Asked(new.features.in_columns_of(known.features), allowed))
            guesses = lesk(known.word, new.analysis, config)
        panel = Panel(config.members, scores, frequencies)
        combined = Panel(config.combined, scores[[config.members.index(name) for name in config.combined]], frequencies)
        baseline = np.tile(normalised(frequencies), (len(contexts), 1))
        answers = {BASELINE: Answers(baseline, choose(baseline, frequencies))}
        answers |= zip(config.members, map(Answers, panel.probabilities, panel.best), strict=True)
        answers |= combine_panel(combined, self._lessons, config.combiners)
        hedged = with_room_for_unseen(answers[config.consensus], frequencies, self._listed)
        answers[CONSENSUS] = backed_off(hedged, guesses)
        return {system.name: answers[system.name] for system in describe_systems(config)}

    def _prepare(self, contexts: Sequence[Context]) -> PreparedWord:
        known, size = self._prepared, len(contexts)
        ids = tuple(f"{number:012}" for number in range(size))
        word = replace(
            known.word, ids=ids, contexts=tuple(contexts), gold=((),) * size, inventory=known.word.senses, glosses={}
        )
        return prepare(word, self._config, MemoryCache())


def _labelled_part(word: Word) -> Word:
    """Other instances change no model, and may be many."""
    kept = [index for index, gold in enumerate(word.gold) if gold]
    return replace(
        word,
        ids=tuple(word.ids[index] for index in kept),
        contexts=tuple(word.contexts[index] for index in kept),
        gold=tuple(word.gold[index] for index in kept),
    )
