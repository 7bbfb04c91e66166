"""Polynomials in a graph's smoothing filter, applied to dense rows in little more memory than they take."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from pointspectrum.arrays.blocks import is_large
from pointspectrum.arrays.rows import empty_rows, stacked
from pointspectrum.arrays.sparse import SparseMatrix, SparseRows, as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.filters import degrees, smoothing_filter

LANE = 32  # a lane is this many columns, which are filtered together

Progress = Callable[[int, int], None]


class Filter:
    """H = I − L̄_sym / radius. A radius of 1 gives S, the renormalised adjacency.

    On a large graph H is never stored. A lane of columns at a time goes through every hop, a block of rows at a time,
    so the input and the output are only read and written in order, and may be memory-mapped. Memory bandwidth limits
    a hop, so unless it must be `exact`, a lane is held in bfloat16. That halves the time, and moves a row by under 1%.

    Examples
    --------
    >>> Filter(sp.csr_matrix([[0.0, 1], [1, 0]])).apply(torch.tensor([[4.0], [0.0]]), [1, 1]).round()
    tensor([[6.],
            [2.]])
    """

    def __init__(
        self,
        adjacency: sp.csr_matrix,
        device: torch.device | str = "cpu",
        radius: float = 1.0,
        *,
        exact: bool = True,
        progress: Progress = lambda done, total: None,
    ) -> None:
        self.progress = progress
        self.matrix: SparseMatrix | None = None
        if is_large(adjacency.shape[0]):
            self.hop = _Hop(adjacency, device, radius, torch.float32 if exact else torch.bfloat16)
        else:
            self.matrix = SparseMatrix(smoothing_filter(adjacency, radius), symmetric=True).to(device)

    def apply(self, x: Tensor, weights: Sequence[float], out: Tensor | None = None) -> Tensor:
        """Σⱼ weights[j] · Hʲx, by Horner's rule. `out` may be x itself."""
        if self.matrix is not None:
            total = x if len(weights) > 1 and weights[-1] == 1 else x * weights[-1]
            for weight in reversed(weights[:-1]):
                total = self.matrix.times(total)
                if weight:
                    total.add_(x, alpha=weight)
            return total if out is None else out.copy_(total)
        out = empty_rows(len(x), x) if out is None else out
        for lane, hops, table in self._horner(x, weights):
            if hops == len(weights) - 1:
                self.hop.unscale(table, out[:, lane])
        return out

    def power(self, x: Tensor, hops: int = 1, out: Tensor | None = None) -> Tensor:
        """Hʰᵒᵖˢx."""
        return self.apply(x, [0] * hops + [1], out)

    def powers(self, x: Tensor, most: int, rows: Tensor) -> Tensor:
        """The given rows of x, Hx … Hᵐᵒˢᵗx, as (most + 1, rows, d)."""
        found = x[rows].repeat(most + 1, 1, 1)
        if self.matrix is not None:
            for hops in range(1, most + 1):
                found[hops] = (x := self.matrix.times(x))[rows]
        else:
            for lane, hops, table in self._horner(x, [0] * most + [1]):
                found[hops, :, lane] = table[rows] / self.hop.scale[rows]
        return found

    def _horner(self, x: Tensor, weights: Sequence[float]) -> Iterator[tuple[slice, int, Tensor]]:
        """Each lane's partial sum after 0, 1 … hops, times the scale D^-½."""
        # A few columns left over would cost nearly as much as a whole lane, so they join the last one.
        starts = range(0, max(x.shape[1] - LANE // 2, 1), LANE)
        lanes = [slice(start, None if start == starts[-1] else start + LANE) for start in starts]
        for done, lane in enumerate(sorted(lanes, key=lambda lane: -x[:, lane].shape[1])):  # the widest makes the room
            for hops, table in enumerate(self.hop.horner(x[:, lane], weights)):
                self.progress(done * len(weights) + hops + 1, len(lanes) * len(weights))
                yield lane, hops, table


class _Hop:
    """One hop on t = D^-½x, where H becomes a sum over the neighbours and a gain for each row."""

    def __init__(self, adjacency: sp.csr_matrix, device: torch.device | str, radius: float, dtype: torch.dtype) -> None:
        degree = as_tensor(degrees(adjacency) + np.float32(1)).to(device)[:, None]
        self.scale, self.gain, self.kept = degree.rsqrt(), (1 / (radius * degree)).to(dtype), 1 - 1 / radius
        self.adjacency = SparseRows(adjacency, device)
        self._room: dict[str, Tensor] = {}

    def _table(self, name: str, x: Tensor) -> Tensor:
        """Uninitialised rows of the shape of x. They are used again, since mapping and freeing a file is slow."""
        if name not in self._room or self._room[name].numel() < x.numel():
            self._room[name] = empty_rows(len(x), x[:0].to(self.gain.dtype)).view(-1)
        return self._room[name][: x.numel()].view(x.shape)

    def horner(self, x: Tensor, weights: Sequence[float]) -> Iterator[Tensor]:
        start = stacked(lambda span: x[span] * self.scale[span], len(x), self._table("start", x))
        # The start is needed again only if a lower power has a weight.
        table, spare = self._table("sum", x) if any(weights[:-1]) else start, self._table("spare", x)
        if table is not start or weights[-1] != 1:
            team().fill(table, lambda span: torch.mul(start[span], weights[-1], out=table[span]))
        yield table

        def hop(weight: float, span: slice) -> None:
            around = self.adjacency.times(span, table)
            block = torch.mul(around.add_(table[span]), self.gain[span], out=spare[span])
            if self.kept:
                block.add_(table[span], alpha=self.kept)
            if weight:
                block.add_(start[span], alpha=weight)

        for weight in reversed(weights[:-1]):
            team().fill(spare, partial(hop, weight))
            table, spare = spare, table
            yield table

    def unscale(self, table: Tensor, out: Tensor) -> None:
        """Turn t back into x."""
        team().fill(out, lambda span: torch.div(table[span].float(), self.scale[span], out=out[span]))
