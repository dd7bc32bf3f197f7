"""The adapter that makes a member of a `Classifier`, which knows only the matrices of one word."""

from dataclasses import replace
from typing import Self

import numpy as np

from corpora.text.arrays import Ints
from ensemble.classifiers import CLASSIFIERS
from ensemble.classifiers.base import Learnt
from ensemble.combiners.panel import choose, one_hot
from ensemble.features.catalogue import FULL_SET
from ensemble.learning.config import Config
from ensemble.learning.dataset import Dataset, LabelledWord, Targets
from ensemble.learning.members.base import Distribution, Member
from ensemble.learning.members.word_models import SHOWN, WordModels


class PerWord(Member):
    """One model of a classifier for each word."""

    def __init__(self, name: str, config: Config) -> None:
        self._name = name
        self._config = config

    def fit(self, labelled: Dataset) -> Self:
        self._models = {name: models_for(word, self._config) for name, word in labelled.words.items() if word.senses}
        for models in self._models.values():
            models.voters(self._name)
        return self

    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        return {
            name: Distribution(models.labelled.senses, models.scores(self._name, word))
            for name, word in targets.items()
            if (models := self._models.get(name))
        }


def models_for(labelled: LabelledWord, config: Config) -> WordModels:
    """The word's classifiers, under the run's treatment of collocational senses. All its members share them."""
    return labelled.targets.once(WordModels, lambda: _choose_models(labelled, config))


def restore_models(labelled: LabelledWord, config: Config, kept: Learnt) -> None:
    """Have the members that are fitted on these labels take up the models that a run kept for them."""
    labelled.targets.once(WordModels, lambda: WordModels(labelled, config, kept.get(SHOWN), kept))


def _choose_models(labelled: LabelledWord, config: Config) -> WordModels:
    if config.collocations != "restrict":
        literal = _without_collocations(labelled)
        if 0 < len(literal) < len(labelled.gold) and _better_without(labelled, config):
            return WordModels(labelled, config, literal)
    return WordModels(labelled, config)


def _without_collocations(labelled: LabelledWord) -> Ints:
    """The instances that have no collocational sense."""
    collocational = np.zeros(len(labelled.senses), bool)
    for collocation in labelled.targets.reading.collocations(labelled.senses):
        collocational |= collocation.senses
    return np.flatnonzero(~labelled.gold[:, collocational].any(axis=1))


def _better_without(labelled: LabelledWord, config: Config) -> bool:
    """Whether the classifiers do at least as well with no collocational sense in training, by cross-validation.

    Each is tried once on all features, as trying every subset and bag would take thirty times as long.
    """
    trial = replace(config, subsets=(FULL_SET,), bagging=False)
    classifiers = [name for name in config.members if name in CLASSIFIERS]
    literal = _without_collocations(labelled)
    lead = 0.0
    for fold in np.unique(labelled.folds):
        in_fold = labelled.folds == fold
        held_out = labelled.targets.take(in_fold)
        for sign, rows in ((1, literal[~in_fold[literal]]), (-1, np.flatnonzero(~in_fold))):
            models = WordModels(labelled, trial, rows)
            scores = np.array([models.scores(name, held_out) for name in classifiers])
            answers = choose(np.exp(scores), models.frequencies)
            lead += sign * (one_hot(answers, len(labelled.senses)) * labelled.gold[in_fold]).sum()
    return lead >= 0
