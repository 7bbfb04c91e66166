"""Dropout that costs one multiplication."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Inverted dropout for tensors of up to `size` values.

    Drawing a fresh mask takes longer than the rest of a training step. So masks are windows at random offsets into
    one pool of Bernoulli draws: the entries of a mask are independent, and each gets a new draw in every step.
    """

    pool: Tensor

    def __init__(self, rate: float, size: int) -> None:
        super().__init__()
        self.rate = rate
        self.slack = 1 << 17
        draws = torch.rand(size + self.slack if rate else 0)
        self.register_buffer("pool", draws.ge_(rate).div_(1 - rate), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.mask(x.shape).to(x.dtype) if self.training and self.rate else x

    def mask(self, shape: Sequence[int]) -> Tensor:
        start = int(torch.randint(self.slack, ()))  # drawn on the CPU, so a GPU is not waited for
        return self.pool[start : start + math.prod(shape)].view(shape)
