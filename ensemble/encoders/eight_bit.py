"""Products of 8-bit states and weights, which are right on every processor.

ONNX Runtime's own dynamic quantisation has one scale for a whole batch. That makes a text's vector depend on its
neighbours, and lets the few huge dimensions of RoBERTa's states drown the rest. Here each piece has its own scale, and
part of each dimension's range is moved into the weights, as in SmoothQuant (Xiao et al., 2023).
"""

import numpy as np
from numpy.typing import NDArray

from corpora.text.arrays import Floats
from ensemble.encoders.graphs import Graph

_LARGEST = 127
_LARGEST_PAIR = 128
"""Without VNNI instructions, x86 adds the products for inputs 2k and 2k + 1 in 16 bits, and silently saturates.

A state is at most 255, so a sum fits if its two weights together are at most this: 255 * 128 < 2 ** 15.
"""
_TINY = np.float32(1e-12)


def smoothed_product(graph: Graph, rows: str, weight: Floats, usual_range: Floats) -> str:
    """Add `rows @ weight.T` to the graph. `usual_range` is the largest size of each column of `rows` in a sample."""
    # A dimension that the sample happened to leave quiet must not be blown up.
    smoothing = np.sqrt(np.maximum(usual_range, max(np.median(usual_range), _TINY)))
    return _product(graph, graph.add("Mul", rows, 1 / smoothing), weight * smoothing, zero=128)


def activated_product(graph: Graph, rows: str, weight: Floats) -> str:
    """Add `rows @ weight.T` to the graph, for rows that come from a GELU.

    They are hardly ever far below zero, so most of the 256 values go to the positive side. Their huge numbers belong
    to a few pieces, not to a few dimensions, so smoothing would only coarsen the weights.
    """
    return _product(graph, rows, weight, zero=32)


def _product(graph: Graph, rows: str, weight: Floats, zero: int) -> str:
    """`zero` is the byte that stands for 0 in `rows`."""
    above = graph.add("Div", graph.add("ReduceMax", rows, [1], keepdims=0), np.float32(255 - zero))
    below = graph.add("Div", graph.add("ReduceMin", rows, [1], keepdims=0), np.float32(-zero))
    steps = graph.add("Max", above, below, _TINY)
    zeros = graph.add("Expand", np.uint8(zero), graph.add("Shape", steps))
    whole_rows = graph.add("QuantizeLinear", rows, steps, zeros, axis=0)
    whole_weight, weight_steps = _quantise(weight)
    result = graph.add(
        "com.microsoft.MatMulIntegerToFloat", whole_rows, whole_weight.T, np.float32(1), weight_steps, np.uint8(zero)
    )
    return graph.add("Mul", result, graph.add("Unsqueeze", steps, [1]))


def _quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers for (outputs, inputs) weights, and each output's step: the finest at which no sum saturates."""
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    # Rounding can add one to a pair.
    steps = np.maximum(np.abs(weight).max(axis=1) / _LARGEST, np.abs(pairs).max(axis=1) / (_LARGEST_PAIR - 1))
    steps = np.maximum(steps, _TINY)
    return np.rint(weight / steps[:, None]).astype(np.int8), steps
