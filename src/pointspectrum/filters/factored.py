"""Filtered features HᵏX in their cheapest exact form."""

import copy
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from scipy.sparse.csgraph import reverse_cuthill_mckee
from torch import Tensor, nn

from pointspectrum.arrays.blocks import LARGE, Matrix, sample
from pointspectrum.arrays.rows import changed_, column_means
from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.filters import smoothing_filter
from pointspectrum.filters.polynomial import Filter

# Costs in sparse multiply-adds, for choosing between forms that give the same product.
DENSE_COST = 1 / 3  # of a multiply-add inside a dense product
ROW_COST = 3  # of writing one row of a sparse product


def cheapest_form(adjacency: sp.csr_matrix, radius: float, features: Matrix, k: int) -> tuple[Matrix, int]:
    """Write HᵏX as HʲY so that multiplying by it costs least, and return Y and j. H = I − L̄_sym / radius.

    A dense Y is HᵏX itself, with j = 0. A sparse Y is multiplied by H for as long as the values that this adds cost
    less than one more hop in every later product.
    """
    smoother = smoothing_filter(adjacency, radius)
    n_nodes, n_features = features.shape
    dense_cost = n_nodes * n_features * DENSE_COST
    hop_cost = smoother.nnz + ROW_COST * n_nodes
    stored = features.nnz if isinstance(features, sp.csr_matrix) else np.count_nonzero(features)
    if stored + k * hop_cost >= dense_cost:
        dense = as_tensor(features.toarray() if isinstance(features, sp.csr_matrix) else features)
        return Filter(adjacency, radius=radius).power(dense, k).numpy(), 0
    sparse = sp.csr_matrix(features)
    # The count of multiply-adds in H @ Y bounds the values that it stores.
    while k and np.diff(sparse.indptr) @ np.diff(smoother.indptr).astype(float) <= sparse.nnz + hop_cost:
        sparse, k = smoother @ sparse, k - 1
    return sparse, k


