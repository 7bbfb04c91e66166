"""Normalised adjacencies, and the Laplacian smoothing filter H, as sparse matrices."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh

from pointspectrum.arrays.blocks import is_large
from pointspectrum.arrays.rows import stacked
from pointspectrum.arrays.sparse import SparseRows, as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.graph import entries


def is_weighted(adjacency: sp.csr_matrix) -> bool:
    """Whether the weights differ, in a graph that has edges."""
    return bool(adjacency.data.min() != adjacency.data.max())


def degrees(adjacency: sp.csr_matrix) -> np.ndarray:
    """The weighted degree of each node."""
    return np.asarray(adjacency.sum(axis=1)).ravel()


def normalised(adjacency: sp.csr_matrix, extra_degree: float = 0.0) -> sp.csr_matrix:
    """D^-½ A D^-½, with a row of zeros for an isolated node. `extra_degree` is added to each degree."""
    degree = degrees(adjacency) + extra_degree
    scale = np.divide(1, np.sqrt(degree), out=np.zeros_like(degree), where=degree > 0)
    values = np.concatenate([scale[rows] * scale[columns] * weights for rows, columns, weights in entries(adjacency)])
    return sp.csr_matrix((values, adjacency.indices, adjacency.indptr), adjacency.shape)


def renormalised(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    """Kipf and Welling's renormalisation trick: the normalised A + I, which equals I − L̄_sym."""
    return normalised(adjacency + sp.identity(adjacency.shape[0], np.float32, "csr"))


def largest_eigenvalue(symmetric: sp.csr_matrix, rank: int = 1, tolerance: float = 1e-4) -> float:
    """The `rank`-th largest eigenvalue of a symmetric sparse matrix, by Lanczos iteration from a fixed start."""
    if symmetric.shape[0] <= rank or not symmetric.data.any():
        return float(symmetric.diagonal().max())
    rng = np.random.default_rng(0)
    start = rng.standard_normal(symmetric.shape[0])
    values = eigsh(symmetric.astype(float), rank, which="LA", v0=start, tol=tolerance, return_eigenvectors=False)
    return float(values.min())


def laplacian_radius(adjacency: sp.csr_matrix) -> float:
    """λ_max of L̄_sym. An edgeless graph has L̄_sym = 0 and so H = I for any λ_max; this gives 1 for it."""
    if is_large(adjacency.shape[0]):
        return _rough_radius(adjacency) if adjacency.nnz else 1.0
    identity = sp.identity(adjacency.shape[0], np.float32, "csr")
    return largest_eigenvalue(identity - renormalised(adjacency)) or 1.0


def _rough_radius(adjacency: sp.csr_matrix) -> float:
    """λ_max to about 1%, without a copy of the matrix. On a large graph, Lanczos is slow to get closer."""
    scale, rows = 1 / np.sqrt(degrees(adjacency) + 1), SparseRows(adjacency)

    def times(x: np.ndarray) -> np.ndarray:
        column = as_tensor(scaled := scale * x)[:, None]
        return x - scale * (stacked(lambda span: rows.times(span, column), len(x)).numpy()[:, 0] + scaled)

    laplacian = LinearOperator(adjacency.shape, times, dtype=np.float32)
    start = np.random.default_rng(0).standard_normal(len(scale), np.float32)
    return team().agreed(float(eigsh(laplacian, 1, which="LA", v0=start, tol=0.02, return_eigenvectors=False)[0]))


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


def two_step(symmetric: sp.csr_matrix, budget: int = 5_000_000) -> sp.csr_matrix:
    """S², over at most `budget` paths: those through hubs, which cost most and say least, are the ones left out."""
    degree = np.diff(symmetric.indptr).astype(np.int64)
    order = np.argsort(degree, kind="stable")
    spokes = symmetric[order[np.cumsum(degree[order] ** 2) <= budget]]
    square = spokes.T.tocsr() @ spokes
    square.sort_indices()
    return square
