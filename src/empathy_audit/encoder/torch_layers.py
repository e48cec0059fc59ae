"""Transformer layers in torch: for a GPU, and for training."""

from collections.abc import Callable, Iterable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from empathy_audit.encoder.weights import EPSILON, HEADS, Floats, Layer


def apply_layer(layer: Mapping[str, Tensor], states: Tensor, mask: Tensor | None = None) -> Tensor:
    """One BERT layer on (texts, tokens, width) states. `mask` says which tokens see which.

    A matrix may come with a low-rank change, as the two factors `.in` and `.out`.
    """

    def linear(name: str, values: Tensor) -> Tensor:
        result = values @ layer[f"{name}.weight"] + layer[f"{name}.bias"]
        if f"{name}.weight.in" in layer:
            return result + values @ layer[f"{name}.weight.in"] @ layer[f"{name}.weight.out"]
        return result

    def add_and_norm(name: str, change: Tensor, values: Tensor) -> Tensor:
        gain, shift = layer[f"{name}.weight"], layer[f"{name}.bias"]
        return functional.layer_norm(change + values, gain.shape, gain, shift, EPSILON)

    split = linear("qkv", states).reshape(*states.shape[:2], 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    attended = functional.scaled_dot_product_attention(split[0], split[1], split[2], mask)
    states = add_and_norm("mix_norm", linear("mix", attended.transpose(1, 2).flatten(2)), states)
    return add_and_norm("down_norm", linear("down", functional.gelu(linear("up", states))), states)


def torch_layers(layers: Iterable[Layer], device: str) -> Callable[[Floats], Floats]:
    """A function from (texts, tokens, width) states to those after the layers."""
    loaded = [{k: torch.tensor(v, device=device) for k, v in layer.items()} for layer in layers]

    def run(batch: Floats) -> Floats:
        with torch.inference_mode():
            states = torch.tensor(batch, device=device)
            for layer in loaded:
                states = apply_layer(layer, states)
            return states.cpu().numpy()

    return run
