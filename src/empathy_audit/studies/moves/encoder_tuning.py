"""Tuning low-rank changes to an encoder's top layers, with a head on the mean of its tokens."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter, ParameterList, functional
from torch.nn.utils.rnn import pad_sequence

from empathy_audit.encoder.eight_bits import EightBits
from empathy_audit.encoder.running import device, load_layers
from empathy_audit.encoder.torch_layers import apply_layer
from empathy_audit.encoder.weights import Floats, input_states, tokenize, tuned_layers
from empathy_audit.studies.moves.fine_tuning import SEED, fine_tune

if TYPE_CHECKING:
    from empathy_audit.studies.moves.fitting import Recipe

_DROPOUT = _SMOOTHING = 0.1
# How many texts give the mean and spread of what the head reads.
_SAMPLE = 192


def tune(
    recipe: "Recipe",
    texts: Sequence[str],
    targets: Floats,
    start: Mapping[str, Floats],
    doing: str,
) -> dict[str, Floats]:
    """The changes, `head` and `bias`. `targets` has each text's share of each label.

    Tuning carries on from the changes and the head in `start`, where it has them.
    """
    lower = _lower_layers(recipe.model, recipe.frozen)

    def collate(examples: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        states = [torch.from_numpy(lower(each["input_ids"])) for each in examples]
        return {
            "states": pad_sequence(states, batch_first=True),
            "real": pad_sequence([torch.ones(len(s), dtype=torch.bool) for s in states], True),
            "targets": torch.from_numpy(np.array([each["target"] for each in examples])),
        }

    examples: list[dict[str, Any]] = [
        {"input_ids": tuple(ids), "target": target}
        for ids, target in zip(tokenize(texts, recipe.model), targets, strict=True)
    ]
    torch.manual_seed(SEED)
    network = _Network(recipe, targets.shape[1], start)
    sample = sorted(examples[:: 1 + len(examples) // _SAMPLE], key=lambda e: len(e["input_ids"]))
    network.standardise([collate(sample[n : n + 16]) for n in range(0, len(sample), 16)])
    fine_tune(
        network,
        examples,
        collate,
        epochs=recipe.epochs,
        rate=recipe.rate,
        batch=recipe.batch,
        doing=doing,
    )
    return network.weights()


@cache
def _lower_layers(model: str, frozen: int) -> Callable[[tuple[int, ...]], Floats]:
    """From a text's tokens to what the first tuned layer reads, which every pass and fold share."""
    if not frozen:
        return lambda ids: input_states(np.array([ids]), model)[0]
    layers = load_layers(islice(tuned_layers(model, {}), frozen), fast=True)
    return cache(lambda ids: layers(input_states(np.array([ids]), model))[0].copy())


class _Network(torch.nn.Module):
    def __init__(self, recipe: "Recipe", labels: int, start: Mapping[str, Floats]) -> None:
        super().__init__()
        self.depths = range(recipe.frozen, recipe.depth)
        layers = islice(tuned_layers(recipe.model, {}), recipe.frozen, recipe.depth)
        fixed = {
            f"{depth}.{name}": torch.tensor(part)
            for depth, layer in zip(self.depths, layers, strict=True)
            for name, part in layer.items()
        }
        matrices = {name: part for name, part in fixed.items() if part.ndim == 2}
        tuned = {}
        for name, matrix in matrices.items():
            rows, columns = matrix.shape
            tuned[f"{name}.in"] = torch.randn(rows, recipe.rank) / (3 * rows) ** 0.5
            tuned[f"{name}.out"] = torch.zeros(recipe.rank, columns)
        width = len(fixed[f"{recipe.frozen}.mix.bias"])
        fixed |= {"head": torch.zeros(width, labels)}
        fixed |= {"mean": torch.zeros(width), "spread": torch.ones(width)}
        tuned |= {"head change": torch.zeros(width, labels), "bias": torch.zeros(labels)}
        parts = fixed | tuned
        parts |= {name: torch.tensor(start[name]) for name in parts.keys() & start.keys()}
        self.names = list(parts)
        self.values = ParameterList(Parameter(part, name in tuned) for name, part in parts.items())
        # Without VNNI instructions, torch multiplies bytes more slowly than floats.
        quick = device() == "cpu" and torch.cpu._is_vnni_supported()
        self.eight_bits = {name: EightBits(part) for name, part in matrices.items() if quick}

    def forward(self, states: Tensor, real: Tensor, targets: Tensor) -> dict[str, Tensor]:
        parts, pooled = self._parts(), self._pooled(states, real)
        standard = functional.dropout((pooled - parts["mean"]) / parts["spread"], _DROPOUT)
        logits = pooled @ parts["head"] + standard @ parts["head change"] + parts["bias"]
        return {"loss": functional.cross_entropy(logits, targets, label_smoothing=_SMOOTHING)}

    def standardise(self, batches: Sequence[Mapping[str, Tensor]]) -> None:
        """A few of an encoder's dimensions dwarf the rest, and would make the head learn slowly."""
        with torch.no_grad():
            pooled = torch.cat([self._pooled(batch["states"], batch["real"]) for batch in batches])
            self._parts()["mean"].copy_(pooled.mean(dim=0))
            self._parts()["spread"].copy_(pooled.std(dim=0) + 0.01)

    def weights(self) -> dict[str, Floats]:
        parts = {name: part.detach().cpu().numpy() for name, part in self._parts().items()}
        change = parts["head change"] / parts["spread"][:, None]
        return {name: part for name, part in parts.items() if name.endswith((".in", ".out"))} | {
            "head": parts["head"] + change,
            "bias": parts["bias"] - parts["mean"] @ change,
        }

    def _parts(self) -> dict[str, Any]:
        return dict(zip(self.names, self.values, strict=True))

    def _pooled(self, states: Tensor, real: Tensor) -> Tensor:
        parts: dict[str, Any] = self._parts() | self.eight_bits
        for prefix in (f"{depth}." for depth in self.depths):
            layer = {n.removeprefix(prefix): p for n, p in parts.items() if n.startswith(prefix)}
            states = apply_layer(layer, states, real[:, None, None])
        return (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
