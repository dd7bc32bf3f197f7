"""Run a BERT-family encoder from its safetensors, with ONNX Runtime."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpora.text.arrays import Floats, Ints
from ensemble.encoders.backend import layers_read, states_by_length
from ensemble.encoders.bert_layer import POSITION_BIAS, STATES, LayerGraph
from ensemble.encoders.families import Architecture
from ensemble.encoders.weights import Weights

PIECES_A_BATCH = 256
_RUN_ONCE = {"session.disable_prepacking": "1"}


class BertBackend:
    """Each layer is a graph of its own, so loading never holds more than one layer's floats."""

    def __init__(self, weights: Weights, architecture: Architecture, sample: list[int] | None) -> None:
        """8-bit products learn the usual size of the states from the text `sample`. Without one, they are of floats."""
        self._embeddings = _Embeddings(weights, architecture)
        self._layers_read = layers_read(architecture.depth)
        self._layers = []
        given = self._embeddings.inputs([sample]) if sample else None
        for number in range(self._layers_read[-1]):
            layer = LayerGraph(weights, architecture, number)
            if given:
                trial = layer.graph.start(layer.output, *layer.smoothed_inputs, settings=_RUN_ONCE)
                given[STATES], *seen = trial.run(None, given)
                layer = LayerGraph(weights, architecture, number, [np.abs(rows).max(axis=0) for rows in seen])
            self._layers.append(layer.graph.start(layer.output))

    def states(self, texts: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
        return states_by_length(texts, self._run, PIECES_A_BATCH)

    def _run(self, texts: list[list[int]]) -> Floats:
        given, read = self._embeddings.inputs(texts), []
        for number, layer in enumerate(self._layers, start=1):
            (given[STATES],) = layer.run(None, given)
            if number in self._layers_read:
                read.append(given[STATES])
        return np.stack(read, axis=1)


class _Embeddings:
    """What the first layer is given. The table of pieces stays on disk."""

    def __init__(self, weights: Weights, architecture: Architecture) -> None:
        family = architecture.family
        self._pieces = weights["embeddings.word_embeddings.weight"]
        self._positions = weights["embeddings.position_embeddings.weight"].read()[architecture.first_position :]
        if family.has_token_types:
            self._positions += weights["embeddings.token_type_embeddings.weight"].read()[0]
        self._scale = weights["embeddings.LayerNorm.weight"].read()
        self._shift = weights["embeddings.LayerNorm.bias"].read()
        self._epsilon = architecture.epsilon
        self._biases = weights["encoder.relative_attention_bias.weight"].read() if family.has_relative_bias else None

    def inputs(self, texts: list[list[int]]) -> dict[str, Floats]:
        """For texts of one length."""
        length = len(texts[0])
        states = self._pieces.rows([piece for text in texts for piece in text]).reshape(len(texts), length, -1)
        states = states + self._positions[:length]
        states -= states.mean(axis=2, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=2, keepdims=True) + self._epsilon)
        given: dict[str, Floats] = {STATES: states * self._scale + self._shift}
        if self._biases is not None:
            given[POSITION_BIAS] = self._biases[_distance_buckets(length)].transpose(2, 0, 1)[None].copy()
        return given


def _distance_buckets(length: int) -> Ints:
    """MPNet's class for each pair of positions: 16 in each direction, exact below 8 and then logarithmic up to 128."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    distance = np.abs(ahead)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int)
    return np.asarray(16 * (ahead > 0) + np.where(distance < 8, distance, np.minimum(far, 15)))
