"""Tuning low-rank changes to an encoder, with heads that read every token."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from empathy_audit.downloads.hub import ENCODER, LARGE_ENCODER
from empathy_audit.encoder.eight_bits import EightBits
from empathy_audit.encoder.running import device
from empathy_audit.encoder.torch_layers import apply_layer
from empathy_audit.encoder.weights import EPSILON, Floats, input_tables, tuned_layers
from empathy_audit.scoring.reading.reader import DEPTH, LABELS, OF_SENTENCES, SEPARATOR
from empathy_audit.scoring.reading.screen import FIRST_DEPTH, STAGES, SUSPICIONS, Role
from tools.reader.dressing import UNKNOWN
from tools.reader.examples import Example
from tools.reader.lessons import Lesson, reader_lessons, screen_lessons

_PADDING = 2**30
# Targets this far inside 0 and 1 keep the odds in a range where a threshold means something.
_SMOOTHING = 0.0005


@dataclass(frozen=True)
class Recipe:
    model: str
    lessons: Callable[[list[Example], int], list[Lesson]]
    heads: dict[int, tuple[str, int, float]]
    """By the depth at which it reads: a head's name, its outputs, and its weight in the loss."""
    untouched: int
    """So many of the first layers are left as they are, which saves most of their time."""
    rank: int
    epochs: int
    rate: float
    batch: int
    seed: int = 0


_SCREENED = len(SUSPICIONS) + len(Role)
_SCREEN_HEADS = {FIRST_DEPTH: (STAGES[0], _SCREENED, 0.5), 6: (STAGES[1], _SCREENED, 1)}
SCREEN = Recipe(ENCODER, screen_lessons, _SCREEN_HEADS, 0, 32, 2, 1e-3, 64)
READER = Recipe(
    LARGE_ENCODER, reader_lessons, {DEPTH: ("head", len(LABELS), 1)}, 3, 16, 2, 1e-3, 32
)


class Network:
    def __init__(self, recipe: Recipe, start: Mapping[str, Floats]) -> None:
        def tensors(arrays: Mapping[str, Floats]) -> dict[str, Tensor]:
            return {n: torch.tensor(part, device=device()).float() for n, part in arrays.items()}

        self.recipe, self.inputs = recipe, tensors(input_tables(recipe.model))
        layers = islice(tuned_layers(recipe.model, {}), max(recipe.heads))
        self.layers = [tensors(layer) for layer in layers]
        width = len(self.inputs["gain"])
        parts = {"capital": torch.zeros(width)} if recipe.model == ENCODER else {}
        for name, size, _ in recipe.heads.values():
            parts[f"{name}.weight"] = torch.randn(width, size) * 0.01
            parts[f"{name}.bias"] = torch.full([size], -3.0)
        for depth, layer in islice(enumerate(self.layers), recipe.untouched, None):
            for name, part in layer.items():
                if part.ndim == 1:
                    parts[f"{depth}.{name}"] = torch.zeros(part.shape)
                else:
                    rows, columns = part.shape
                    parts[f"{depth}.{name}.in"] = torch.randn(rows, recipe.rank) / (3 * rows) ** 0.5
                    parts[f"{depth}.{name}.out"] = torch.zeros(recipe.rank, columns)
        parts |= tensors(start)
        self.parts = {name: part.to(device()).requires_grad_() for name, part in parts.items()}
        if device() == "cpu" and recipe.model == LARGE_ENCODER:
            for layer in self.layers:
                layer |= {name: EightBits(part) for name, part in layer.items() if part.ndim == 2}

    def loss(self, ids: Tensor, *taught: Tensor) -> Tensor:
        tables, parts, total = self.inputs, self.parts, torch.zeros((), device=device())
        summed = tables["tokens"][ids.abs() % _PADDING] + tables["places"][: ids.shape[1]]
        gain, shift = tables["gain"], tables["shift"]
        states = functional.layer_norm(summed, gain.shape, gain, shift, EPSILON)
        states = states + (ids < 0)[..., None] * parts.get("capital", 0)
        for depth, layer in enumerate(self.layers):
            prefix = f"{depth}."
            own = {n.removeprefix(prefix): p for n, p in parts.items() if n.startswith(prefix)}
            tuned = layer | own | {name: layer[name] + own[name] for name in layer.keys() & own}
            states = apply_layer(tuned, states, (ids != _PADDING)[:, None, None])
            if head := self.recipe.heads.get(depth + 1):
                name, _, weight = head
                logits = states @ parts[f"{name}.weight"] + parts[f"{name}.bias"]
                total = total + weight * self._error(logits, ids, *taught)
        return total

    def _error(
        self, logits: Tensor, ids: Tensor, targets: Tensor, weights: Tensor, roles: Tensor
    ) -> Tensor:
        """Pooled as `reader.py` and `screen.py` do."""
        read, error = (ids != _PADDING)[..., None], torch.zeros((), device=device())
        if self.recipe.model == ENCODER:
            logits, odds = logits.split([len(SUSPICIONS), len(Role)], dim=-1)
            wrong = functional.cross_entropy(odds.flatten(0, 1), roles.flatten(), reduction="sum")
            error = 1.5 * wrong / (roles != UNKNOWN).sum().clamp(min=1)
        else:
            read &= ((ids == SEPARATOR).cumsum(1) > 0)[..., None]
        highest, mean = (
            logits.masked_fill(~read, -1e4).amax(1),
            (logits * read).sum(1) / read.sum(1),
        )
        pooled = torch.cat([highest[:, : len(OF_SENTENCES)], mean[:, len(OF_SENTENCES) :]], 1)
        targets = targets.clamp(_SMOOTHING, 1 - _SMOOTHING)
        each = functional.binary_cross_entropy_with_logits(pooled, targets, weights)
        return error + each * targets.shape[1]