class FilteredFeatures(nn.Module):
    """X̄ = HʲY, never multiplied out. Like a tensor it has `shape`, `mean(0)` and `@`, which is all an encoder uses.

    (HʲY)W is computed as Hʲ(YW), which for sparse Y is many times cheaper than the dense product. Without hops,
    `base` is Y itself.
    """

    base: Tensor | SparseMatrix
    column_means: Tensor

    def __init__(self, features: Matrix | Tensor, smoother: sp.csr_matrix | None = None, hops: int = 0) -> None:
        super().__init__()
        self.shape = (features.shape[0], features.shape[1])
        self.hops = hops
        self.order: Tensor | None = None
        self.lanes = 2 if hops > 1 and torch.get_num_threads() > 1 else 1
        if isinstance(features, Tensor | np.ndarray):
            features = features if isinstance(features, Tensor) else as_tensor(features)
            self.register_buffer("base", features, persistent=False)
            self.register_buffer("column_means", column_means(features), persistent=False)
            return
        share = np.full(self.shape[0], 1 / self.shape[0], np.float32)
        for _ in range(hops):
            assert smoother is not None
            share = smoother @ share
        self.register_buffer("column_means", torch.from_numpy(share @ features), persistent=False)
        if hops:
            self.base, self.inner, self.last = _laid_out(features, smoother, self.lanes)
        else:
            self.base = SparseMatrix(features)

    def __matmul__(self, weight: Tensor) -> Tensor:
        if weight.shape[1] % self.lanes:
            return (self @ F.pad(weight, (0, 1)))[:, :-1].contiguous()
        if self.hops:
            product = _Chain.apply([self.base, *[self.inner] * (self.hops - 1), self.last], weight, self.lanes)
        else:
            product = self.base @ weight
        return product if self.order is None else product.index_select(0, self.order)

    def rescale(self, gain: float) -> None:
        """Multiply X̄ by `gain`. A dense Y changes in place."""
        self.column_means = self.column_means * gain
        if isinstance(self.base, Tensor):
            changed_(self.base, lambda block: block.mul_(gain))
        else:
            self.base.values = self.base.values * gain

    def deviation(self) -> float:
        """The root mean square distance of the rows from their mean, estimated from random projections."""
        probes = torch.randn(self.shape[1], 64, generator=torch.Generator().manual_seed(0))
        some = self.rows(sample(self.shape[0], LARGE)) if isinstance(self.base, Tensor) else self
        return float((some @ probes.to(self.column_means.device)).var(0, correction=0).mean().sqrt())

    def move(self, device: torch.device) -> None:
        """Go to the device. Rows that a team shares stay on the host, from where `take` fetches them."""
        if isinstance(self.base, Tensor) and team().holds(self.base):
            self.column_means = self.column_means.to(device)
        else:
            self.to(device)

    def take(self, nodes: slice | np.ndarray | Tensor) -> Tensor:
        """Some rows of a dense X̄, on the device."""
        base = self.base
        assert isinstance(base, Tensor)
        rows = base.index_select(0, nodes.to(base.device)) if isinstance(nodes, Tensor) else base[nodes]
        return rows.to(self.column_means.device)

    def rows(self, nodes: slice | np.ndarray | Tensor) -> "FilteredFeatures":
        """`take`, for an encoder: the `mean` of these rows is still that of the whole graph."""
        part, base = copy.copy(self), self.take(nodes)
        part._buffers, part.shape = {**self._buffers, "base": base}, (len(base), self.shape[1])
        return part

    def permuted(self, order: Tensor) -> "FilteredFeatures":
        """A view whose row i is row `order[i]`."""
        view = copy.copy(self)
        view.order = order
        return view

    def mean(self, dim: int) -> Tensor:
        assert dim == 0, "only the mean over the nodes is kept"
        return self.column_means

    def dense(self) -> Tensor:
        """X̄ multiplied out."""
        if isinstance(self.base, Tensor) and not self.hops and self.order is None:
            return self.base
        return self @ torch.eye(self.shape[1], device=self.column_means.device)


def _laid_out(
    features: sp.csr_matrix, smoother: sp.csr_matrix, lanes: int
) -> tuple[SparseMatrix, SparseMatrix, SparseMatrix]:
    """Y, H, and H for the last hop, arranged for the processor's caches.

    Nodes are renumbered so that neighbours lie close in memory. With two threads, W's columns are split into two
    `lanes`, and each matrix is repeated along a diagonal, so that each thread has one lane to itself. Threads that
    split the rows instead would keep reading what the other has just written. The last hop undoes both.
    """
    order = reverse_cuthill_mckee(smoother, symmetric_mode=True)
    base, inner = (sp.block_diag([part] * lanes, "csr") for part in (features[order], smoother[order][:, order]))
    rows = order.argsort()[:, None] + len(order) * np.arange(lanes)
    return SparseMatrix(base), SparseMatrix(inner, symmetric=True), SparseMatrix(inner[rows.ravel()])


class _Chain(torch.autograd.Function):
    """The products of `_laid_out` matrices with a weight, whose columns it splits into lanes."""

    @staticmethod
    def forward(ctx: Any, matrices: list[SparseMatrix], weight: Tensor, lanes: int) -> Tensor:
        ctx.matrices, ctx.lanes = matrices, lanes
        dense = torch.cat(weight.chunk(lanes, 1)) if lanes > 1 else weight
        for matrix in matrices:
            dense = matrix.times(dense)
        return dense.view(-1, weight.shape[1]).detach()  # not a view to autograd, so that a bias can be added in place

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, None]:
        grad = grad.reshape(ctx.matrices[-1].shape[0], -1)
        for matrix in reversed(ctx.matrices):
            grad = matrix.transposed_times(grad)
        return None, torch.cat(grad.chunk(ctx.lanes), 1) if ctx.lanes > 1 else grad, None
