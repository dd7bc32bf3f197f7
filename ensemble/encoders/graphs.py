"""Put an ONNX graph together, one operator at a time, and start ONNX Runtime on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

_OPERATOR_SETS = {"": 18, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    """Values are passed about by name."""

    def __init__(self, *inputs: str) -> None:
        """The inputs are floats, of any shape."""
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [_floats(name) for name in inputs], []),
            opset_imports=[helper.make_opsetid(*each) for each in _OPERATOR_SETS.items()],
            ir_version=_IR_VERSION,
        )

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Name the operator's result. An input is a value's name, or else a constant."""
        domain, _, kind = operator.rpartition(".")
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{kind} {len(self._model.graph.node)}"
        self._model.graph.node.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def start(self, *outputs: str, settings: Mapping[str, str] = {}) -> onnxruntime.InferenceSession:
        self._model.graph.output.extend(map(_floats, outputs))
        return start_session(self._model, settings)

    def _constant(self, value: Any) -> str:
        name = f"constant {len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def start_session(model: onnx.ModelProto, settings: Mapping[str, str]) -> onnxruntime.InferenceSession:
    """On one thread, as each worker process has one core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # A model has a session for each layer, and an arena in each would keep its own scratch memory.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    for name, value in settings.items():
        options.add_session_config_entry(name, value)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    # The session keeps a copy of the weights, only to start again with another provider.
    session.disable_fallback()
    session._model_bytes = None
    return session


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
