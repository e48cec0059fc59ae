"""A reply that is being generated, and how its next token is chosen."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

# `batch_size` counts rows of up to this many tokens. Longer rows share the same memory.
_ROW_TOKENS = 512


class NoChoice(Exception):
    """The logits favour no token. Left alone, `argmax` and a draw would both give token 0."""


@dataclass(slots=True)
class Row:
    index: int
    prompt: list[int]
    limit: int
    stops: frozenset[int]
    temperature: float
    seed: str
    written: list[int] = field(default_factory=list)

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.written)

    @property
    def max_length(self) -> int:
        return len(self.prompt) + self.limit

    @property
    def stopped(self) -> bool:
        return bool(self.written) and self.written[-1] in self.stops

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.written) >= self.limit


def next_tokens(rows: Sequence[Row], logits: Tensor) -> list[int]:
    """One token per row. A draw depends on its row alone, not on the batch or the device."""
    lowest, highest = logits.amin(-1), logits.amax(-1)
    usable = (highest.isfinite() & (lowest < highest)).tolist()
    if not all(fine or row.finished for fine, row in zip(usable, rows, strict=True)):
        raise NoChoice
    temperature = rows[0].temperature
    if temperature == 0:
        return logits.argmax(-1).tolist()
    # A lower temperature would overflow the division.
    cumulative = (logits.float() / max(temperature, 1e-6)).softmax(-1).cumsum(-1)
    draws = [[1 - random.Random(f"{row.seed}/{len(row.written)}").random()] for row in rows]
    points = torch.tensor(draws, device=logits.device) * cumulative[:, -1:]
    return (cumulative < points).sum(-1).tolist()


def by_length(rows: Sequence[Row], batch_size: int) -> Iterator[tuple[list[Row], int]]:
    """Rows grouped by length, each group with its batch size, so that a long story does not slow
    short ones.
    """
    groups = defaultdict(list)
    for row in rows:
        groups[((row.max_length - 1) // _ROW_TOKENS).bit_length()].append(row)
    for _, group in sorted(groups.items()):
        longest = max(_ROW_TOKENS, *(row.max_length for row in group))
        yield group, min(len(group), max(1, batch_size * _ROW_TOKENS // longest))
