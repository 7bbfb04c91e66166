"""Tensors with a row for each node, made and changed a block at a time. In a `team`, each process does its share."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.blocks import is_large, spans
from pointspectrum.arrays.team import team, teamwork

# A function from a slice or an array of positions to those rows, which need not be stored.
Rows = Callable[[Any], Tensor]


def rows_device(n_rows: int, device: torch.device) -> torch.device:
    """Where a fit on `device` keeps its rows. Those that a team shares stay on the host, and only batches leave it."""
    return torch.device("cpu") if team().shares(n_rows) else device


def empty_rows(n_rows: int, like: Tensor) -> Tensor:
    """`n_rows` uninitialised rows with the width and dtype of `like`. On a CPU they may be memory-mapped."""
    shape = (n_rows, *like.shape[1:])
    if not is_large(n_rows) or rows_device(n_rows, like.device).type != "cpu":
        return like.new_empty(shape)
    return torch.from_numpy(team().allocate(math.prod(shape) * like.element_size())).view(like.dtype).view(shape)


def stacked(rows: Rows, n_rows: int, out: Tensor | None = None) -> Tensor:
    """`rows(span)` of every block, joined. `out` may be their input, if each block reads only its own rows."""
    made = {}
    if out is None:
        if not is_large(n_rows):
            return rows(slice(0, n_rows))
        # A first block tells the width and the dtype.
        span = (team().own(spans(n_rows)) or spans(n_rows))[0]
        with teamwork(False):
            made[span.start] = rows(span)
        out = empty_rows(n_rows, made[span.start])
    return team().fill(out, lambda span: out[span].copy_(made.pop(span.start) if span.start in made else rows(span)))


def stacked_array(rows: Callable[[slice], np.ndarray], n_rows: int) -> np.ndarray:
    """`stacked` for NumPy."""
    return stacked(lambda span: torch.from_numpy(rows(span)), n_rows).numpy()


def summed(term: Rows, n_rows: int) -> Tensor:
    """The sum of `term(span)` over the blocks of rows. It is added up in float64, so their order leaves no trace."""
    if not is_large(n_rows):
        return term(slice(0, n_rows))
    own = team().own(spans(n_rows))
    with teamwork(False):
        first = term(own[0]) if own else torch.zeros_like(term(spans(n_rows)[-1]))
        part = reduce(Tensor.add_, map(term, own[1:]), first.to(torch.float64, copy=True))
    return team().total(part).to(first.dtype)


def column_means(x: Tensor) -> Tensor:
    return summed(lambda span: x[span].sum(0), len(x)) / len(x)


def changed_(x: Tensor, change: Callable[[Tensor], Any]) -> Tensor:
    """x, after `change` has worked in place on each block of its rows."""
    return team().fill(x, lambda span: change(x[span]))


def normalise_(x: Tensor) -> Tensor:
    """Give each row unit length, in place."""
    return changed_(x, lambda block: F.normalize(block, out=block))
