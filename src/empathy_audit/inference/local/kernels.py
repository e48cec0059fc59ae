"""Faster linear layers for x86 CPUs, from the oneDNN that ships inside torch."""

import platform
from functools import cache

import torch
from torch import Tensor, nn

# oneDNN lays weights out for a typical number of rows, and serves any number from that layout.
_TYPICAL_ROWS = 64


def has_onednn() -> bool:
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return x86 and bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def has_int8() -> bool:
    """Without VNNI, oneDNN's 8-bit products overflow their 16-bit sums."""
    return has_onednn() and torch.cpu._is_vnni_supported()


@cache
def working_dtype(dtype: torch.dtype, device: torch.device) -> torch.dtype:
    """The type in which to multiply matrices of `dtype`.

    Half-precision hardware multiplies exactly, sums in float32 and rounds the result. A CPU without
    it does the same arithmetic many times faster in float32 than through torch's emulation.
    """
    if device.type != "cpu":
        return dtype
    native = dtype == torch.bfloat16 and has_onednn() and torch.cpu._is_avx512_bf16_supported()
    return dtype if native else torch.float32


class _Linear(nn.Module):
    """Weights converted and laid out once, where `nn.Linear` would do so on every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.dtype = working_dtype(linear.weight.dtype, linear.weight.device)
        self.onednn = has_onednn()
        self.bias = None if linear.bias is None else linear.bias.detach().to(self.dtype)
        self.weight = linear.weight.detach().to(self.dtype)
        if self.onednn:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _TYPICAL_ROWS)

    def forward(self, rows: Tensor) -> Tensor:
        operands = rows.to(self.dtype), self.weight, self.bias
        if self.onednn:
            product: Tensor = torch.ops.mkldnn._linear_pointwise(*operands, "none", [], "")
        else:
            product = nn.functional.linear(*operands)
        return product.to(rows.dtype)


class _Int8Linear(nn.Module):
    """Weights rounded per output channel and activations per token, so rows stay independent."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, self.scales = _to_int8(linear.weight.detach())
        self.weight = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, linear.in_features])
        self.zeros = torch.zeros(linear.out_features, dtype=torch.long)
        self.bias = None if linear.bias is None else linear.bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        whole, scales = _to_int8(rows)
        # Signed activations fall to a reference kernel a thousand times slower, so add 128.
        unsigned = whole.view(torch.uint8) ^ 128
        operands = unsigned, 1.0, 128, self.weight, self.scales.flatten(), self.zeros, None
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *operands, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return (product if self.bias is None else product + self.bias).to(rows.dtype)


def _to_int8(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(-1, keepdim=True).float().clamp_min(1e-12) / 127
    return (rows / scales).round_().to(torch.int8), scales


def speed_up(network: nn.Module, quantise: bool) -> None:
    """Replace the linear layers in place. The output layer is never quantised."""
    for parent in [module for module in network.modules() if not isinstance(module, nn.Linear)]:
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                kind = _Int8Linear if quantise and name != "lm_head" else _Linear
                setattr(parent, name, kind(child))
