"""The PyTorch path, on small models with random weights. Collected only where the extra `neural` is installed."""

import json

import numpy as np
import pytest
import transformers

from ensemble.encoders import EncoderError, torch_backend
from ensemble.encoders.encoder import Encoder, load
from ensemble.encoders.models import SAFETENSORS, TOKENISER, locate
from ensemble.encoders.torch_backend import TorchBackend
from ensemble.encoders.windows import Window
from tests.ensemble.encoders import tiny_models
from tests.ensemble.encoders.tiny_models import MODEL_TYPES, RECORDED, TEXT, files_of, write

SHORE = Window("the muddy ", "bank", " of the river")


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_the_recorded_states_are_those_of_transformers_and_of_the_backend(tmp_path, model_type):
    recorded = pytest.approx(json.loads(RECORDED.read_text())[model_type], abs=1e-4)
    assert tiny_models.by_transformers(model_type) == recorded
    ((_, states),) = TorchBackend(locate(write(tmp_path, files_of(model_type, shards=2)))).states([TEXT])
    assert tiny_models.excerpt(states) == recorded


def test_without_a_gpu_a_bert_does_not_run_on_pytorch(tmp_path, monkeypatch):
    monkeypatch.setattr(torch_backend, "has_gpu", lambda: False)
    monkeypatch.delattr(torch_backend, "TorchBackend")
    assert np.isfinite(Encoder(locate(write(tmp_path, files_of("bert")))).encode([SHORE])[0]).all()


def test_another_architecture_runs_and_a_vector_does_not_depend_on_its_batch(tmp_path):
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4, "num_hidden_layers": 4}
    config = transformers.AutoConfig.for_model("albert", vocab_size=len(tiny_models.WORDS), **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    encoder = Encoder(locate(write(tmp_path, {TOKENISER: files_of("bert")[TOKENISER]})))
    other = Window("a ", "bank", " fee for the loan")
    assert np.allclose(encoder.encode([other, SHORE])[1], encoder.encode([SHORE])[0], rtol=0, atol=1e-3)


def test_missing_weights_are_not_made_up(tmp_path):
    files, tensors = files_of("bert"), tiny_models.tensors_of("bert")
    del tensors["encoder.layer.1.output.dense.weight"]
    files[SAFETENSORS] = tiny_models.safetensors(tensors)
    files["config.json"] = json.dumps(json.loads(files["config.json"]) | {"hidden_act": "relu"}).encode()
    with pytest.raises(EncoderError, match="lacks some of its weights"):
        load(locate(write(tmp_path, files)))
