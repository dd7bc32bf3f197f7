"""Run an encoder that was published as an ONNX file."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import onnx

from corpora.text.arrays import Floats
from ensemble.encoders.backend import layers_read
from ensemble.encoders.graphs import start_session
from ensemble.encoders.models import ModelFiles

# How PyTorch's exporter names the result of a layer of the BERT family, with layer normalisation fused or not.
_LAYER_END = re.compile(r"layer\.(\d+)/output(?:/LayerNorm|_layer_norm)/(?:Add_1|LayerNormalization)_output_0$")


class OnnxBackend:
    """Takes one text at a time, on one thread.

    An 8-bit model scales its activations by the largest in the batch, so a batch would make a text's vector depend on
    its neighbours. Alone, a text also needs no padding.
    """

    def __init__(self, files: ModelFiles) -> None:
        model = onnx.load(files.folder / files.weights, load_external_data=False)
        self._outputs = _expose_layers(model.graph)
        # Without VNNI instructions, the products of full 8-bit weights would saturate, silently. This makes them take
        # a slower way. Weights of 7 bits, such as the English MiniLM's, keep the fast one.
        self._session = start_session(model, {"session.x64quantprecision": "1"})
        self._inputs = [each.name for each in self._session.get_inputs()]

    def states(self, texts: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
        for index, text in enumerate(texts):
            ids = np.array([text], np.int64)
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            yield index, np.concatenate(self._session.run(self._outputs, {name: given[name] for name in self._inputs}))


def _expose_layers(graph: onnx.GraphProto) -> list[str]:
    """Make the layers to read the graph's outputs, and name them. A graph of unknown layout gives only its last."""
    ends = {
        int(found[1]) + 1: name for node in graph.node for name in node.output if (found := _LAYER_END.search(name))
    }
    last = graph.output[0].name
    if last == "last_hidden_state" or not ends:
        ends[len(ends) + 1] = last
    names = [ends[layer] for layer in layers_read(len(ends))]
    del graph.output[:]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return names
