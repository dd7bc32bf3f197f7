"""8-bit linear layers for PyTorch on a CPU, which halve an encoder's time.

PyTorch's own dynamic quantisation has one scale for a whole batch. That makes a text's vector depend on its neighbours,
and lets the few huge dimensions of RoBERTa's states drown the rest. Here each piece has its own scale, and part of each
dimension's range is moved into the weights, as in SmoothQuant (Xiao et al., 2023).
"""

import platform
from collections.abc import Callable

import torch

_LARGEST = 127
_ZERO = 128


def is_supported() -> bool:
    """Without VNNI instructions, sums of large 8-bit products silently saturate, and save little time anyway."""
    if platform.machine().lower() not in ("x86_64", "amd64") or not hasattr(torch.ops.onednn, "qlinear_pointwise"):
        return False
    layer, ones = torch.nn.utils.skip_init(torch.nn.Linear, 64, 64, bias=False), torch.ones(4, 64)
    torch.nn.init.ones_(layer.weight)
    return bool(torch.allclose(EightBitLinear(layer, ones[0])(ones), 64 * ones, rtol=0.01))


def quantise(model: torch.nn.Module, run_sample: Callable[[], object]) -> None:
    """Change, in place, each linear layer that `run_sample` passes text through."""
    ranges: dict[torch.nn.Module, torch.Tensor] = {}

    def observe(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        ranges[layer] = inputs[0].flatten(end_dim=-2).abs().amax(dim=0)

    layers = {name: layer for name, layer in model.named_modules() if type(layer) is torch.nn.Linear}
    hooks = [layer.register_forward_pre_hook(observe) for layer in layers.values()]
    run_sample()
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if layer in ranges:
            model.set_submodule(name, EightBitLinear(layer, ranges[layer]))


class EightBitLinear(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, layer: torch.nn.Linear, input_range: torch.Tensor) -> None:
        super().__init__()
        # A dimension that the sample happened to leave quiet must not be blown up.
        self._smoothing = input_range.clamp(min=max(float(input_range.median()), 1e-6)).rsqrt()
        weight = layer.weight.detach() / self._smoothing
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._weight = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = states.flatten(end_dim=-2) * self._smoothing
        steps = torch.maximum(rows.amax(dim=1), -rows.amin(dim=1)).clamp_(min=1e-12)[:, None] / _LARGEST
        whole = rows.div_(steps).add_(_ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, steps, out=product).unflatten(0, states.shape[:-1])