def train(known: list[Example], recipe: Recipe, start: Mapping[str, Floats]) -> dict[str, Floats]:
    """From the weights in `start`, or from the encoder's own if it is empty."""
    seeds = [100 * recipe.seed + epoch for epoch in range(recipe.epochs)]
    batches = [batch for seed in seeds for batch in _batches(known, recipe, seed)]
    torch.manual_seed(recipe.seed)
    network, steps = Network(recipe, start), len(batches)
    parts = list(network.parts.values())
    optimiser = torch.optim.AdamW(parts, recipe.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / (0.06 * steps), (1 - n / steps) / 0.94)
    )
    progress, recent = tqdm(batches, "Training", mininterval=20), 1.0
    for arrays in progress:
        optimiser.zero_grad()
        loss = network.loss(*(torch.tensor(array, device=device()) for array in arrays))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parts, 1.0)
        optimiser.step()
        schedule.step()
        recent += (loss.item() - recent) / 50
        progress.set_postfix(loss=recent, refresh=False)
    return {name: part.detach().half().cpu().numpy() for name, part in network.parts.items()}


def _batches(known: list[Example], recipe: Recipe, seed: int) -> list[list[np.ndarray]]:
    """Texts of roughly the same length go together, so that little of a batch is padding."""
    rng, lessons = np.random.default_rng(seed), recipe.lessons(known, seed)
    lengths = np.array([len(lesson.ids) for lesson in lessons])
    order = np.argsort(lengths * rng.uniform(0.88, 1.12, len(lengths)))
    batches = []
    for start in rng.permutation(range(0, len(order), recipe.batch)):
        chosen = order[start : start + recipe.batch]
        ids = np.full((len(chosen), lengths[chosen].max()), _PADDING)
        roles, own = np.full(ids.shape, UNKNOWN), [lessons[at] for at in chosen]
        for row, lesson in enumerate(own):
            ids[row, : len(lesson.ids)] = lesson.ids
            roles[row, list(lesson.roles)] = list(lesson.roles.values())
        targets, weights = np.float32([(one.targets, one.weights) for one in own]).swapaxes(0, 1)
        batches.append([ids, targets, weights, roles])
    return batches
