import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ensemble.encoders.models import ModelFiles
from ensemble.encoders.onnx_backend import OnnxBackend


def test_full_eight_bit_weights_do_not_saturate_on_any_processor(tmp_path):
    nodes = [
        helper.make_node("Gather", ["embeddings", "input_ids"], ["states"]),
        helper.make_node("DynamicQuantizeLinear", ["states"], ["whole", "scale", "zero"]),
        helper.make_node("MatMulInteger", ["whole", "weights", "zero", "weights_zero"], ["last_hidden_state"]),
    ]
    constants = {
        "embeddings": np.ones((1, 64), np.float32),
        "weights": np.full((64, 64), 127, np.int8),
        "weights_zero": np.array(0, np.int8),
    }
    graph = helper.make_graph(
        nodes,
        "one layer",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.INT32, [1, None, 64])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, tmp_path / "model.onnx")
    ((_, states),) = OnnxBackend(ModelFiles("ours", tmp_path, "model.onnx")).states([[0, 0, 0]])
    assert (states == 255 * 127 * 64).all()
