"""What training costs, in seconds of one core of the machine that docs/performance.md describes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ensemble.classifiers import CLASSIFIERS
from ensemble.encoders import LARGE_ENGLISH, MULTILINGUAL, SMALL_ENGLISH, SMALL_MULTILINGUAL
from ensemble.learning.config import Config

_START = 3.0
"""For a worker to load the libraries, and for the stages that are not shared out."""
_A_WORD = 0.004

# For each instance:
_ANALYSING = 0.00055
_A_SPARSE_MEMBER = 0.00017
_THE_VECTOR_MEMBERS = 0.0012
_LEARNING_A_MAPPING = 0.0013
_COMBINING = 0.00015
_COPYING = 0.00012

_A_FURTHER_SUBSET = 0.4
"""Of the cost of the first."""
_BAGGING = 2
"""How many times as long the sparse members take with it."""
_LARGE_WORD = 4000
"""In a word with so many instances, each costs the sparse members twice as much as in a small one."""

_ENCODING = {
    SMALL_ENGLISH: (1, 0.006),
    SMALL_MULTILINGUAL: (8, 0.019),
    MULTILINGUAL: (20, 0.06),
    LARGE_ENGLISH: (30, 0.167),
}
"""To load the model, and for each text. One that is not listed is taken to be of the base size."""


@dataclass(frozen=True)
class Work:
    """What a run has to do, once all that earlier runs have left is taken off."""

    instances: int
    """All of the corpus's."""
    words: Sequence[int]
    """The size of each word that is to be fitted. The others' answers are copied."""
    to_analyse: int
    to_encode: int
    """Texts, for each encoder."""
    learns_mapping: bool


def seconds_for(work: Work, config: Config, workers: int) -> float:
    """How long so many workers take. A word is never divided between them."""
    fits = [_fitting(size, config) for size in work.words]
    analysing = work.to_analyse * _ANALYSING * config.reads_features
    mapping = work.instances * _LEARNING_A_MAPPING * work.learns_mapping
    seconds = _START + max(sum(fits) / workers, max(fits, default=0))
    seconds += (analysing + mapping + work.instances * _COPYING) / workers
    for encoder in config.encoders if work.to_encode else ():
        loading, a_text = _ENCODING.get(encoder, _ENCODING[MULTILINGUAL])
        seconds += loading + work.to_encode * a_text / workers
    return seconds


def _fitting(size: int, config: Config) -> float:
    members = sum(CLASSIFIERS[name].reads_features for name in config.members if name in CLASSIFIERS)
    subsets = 1 + _A_FURTHER_SUBSET * (len(config.subsets) - 1)
    sparse = members * subsets * _A_SPARSE_MEMBER * (1 + size / _LARGE_WORD)
    if config.bagging:
        sparse *= _BAGGING
    dense = _THE_VECTOR_MEMBERS if config.encoders else 0
    return _A_WORD + size * (sparse + dense + _COMBINING)
