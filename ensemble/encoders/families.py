"""The architectures that are run from their safetensors alone: BERT, and those that differ from it in little."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Family:
    """What an architecture calls its parts, and how it tells positions. The defaults are BERT's."""

    layer: str = "encoder.layer.{}."
    projections: tuple[str, str, str] = ("attention.self.query", "attention.self.key", "attention.self.value")
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    expansion: str = "intermediate.dense"
    contraction: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    has_token_types: bool = True
    counts_from_padding: bool = False
    """The first position is the one after the padding piece's id, as in fairseq."""
    has_relative_bias: bool = False


_BERT = Family()
_ROBERTA = replace(_BERT, counts_from_padding=True)
FAMILIES = {
    "bert": _BERT,
    "camembert": _ROBERTA,
    "distilbert": Family(
        layer="transformer.layer.{}.",
        projections=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        expansion="ffn.lin1",
        contraction="ffn.lin2",
        output_norm="output_layer_norm",
        has_token_types=False,
    ),
    "mpnet": Family(
        projections=("attention.attn.q", "attention.attn.k", "attention.attn.v"),
        attention_output="attention.attn.o",
        attention_norm="attention.LayerNorm",
        has_token_types=False,
        counts_from_padding=True,
        has_relative_bias=True,
    ),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
}
"""By `model_type`."""


@dataclass(frozen=True)
class Architecture:
    family: Family
    depth: int
    heads: int
    epsilon: float
    first_position: int


def architecture_of(config: Mapping[str, Any]) -> Architecture | None:
    """What a model's config.json describes, or None if that is not a plain member of one of the families."""
    family = FAMILIES.get(str(config.get("model_type")))
    is_plain = (
        config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and "quantization_config" not in config
    )
    if not family or not is_plain:
        return None
    # Each default is that of transformers. DistilBERT has names of its own.
    return Architecture(
        family,
        depth=config.get("num_hidden_layers", config.get("n_layers", 12)),
        heads=config.get("num_attention_heads", config.get("n_heads", 12)),
        epsilon=config.get("layer_norm_eps", 1e-12),
        first_position=config.get("pad_token_id", 1) + 1 if family.counts_from_padding else 0,
    )
