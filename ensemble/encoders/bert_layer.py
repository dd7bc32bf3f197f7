"""One layer of a BERT, as an ONNX graph."""

import numpy as np

from corpora.text.arrays import Floats
from ensemble.encoders import eight_bit
from ensemble.encoders.families import Architecture
from ensemble.encoders.graphs import Graph
from ensemble.encoders.weights import Weights

STATES, POSITION_BIAS = "states", "position bias"
"""The graph's inputs: (texts, pieces, d), and for some families (1, heads, pieces, pieces)."""


class LayerGraph:
    def __init__(
        self, weights: Weights, architecture: Architecture, number: int, ranges: list[Floats] | None = None
    ) -> None:
        """Products are of 32-bit floats, or of 8 bits given the usual `ranges` of the `smoothed_inputs`."""
        family = architecture.family
        self._weights, self._architecture, self._ranges = weights, architecture, ranges
        self._prefix = family.layer.format(number)
        self.graph = graph = Graph(STATES, POSITION_BIAS) if family.has_relative_bias else Graph(STATES)
        self.smoothed_inputs: list[str] = []

        self._width = len(self._read(f"{family.output_norm}.bias"))
        rows = graph.add("Reshape", STATES, [-1, self._width])
        change = self._product(self._attention(rows), self._read(f"{family.attention_output}.weight"))
        rows = self._add_and_norm(rows, change, family.attention_output, family.attention_norm)

        expanded = self._product(rows, self._read(f"{family.expansion}.weight"))
        expanded = graph.add("com.microsoft.BiasGelu", expanded, self._read(f"{family.expansion}.bias"))
        change = self._activated_product(expanded, self._read(f"{family.contraction}.weight"))
        rows = self._add_and_norm(rows, change, family.contraction, family.output_norm)
        self.output = graph.add("Reshape", rows, graph.add("Shape", STATES))

    def _attention(self, rows: str) -> str:
        graph, family, heads = self.graph, self._architecture.family, self._architecture.heads
        size = self._width // heads
        # Queries, keys and values come from one product.
        weight = np.concatenate([self._read(f"{name}.weight") for name in family.projections])
        bias = np.concatenate([self._read(f"{name}.bias") for name in family.projections])
        projected = graph.add("Add", self._product(rows, weight), bias)
        shape = graph.add("Concat", graph.add("Shape", STATES, end=2), [3, heads, size], axis=0)
        projected = graph.add("Transpose", graph.add("Reshape", projected, shape), perm=[2, 0, 3, 1, 4])
        queries, keys, values = (graph.add("Gather", projected, part) for part in range(3))

        scores = graph.add("com.microsoft.FusedMatMul", queries, keys, transB=1, alpha=size**-0.5)
        if family.has_relative_bias:
            scores = graph.add("Add", scores, POSITION_BIAS)
        mixed = graph.add("MatMul", graph.add("Softmax", scores), values)
        return graph.add("Reshape", graph.add("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, self._width])

    def _add_and_norm(self, rows: str, change: str, linear: str, norm: str) -> str:
        """`change` is the product of the layer `linear`, still without its bias."""
        total = self.graph.add("Add", rows, self.graph.add("Add", change, self._read(f"{linear}.bias")))
        scale, shift = self._read(f"{norm}.weight"), self._read(f"{norm}.bias")
        return self.graph.add("LayerNormalization", total, scale, shift, epsilon=self._architecture.epsilon)

    def _product(self, rows: str, weight: Floats) -> str:
        self.smoothed_inputs.append(rows)
        if self._ranges is None:
            return self.graph.add("Gemm", rows, weight, transB=1)
        return eight_bit.smoothed_product(self.graph, rows, weight, self._ranges[len(self.smoothed_inputs) - 1])

    def _activated_product(self, rows: str, weight: Floats) -> str:
        if self._ranges is None:
            return self.graph.add("Gemm", rows, weight, transB=1)
        return eight_bit.activated_product(self.graph, rows, weight)

    def _read(self, name: str) -> Floats:
        return self._weights[self._prefix + name].read()
