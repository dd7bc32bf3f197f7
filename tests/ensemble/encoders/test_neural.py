"""The PyTorch path, on small models with random weights. Collected only where the extra `neural` is installed."""

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from ensemble.encoders import EncoderError, eight_bit
from ensemble.encoders.encoder import Encoder, load, pool
from ensemble.encoders.models import SAFETENSORS, TOKENISER, locate
from ensemble.encoders.windows import Window
from ensemble.learning.config import VECTOR_MEMBERS
from ensemble.runs.tagging import tag_text
from tests.support import train

WORDS = ["<s>", "<pad>", "</s>", "<unk>", "the", "a", "bank", "river", "muddy", "loan", "fee", "of", "for", "water"]
SHORE = Window("the muddy ", "bank", " of the river")
OTHERS = [Window("a ", "bank", " fee for the loan"), Window("", "bank", "")]


@pytest.fixture(params=["bert", "roberta", "xlm-roberta"])
def folder(request, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4, "num_hidden_layers": 4}
    config = transformers.AutoConfig.for_model(
        request.param, vocab_size=len(WORDS), max_position_embeddings=40, initializer_range=0.1, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "model")
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    tokenizer.save(str(tmp_path / "model" / TOKENISER))
    return tmp_path / "model"


@pytest.mark.parametrize(("quantised", "tolerance"), [(False, 0.002), (True, 0.05)])
def test_a_vector_is_what_transformers_gives(folder, monkeypatch, quantised, tolerance):
    if not quantised:
        monkeypatch.setattr(eight_bit, "is_supported", lambda: False)
    ids = torch.tensor([[0, *map(WORDS.index, SHORE.text.split()), 2]])
    with torch.inference_mode():
        hidden = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True).hidden_states
    expected = pool(torch.cat(hidden[3:]).numpy(), slice(3, 4))
    assert np.linalg.norm(Encoder(locate(str(folder))).encode([SHORE])[0] - expected, axis=1).max() < tolerance


def test_a_vector_does_not_depend_on_its_batch(folder):
    encoder = Encoder(locate(str(folder)))
    assert np.allclose(encoder.encode([*OTHERS, SHORE])[2], encoder.encode([SHORE])[0], rtol=0, atol=1e-3)


def test_a_target_past_the_model_s_length_limit_is_read(folder):
    encoder = Encoder(locate(str(folder)))
    far, near = encoder.encode([Window("the " * count, "bank", "") for count in (500, 35)])
    assert np.allclose(far, near, rtol=0, atol=1e-3)


def test_missing_weights_are_not_made_up(folder):
    weights = load_file(folder / SAFETENSORS)
    del weights["encoder.layer.1.output.dense.weight"]
    save_file(weights, folder / SAFETENSORS, {"format": "pt"})
    with pytest.raises(EncoderError, match="lacks some of its weights"):
        load(locate(str(folder)))


@pytest.mark.parametrize("folder", ["roberta"], indirect=True)
def test_best_trains_and_tags_with_a_local_folder(folder, sample):
    run = train(sample, None, "best", encoders=[str(folder)])
    assert set(VECTOR_MEMBERS) <= set(run.config["members"])
    assert "torch" in run.versions
    (tag,) = tag_text(run, "We fished from the muddy bank of the river.").tags
    assert (tag.sense.name, len(tag.votes)) == ("bank.river", 9)


def test_eight_bits_are_used_only_where_they_are_accurate():
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(1024, 256), torch.randn(40, 1024)
    with torch.inference_mode():
        error = (eight_bit.EightBitLinear(layer, states.abs().amax(dim=0))(states) - layer(states)).norm()
        assert eight_bit.is_supported() == (error < 0.02 * layer(states).norm())
