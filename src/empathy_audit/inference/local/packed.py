"""Continuous batching: each step is one unpadded stream of tokens.

A step holds the last token of every running row, then the prompts of the rows that join. Only
attention has to tell them apart, so transformers' own model runs with its attention replaced.

Prompts join in sorted order, where the one before shares the longest prefix. The cache keeps that
prompt in a spare slot, and only the rest of the new one is computed.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from empathy_audit.inference.local.precision import working_dtype
from empathy_audit.inference.local.rows import Row, next_tokens

# Architectures in which tokens interact only through plain attention. Each is tested against
# `generate`.
ARCHITECTURES = ("gemma3_text", "granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3")

# The most prompt tokens that join in one step, with each prompt counted at the longest one's
# length. A CPU is fastest while the activations fit in its cache.
_CPU_STEP_TOKENS = 768
_GPU_STEP_TOKENS = 32768
_SPARE = -1


def can_pack(config: Any) -> bool:
    # These rescale positions by the longest row, which would tie a reply to its batch.
    rope = str(getattr(config, "rope_parameters", ""))
    return config.model_type in ARCHITECTURES and "dynamic" not in rope and "longrope" not in rope


@dataclass
class _Cache:
    """One (layer, key or value, slot, head, position, channel) tensor, allocated once."""

    layers: int
    slots: int
    length: int
    _held: Tensor = field(default_factory=lambda: torch.empty(0))

    def layer(self, index: int, key: Tensor) -> Tensor:
        if not self._held.numel():
            heads, _, channels = key.shape
            self._held = key.new_zeros(self.layers, 2, self.slots + 1, heads, self.length, channels)
        return self._held[index]

    def move(self, source: int, target: int, length: int) -> None:
        self._held[:, :, target, :, :length] = self._held[:, :, source, :, :length]


@dataclass
class _Group:
    """Rows in neighbouring slots, whose attention is one call."""

    slots: slice
    tokens: Tensor
    """Each row's places in the step. A row with fewer tokens than another repeats its last."""
    positions: Tensor
    longest: int
    masks: dict[int | None, Tensor] = field(default_factory=dict)

    def mask(self, window: int | None, sharing: int, dtype: torch.dtype) -> Tensor:
        """What is added to the attention scores. Layers share it."""
        if window not in self.masks:
            keys = torch.arange(self.longest, device=self.tokens.device)
            age = self.positions[:, None, :, None] - keys
            hidden = (age < 0) | (age >= (window or self.longest))
            mask = torch.zeros_like(age, dtype=dtype).masked_fill(hidden, -torch.inf)
            self.masks[window] = mask.repeat(1, 1, sharing, 1)
        return self.masks[window]


class _Step:
    """Where each token goes. `starts` has, for each row, how many of its tokens are known."""

    def __init__(
        self, cache: _Cache, batch: list[Row], starts: list[int], device: torch.device
    ) -> None:
        tensor = partial(torch.tensor, dtype=torch.long, device=device)
        running = sum(bool(row.written) for row in batch)
        tokens = [row.written[-1] for row in batch[:running]]
        slots, positions = list(range(running)), starts[:running]
        copies: tuple[list[int], ...] = ([], [], [])
        holders = [_SPARE] * cache.length
        for slot in range(running, len(batch)):
            prompt, shared = batch[slot].prompt, starts[slot]
            copies[0].extend(holders[:shared])
            copies[1].extend([slot] * shared)
            copies[2].extend(range(shared))
            holders[shared : len(prompt)] = own = [slot] * (len(prompt) - shared)
            tokens += prompt[shared:]
            slots += own
            positions += range(shared, len(prompt))
        self.cache = cache
        self.tokens, self.slots, self.positions = tensor([tokens, slots, positions])
        self.copies = tensor(copies) if copies[0] else None
        """The source slot, target slot and position of each token of a shared prefix."""
        widths = [row.length - start for row, start in zip(batch, starts, strict=True)]
        self.lasts = tensor(widths).cumsum(0) - 1
        self.groups = []
        for rows in (slice(0, running), slice(running, len(batch))):
            if batch[rows]:
                lasts = self.lasts[rows, None]
                firsts = lasts + 1 - tensor(widths[rows])[:, None]
                places = (firsts + tensor(range(max(widths[rows])))).minimum(lasts)
                longest = max(row.length for row in batch[rows])
                self.groups.append(_Group(rows, places, self.positions[places], longest))


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    step: _Step,
    scaling: float,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """transformers' attention interface, over (1, head, token, channel) tensors."""
    _batch, heads, tokens, channels = query.shape
    output = query.new_empty(tokens, heads, channels)
    dtype = working_dtype(query.dtype, query.device)
    queries, fresh = query[0].transpose(0, 1).to(dtype), torch.cat([key, value]).to(dtype)
    cache = step.cache.layer(module.layer_idx, fresh[0])
    cache[:, step.slots, :, step.positions] = fresh.permute(2, 0, 1, 3)
    if step.copies is not None:
        sources, targets, positions = step.copies
        cache[:, targets, :, positions] = cache[:, sources, :, positions]

    for group in step.groups:
        keys, values = cache[:, group.slots, :, : group.longest]
        # Treat the heads that share keys as one head with more queries, so that the keys are read
        # once.
        grouped = queries[group.tokens].transpose(1, 2).reshape(*keys.shape[:2], -1, channels)
        mask = group.mask(sliding_window, heads // keys.shape[1], dtype)
        attended = scaled_dot_product_attention(grouped, keys, values, mask, scale=scaling)
        attended = attended.reshape(len(keys), heads, -1, channels).transpose(1, 2)
        output[group.tokens] = attended.to(output.dtype)
    return output[None], None


def _shared_length(first: list[int], second: list[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


@torch.inference_mode()
def write_packed(network: Any, rows: Sequence[Row], batch_size: int) -> Iterator[Row]:
    """Yield each row when it is finished, and give its slot to the next."""
    device = network.device
    step_tokens = _CPU_STEP_TOKENS if device.type == "cpu" else _GPU_STEP_TOKENS
    longest = max(row.max_length for row in rows)
    cache = _Cache(network.config.num_hidden_layers, batch_size, longest)
    waiting = deque(sorted(rows, key=lambda row: row.prompt))
    batch: list[Row] = []
    previous: list[int] = []
    while waiting or batch:
        starts, running, widest = [row.length - 1 for row in batch], len(batch), 0
        while waiting and len(batch) < batch_size:
            # The last token is always computed: its logits choose the reply's first.
            shared = _shared_length(previous, waiting[0].prompt[:-1])
            widest = max(widest, len(waiting[0].prompt) - shared)
            if len(batch) > running and (len(batch) - running + 1) * widest > step_tokens:
                break
            batch.append(waiting.popleft())
            starts.append(shared)
            previous = batch[-1].prompt
        step = _Step(cache, batch, starts, device)
        logits = network(
            input_ids=step.tokens[None],
            position_ids=step.positions[None],
            logits_to_keep=step.lasts,
            use_cache=False,
            step=step,
        ).logits[0]
        if len(batch) > running:
            cache.move(len(batch) - 1, _SPARE, len(previous))
        for row, token in zip(batch, next_tokens(batch, logits), strict=True):
            row.written.append(token)
        for slot in reversed(range(len(batch))):
            if batch[slot].finished:
                yield batch[slot]
                last = batch.pop()
                if slot < len(batch):
                    batch[slot] = last
                    cache.move(len(batch), slot, last.length)
