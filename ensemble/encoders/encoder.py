"""A loaded encoder: from windows of text to vectors."""

import threading
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache, cached

from corpora.text.arrays import Floats
from ensemble.encoders import MOST_ENCODERS, SMALL_MULTILINGUAL, EncoderError, has_neural_extra
from ensemble.encoders.backend import Backend
from ensemble.encoders.bert_backend import BertBackend
from ensemble.encoders.families import architecture_of
from ensemble.encoders.models import ONNX, TOKENISER, ModelFiles
from ensemble.encoders.onnx_backend import OnnxBackend
from ensemble.encoders.pieces import Splitter
from ensemble.encoders.weights import Weights
from ensemble.encoders.windows import Window

MOST_PIECES = 128
SAMPLE = Window(
    "“Nobody knew,” said Mrs Okafor in 1987, “why the old ",
    "bank",
    " had closed.” Its 240 clerks (most of them young) didn't find work again; some left for Spain, and others simply "
    "waited. ¿Qué podían hacer? El río seguía creciendo, y la ciudad no tenía dinero para levantar otro puente.",
)
"""The text from which 8-bit products learn the usual size of a model's states."""


class Encoder:
    """Safe to call from several threads."""

    def __init__(self, files: ModelFiles) -> None:
        # RoBERTa's first two positions are not for text.
        limit = min(MOST_PIECES, files.config.get("max_position_embeddings", 512) - 2)
        self._splitter = Splitter(files.folder / TOKENISER, limit)
        self._backend = _backend(files, self._splitter.split(SAMPLE).ids)

    def encode(self, windows: Sequence[Window]) -> list[Floats]:
        """For each window, as `pool` gives them. Windows with the same text go through the model once."""
        targets = defaultdict(list)
        for index, pieces in enumerate(map(self._splitter.split, windows)):
            targets[tuple(pieces.ids)].append((index, pieces.target))
        texts = list(targets)
        vectors = {}
        for place, states in self._backend.states(list(map(list, texts))):
            for index, target in targets[texts[place]]:
                vectors[index] = pool(states, target)
        return [vectors[index] for index in range(len(windows))]


def pool(states: Floats, target: slice) -> Floats:
    """(2, d) from (layers, pieces, d): the mean of the target's pieces, and of all the pieces.

    Each layer's mean is made a unit vector before the layers are averaged, so that none outweighs the others.
    """
    means = np.stack([states[:, target].mean(axis=1), states.mean(axis=1)])
    return np.asarray((means / np.linalg.norm(means, axis=2, keepdims=True)).mean(axis=1), np.float16)


@cached(LRUCache(MOST_ENCODERS), key=lambda files: files.identity, condition=threading.Condition())
def load(files: ModelFiles) -> Encoder:
    """Loaded once for the process, even when several threads ask at once."""
    try:
        encoder = Encoder(files)
        encoder.encode([Window("a ", "word", "")])
    except (EncoderError, MemoryError):
        raise
    except Exception as error:  # the tokeniser and ONNX Runtime raise plain exceptions
        raise EncoderError(f"The encoder “{files.name}” can't be used: {str(error).splitlines()[0]}") from error
    return encoder


def _backend(files: ModelFiles, sample: list[int]) -> Backend:
    if files.weights in ONNX:
        return OnnxBackend(files)
    architecture = architecture_of(files.config)
    if architecture and not _is_for_gpu(files):
        return BertBackend(Weights(files.weight_files), architecture, sample)
    from ensemble.encoders.torch_backend import TorchBackend

    return TorchBackend(files)


def _is_for_gpu(files: ModelFiles) -> bool:
    """A default of `standard` is not: it is quick on a CPU, and even to ask about a GPU means loading PyTorch."""
    if files.name == SMALL_MULTILINGUAL or not has_neural_extra():
        return False
    from ensemble.encoders.torch_backend import has_gpu

    return has_gpu()
