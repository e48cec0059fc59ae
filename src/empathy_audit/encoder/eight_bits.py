"""A fixed matrix that multiplies in eight bits, which a CPU with VNNI does more quickly."""

from typing import Any

import torch
from torch import Tensor


class EightBits:
    """Stands for the matrix in `values @ matrix`, and passes gradients back to the values."""

    def __init__(self, matrix: Tensor) -> None:
        self.forwards, self.backwards = _coded(matrix.T), _coded(matrix)

    def __rmatmul__(self, values: Tensor) -> Any:
        return _Product.apply(values, self)  # type: ignore[no-untyped-call]


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, matrix: EightBits) -> Tensor:
        context.matrix = matrix
        return _product(values, *matrix.forwards)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _product(gradient, *context.matrix.backwards), None


def _coded(rows: Tensor) -> tuple[Tensor, Tensor]:
    peak = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    step = peak.clamp(min=1e-30) / 127
    return (rows / step).round_().to(torch.int8).contiguous(), step


def _product(values: Tensor, columns: Tensor, steps: Tensor) -> Tensor:
    coded, step = _coded(values.flatten(0, -2))
    product = torch._int_mm(coded, columns.T).float().mul_(step).mul_(steps.T)
    return product.reshape(*values.shape[:-1], -1)
