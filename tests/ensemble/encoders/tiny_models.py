"""Models of the real architectures, with few and random weights.

`python -m tests.ensemble.encoders.tiny_models` records what transformers makes of them, and needs the extra `neural`.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers, processors

MODEL_TYPES = ["bert", "camembert", "distilbert", "mpnet", "roberta", "xlm-roberta"]
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "the", "a", "bank", "river", "muddy", "loan", "fee", "of", "for", "water"]
TEXT = [0, *(4 + number**2 % 7 for number in range(100)), 2]
"""Long enough to have every one of MPNet's distances."""
RECORDED = Path(__file__).with_name("by_transformers.json")
WIDTH, INNER, POSITIONS = 32, 64, 110

# The linear layers in order, and then the two norms.
_BERT = "attention.self.query attention.self.key attention.self.value attention.output.dense intermediate.dense"
_MPNET = "attention.attn.q attention.attn.k attention.attn.v attention.attn.o intermediate.dense"
_PARTS = {
    "bert": f"{_BERT} output.dense attention.output.LayerNorm output.LayerNorm",
    "mpnet": f"{_MPNET} output.dense attention.LayerNorm output.LayerNorm",
    "distilbert": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin ffn.lin1 ffn.lin2 "
    "sa_layer_norm output_layer_norm",
}


def tensors_of(model_type, depth=4):
    shapes = {"embeddings.word_embeddings.weight": (len(WORDS), WIDTH)}
    shapes["embeddings.position_embeddings.weight"] = (POSITIONS, WIDTH)
    if model_type == "mpnet":
        shapes["encoder.relative_attention_bias.weight"] = (32, 4)
    elif model_type != "distilbert":
        shapes["embeddings.token_type_embeddings.weight"] = (2, WIDTH)
    parts, stack = {"embeddings.LayerNorm": (WIDTH,)}, "transformer" if model_type == "distilbert" else "encoder"
    sizes = [*[(WIDTH, WIDTH)] * 4, (INNER, WIDTH), (WIDTH, INNER), (WIDTH,), (WIDTH,)]
    for number in range(depth):
        for name, size in zip(_PARTS.get(model_type, _PARTS["bert"]).split(), sizes, strict=True):
            parts[f"{stack}.layer.{number}.{name}"] = size
    for name, size in parts.items():
        shapes |= {f"{name}.weight": size, f"{name}.bias": size[:1]}
    random = np.random.RandomState(0)  # whose numbers are the same in every version of NumPy
    spread = 0.6 / depth  # or a deep model would forget its text
    return {
        name: random.normal(name.lower().endswith("norm.weight"), spread, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def safetensors(tensors, kind="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, tensor in tensors.items():
        forms = {"F32": tensor, "F16": tensor.astype("<f2"), "BF16": (tensor.view("<u4") >> 16).astype("<u2")}
        offsets = [len(data), len(data) + forms[kind].nbytes]
        header[name] = {"dtype": kind, "shape": tensor.shape, "data_offsets": offsets}
        data += forms[kind].tobytes()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def files_of(model_type, depth=4, shards=1):
    """The bytes of each file, by its name."""
    config = {"model_type": model_type, "vocab_size": len(WORDS), "max_position_embeddings": POSITIONS}
    if model_type == "distilbert":
        config |= {"dim": WIDTH, "hidden_dim": INNER, "n_heads": 4, "n_layers": depth}
    else:
        config |= {"hidden_size": WIDTH, "intermediate_size": INNER, "num_attention_heads": 4}
        config |= {"num_hidden_layers": depth, "layer_norm_eps": 1e-3}
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    files = {"config.json": json.dumps(config).encode(), "tokenizer.json": tokenizer.to_str().encode()}

    tensors = tensors_of(model_type, depth)
    if shards == 1:
        return files | {"model.safetensors": safetensors(tensors)}
    places = {name: f"model-{1 + number % shards:05}-of-{shards:05}.safetensors" for number, name in enumerate(tensors)}
    for shard in set(places.values()):
        files[shard] = safetensors({name: tensor for name, tensor in tensors.items() if places[name] == shard})
    return files | {"model.safetensors.index.json": json.dumps({"metadata": {}, "weight_map": places}).encode()}


def write(folder, files):
    """Returns the encoder's name."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def excerpt(states):
    """A few numbers of each layer, for the first, a middle and the last piece."""
    return np.asarray(states, float)[:, [0, 50, -1], :3].ravel()


def by_transformers(model_type):
    """The `excerpt` of TEXT's states in the upper two layers."""
    import torch
    import transformers

    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        model = transformers.AutoModel.from_pretrained(write(Path(folder), files_of(model_type)))
        return excerpt(torch.cat(model(torch.tensor([TEXT]), output_hidden_states=True).hidden_states[3:]).numpy())


if __name__ == "__main__":
    lines = (f'  "{each}": {by_transformers(each).round(5).tolist()}' for each in MODEL_TYPES)
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
