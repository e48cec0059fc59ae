"""Padded batches through transformers' `generate`, for architectures that cannot be packed."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from empathy_audit.inference.local.rows import Row, next_tokens


def write_padded(network: Any, rows: Sequence[Row], batch_size: int) -> Iterator[Row]:
    """Yield the rows, a finished batch at a time."""
    batch: list[Row] = []
    for row in sorted(rows, key=lambda row: (row.limit, len(row.prompt))):
        # With one limit per batch, padding cannot push a row past the model's context.
        if batch and (len(batch) == batch_size or row.limit != batch[0].limit):
            yield from _write_batch(network, batch)
            batch = []
        batch.append(row)
    yield from _write_batch(network, batch)


def _write_batch(network: Any, rows: list[Row]) -> list[Row]:
    from transformers import GenerationConfig

    def choose(_: Tensor, logits: Tensor) -> Tensor:
        tokens = next_tokens(rows, logits)
        for row, token in zip(rows, tokens, strict=True):
            if not row.finished:
                row.written.append(token)
        chosen = torch.tensor(tokens, device=logits.device)[:, None]
        return torch.full_like(logits, -torch.inf).scatter(1, chosen, 0)

    width, stops = max(len(row.prompt) for row in rows), sorted(rows[0].stops)
    tokens = [[0] * (width - len(row.prompt)) + row.prompt for row in rows]
    mask = [[0] * (width - len(row.prompt)) + [1] * len(row.prompt) for row in rows]
    network.generate(
        input_ids=torch.tensor(tokens, device=network.device),
        attention_mask=torch.tensor(mask, device=network.device),
        generation_config=GenerationConfig(
            max_new_tokens=rows[0].limit, eos_token_id=stops or None, pad_token_id=0
        ),
        logits_processor=[choose],
    )
    return rows
