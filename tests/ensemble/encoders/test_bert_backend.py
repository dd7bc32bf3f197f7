"""Safetensors on ONNX Runtime, beside what transformers and the model's own ONNX export make of them."""

import json

import numpy as np
import pytest

from ensemble.encoders import SMALL_ENGLISH, EncoderError, eight_bit, hub
from ensemble.encoders.bert_backend import BertBackend
from ensemble.encoders.encoder import Encoder, load
from ensemble.encoders.families import FAMILIES, architecture_of
from ensemble.encoders.graphs import Graph
from ensemble.encoders.models import SAFETENSORS, TOKENISER, ModelFiles, locate
from ensemble.encoders.onnx_backend import OnnxBackend
from ensemble.encoders.pieces import Splitter
from ensemble.encoders.weights import Weights
from ensemble.encoders.windows import Window
from tests.ensemble.encoders.tiny_models import RECORDED, TEXT, excerpt, files_of, safetensors, tensors_of, write

SHORE = Window("the muddy ", "bank", " of the river")


def states(files, text=TEXT, sample=None):
    ((_, found),) = BertBackend(Weights(files.weight_files), architecture_of(files.config), sample).states([text])
    return found


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("model_type", FAMILIES)
def test_states_are_those_of_transformers_and_eight_bits_are_near_them(tmp_path, model_type):
    files = locate(write(tmp_path, files_of(model_type)))
    exact = states(files)
    assert excerpt(exact) == pytest.approx(json.loads(RECORDED.read_text())[model_type], abs=1e-4)
    assert 0 < error(states(files, sample=TEXT[:20]), exact) < 0.04


def test_a_real_model_gives_the_states_of_its_onnx_export(small_encoder):
    export = hub.fetch(SMALL_ENGLISH, "onnx/model.onnx")
    original = locate("sentence-transformers/all-MiniLM-L6-v2")
    text = Splitter(original.folder / TOKENISER, 128).split(SHORE).ids
    ((_, exported),) = OnnxBackend(ModelFiles("export", export.parent, export.name)).states([text])
    assert error(states(original, text), exported) < 1e-4
    assert error(states(original, text, sample=text[::-1]), exported) < 0.08


def test_a_vector_does_not_depend_on_its_batch(tmp_path):
    encoder = Encoder(locate(write(tmp_path, files_of("roberta"))))
    others = [Window("a ", "bank", " fee for the loan"), Window("", "bank", ""), Window("a a a a a ", "fee", "")]
    assert np.array_equal(encoder.encode([*others, SHORE])[3], encoder.encode([SHORE])[0])


def test_a_target_past_the_model_s_length_limit_is_read(tmp_path):
    encoder = Encoder(locate(write(tmp_path, files_of("roberta"))))
    far, near = encoder.encode([Window("the " * count, "bank", "") for count in (500, 105)])
    assert np.array_equal(far, near)


def product(add, rows, *arguments):
    graph = Graph("rows")
    return graph.start(add(graph, "rows", *arguments)).run(None, {"rows": rows})[0]


@pytest.mark.parametrize("signs", [[1], [-1], [1, -1], [1, -1, -1, 1], [1, 0], [0, 1, 1, 0]])
@pytest.mark.parametrize("width", [64, 1028])
def test_the_largest_products_do_not_saturate(signs, width):
    weight = np.resize(np.float32(signs), (16, width))
    # Rows of only zeros have no scale.
    rows = np.float32([np.ones(width), weight[0] > 0, np.zeros(width)])
    assert product(eight_bit.activated_product, rows, weight) == pytest.approx(rows @ weight.T, rel=0.02, abs=0.01)


def test_a_huge_dimension_or_piece_does_not_drown_the_others():
    random = np.random.default_rng(0)
    rows, weight = random.normal(size=(2, 40, 256)).astype(np.float32)
    rows[:, 7] *= 100
    weight[:, 7] /= 100
    usual_range = np.abs(rows[20:]).max(axis=0)
    rows[0] *= 1000
    assert error(product(eight_bit.smoothed_product, rows, weight, usual_range)[1:], rows[1:] @ weight.T) < 0.06


@pytest.mark.parametrize(("kind", "tolerance"), [("F32", 0), ("F16", 0.003), ("BF16", 0.03)])
def test_weights_may_have_a_head_old_names_and_half_precision(tmp_path, kind, tolerance):
    tensors = {"cls.predictions.bias": np.ones(3, np.float32)}
    for name, tensor in tensors_of("bert").items():
        tensors["bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")] = tensor
    saved = locate(write(tmp_path / "saved", files_of("bert") | {SAFETENSORS: safetensors(tensors, kind)}))
    assert error(states(saved), states(locate(write(tmp_path / "plain", files_of("bert"))))) <= tolerance


def test_shards_give_the_same_states_as_one_file(tmp_path):
    whole, sharded = (locate(write(tmp_path / str(count), files_of("bert", shards=count))) for count in (1, 3))
    assert len(sharded.weight_files) == 3
    assert np.array_equal(states(sharded), states(whole))


def without(name):
    return safetensors({key: tensor for key, tensor in tensors_of("bert").items() if key != name})


@pytest.mark.parametrize(
    ("weights", "reason"),
    [
        (without("encoder.layer.1.output.dense.weight"), "lacks some of its weights, such as encoder.layer.1.output"),
        (files_of("bert")[SAFETENSORS][:-1], "model.safetensors is damaged or cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "model.safetensors is damaged or cut short"),
        (b"", "model.safetensors is damaged or cut short"),
        (
            safetensors(tensors_of("bert") | {"embeddings.word_embeddings.weight": np.ones((3, 32), np.float32)}),
            "more pieces than it has embeddings",
        ),
    ],
    ids=["missing", "cut", "pointer", "empty", "another tokeniser"],
)
def test_weights_that_will_not_do_are_refused_with_the_reason(tmp_path, weights, reason):
    with pytest.raises(EncoderError, match=reason):
        load(locate(write(tmp_path, files_of("bert") | {SAFETENSORS: weights})))
