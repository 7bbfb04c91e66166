"""The Laplacian smoothing filter H, and features filtered by it."""

import copy
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.linalg import eigsh
from torch import Tensor, nn

from pointspectrum.graph import Matrix
from pointspectrum.sparse import SparseMatrix, as_tensor

# Costs in sparse multiply-adds, for choosing between forms that give the same product.
DENSE_COST = 1 / 3  # of a multiply-add inside a dense product
ROW_COST = 3  # of writing one row of a sparse product


def degrees(adjacency: sp.csr_matrix) -> np.ndarray:
    """The weighted degree of each node."""
    return np.asarray(adjacency.sum(axis=1)).ravel()


def normalised(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    """D^-½ A D^-½, with a row of zeros for an isolated node."""
    degree = degrees(adjacency)
    scale = np.divide(1, np.sqrt(degree), out=np.zeros_like(degree), where=degree > 0)
    values = np.repeat(scale, np.diff(adjacency.indptr))
    values *= scale[adjacency.indices]
    values *= adjacency.data
    return sp.csr_matrix((values, adjacency.indices, adjacency.indptr), adjacency.shape)


def renormalised(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    """Kipf and Welling's renormalisation trick: the normalised A + I, which equals I − L̄_sym."""
    return normalised(adjacency + sp.identity(adjacency.shape[0], np.float32, "csr"))


def largest_eigenvalue(symmetric: sp.csr_matrix) -> float:
    """The largest eigenvalue of a symmetric sparse matrix, by Lanczos iteration from a fixed start."""
    if symmetric.shape[0] < 2 or not symmetric.data.any():
        return float(symmetric.diagonal().max())
    rng = np.random.default_rng(0)
    start = rng.standard_normal(symmetric.shape[0])
    return float(eigsh(symmetric.astype(float), 1, which="LA", v0=start, tol=1e-4, return_eigenvectors=False)[0])


def laplacian_radius(adjacency: sp.csr_matrix) -> float:
    """λ_max of L̄_sym. An edgeless graph has L̄_sym = 0 and so H = I for any λ_max; this gives 1 for it."""
    identity = sp.identity(adjacency.shape[0], np.float32, "csr")
    return largest_eigenvalue(identity - renormalised(adjacency)) or 1.0


def smoothing_filter(adjacency: sp.csr_matrix, radius: float | None = None) -> sp.csr_matrix:
    """H = I − L̄_sym / λ_max (Eq. 2). `radius` stands in for λ_max.

    Examples
    --------
    >>> smoothing_filter(sp.csr_matrix([[0.0, 1], [1, 0]])).toarray().round(4)
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    step = 1 / (laplacian_radius(adjacency) if radius is None else radius)
    smoother = renormalised(adjacency)
    smoother.data *= step
    smoother.setdiag(smoother.diagonal() + (1 - step))
    return smoother


def polynomial(operator: SparseMatrix, x: Tensor, weights: Sequence[float]) -> Tensor:
    """Σⱼ weights[j] · Sʲx, by Horner's rule."""
    total = x * weights[-1]
    for weight in reversed(weights[:-1]):
        total = operator.times(total)
        if weight:
            total.add_(x, alpha=weight)
    return total


def two_step(symmetric: sp.csr_matrix, budget: int = 5_000_000) -> sp.csr_matrix:
    """S², over at most `budget` paths: those through hubs, which cost most and say least, are the ones left out."""
    degree = np.diff(symmetric.indptr).astype(np.int64)
    order = np.argsort(degree, kind="stable")
    spokes = symmetric[order[np.cumsum(degree[order] ** 2) <= budget]]
    square = spokes.T.tocsr() @ spokes
    square.sort_indices()
    return square


def cheapest_form(smoother: sp.csr_matrix, features: Matrix, k: int) -> tuple[Matrix, int]:
    """Write HᵏX as HʲY so that multiplying by it costs least, and return Y and j.

    Dense Y has j = 0. Sparse Y takes in hops for as long as it stays cheaper than making them in every product.
    """
    n_nodes, n_features = features.shape
    dense_cost = n_nodes * n_features * DENSE_COST
    hop_cost = smoother.nnz + ROW_COST * n_nodes
    stored = features.nnz if isinstance(features, sp.csr_matrix) else np.count_nonzero(features)
    if stored + k * hop_cost >= dense_cost:
        operator = SparseMatrix(smoother)
        dense = as_tensor(features.toarray() if isinstance(features, sp.csr_matrix) else features)
        for _ in range(k):
            dense = operator.times(dense)
        return dense.numpy(), 0
    sparse = sp.csr_matrix(features)
    # The count of multiply-adds in H @ Y bounds the values that it stores.
    while k and np.diff(sparse.indptr) @ np.diff(smoother.indptr).astype(float) <= sparse.nnz + hop_cost:
        sparse, k = smoother @ sparse, k - 1
    return sparse, k


class FilteredFeatures(nn.Module):
    """X̄ = HʲY, never multiplied out. Like a tensor it has `shape`, `mean(0)` and `@`, which is all an encoder uses.

    (HʲY)W is computed as Hʲ(YW), which for sparse Y is many times cheaper than the dense product.
    """

    base: Tensor | SparseMatrix
    column_means: Tensor

    def __init__(self, features: Matrix, smoother: sp.csr_matrix | None = None, hops: int = 0) -> None:
        super().__init__()
        self.shape: tuple[int, int] = features.shape
        self.hops = hops
        self.order: Tensor | None = None
        if isinstance(features, np.ndarray):
            self.register_buffer("base", as_tensor(features), persistent=False)
        else:
            self.base = SparseMatrix(features)
        share = np.full(self.shape[0], 1 / self.shape[0], np.float32)
        if hops:
            self.smoother = SparseMatrix(smoother, symmetric=True)
            for _ in range(hops):
                share = smoother @ share
        self.register_buffer("column_means", torch.from_numpy(share @ features), persistent=False)

    def __matmul__(self, weight: Tensor) -> Tensor:
        product = self.base @ weight
        for _ in range(self.hops):
            product = self.smoother @ product
        return product if self.order is None else product.index_select(0, self.order)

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
