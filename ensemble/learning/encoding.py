"""A word's contexts and glosses as contextual vectors."""

from collections.abc import Sequence

import numpy as np

from corpora.text.context import Context
from ensemble.encoders.vectors import VectorCache, VectorSource
from ensemble.encoders.windows import Window, gloss_windows, window_of
from ensemble.features.space import Glosses, Vectors
from ensemble.learning.config import Config
from ensemble.learning.word import Word


def context_vectors(contexts: Sequence[Context], config: Config, cache: VectorCache) -> Vectors:
    return _vectors(list(map(window_of, contexts)), config, cache) if config.encoders else ()


def glosses_of(word: Word, config: Config, cache: VectorCache) -> Glosses | None:
    """With senses as columns of `word.senses`."""
    if not config.encoders or not (found := _gloss_windows(word)):
        return None
    senses, windows = zip(*found, strict=True)
    return Glosses(_vectors(windows, config, cache), np.array(senses), tuple(window.text for window in windows))


def _gloss_windows(word: Word) -> list[tuple[int, Window]]:
    return [
        (column, window)
        for column, sense in enumerate(word.senses)
        if sense in word.glosses
        for window in gloss_windows(word.lemma, *word.glosses[sense])
    ]


def _vectors(windows: Sequence[Window], config: Config, cache: VectorCache) -> Vectors:
    return tuple(VectorSource(name, cache).vectors(windows) for name in config.encoders) if windows else ()
