"""Features for a graph that has none, and values for nodes that a model has not seen."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from pointspectrum.arrays.blocks import is_large
from pointspectrum.arrays.rows import stacked, stacked_array, summed
from pointspectrum.arrays.sparse import SparseRows
from pointspectrum.arrays.team import team
from pointspectrum.errors import InputError
from pointspectrum.filters import degrees, normalised
from pointspectrum.graph import Graph
from pointspectrum.nodes import NodeIndex


def structural_features(adjacency: sp.csr_matrix, dim: int = 64) -> np.ndarray:
    """Unit rows of the leading eigenvectors of the regularised adjacency, weighted by their eigenvalues.

    They come from a fixed number of steps of subspace iteration, so the cost is linear in the edges.
    """
    n_nodes = adjacency.shape[0]
    operator = SparseRows(team().once_per_host(lambda: _regularised(adjacency)))

    def multiplied(x: Tensor) -> Tensor:
        # The shift favours positive eigenvalues over negative ones.
        return stacked(lambda span: operator.times(span, x).add_(x[span], alpha=0.25), n_nodes)

    x = _noise(n_nodes, min(dim, n_nodes))
    for step in range(1, 13 if is_large(adjacency.nnz // 2) else 25):
        x = multiplied(x)
        if step % 4 == 0:
            x = _orthonormal(x)
    values, rotation = torch.linalg.eigh(summed(lambda span: x[span].T @ operator.times(span, x), n_nodes))
    axes = team().agreed(rotation * values.clamp(min=0))
    return stacked(lambda span: torch.nn.functional.normalize(x[span] @ axes), n_nodes).numpy()


def _noise(n_rows: int, width: int) -> Tensor:
    """Standard normal rows. Each block of a large array has a seed of its own, so any process can draw it."""
    if not is_large(n_rows):
        return torch.randn(n_rows, width)
    seed = int(torch.randint(1 << 31, ()))

    def block(span: slice) -> Tensor:
        return torch.randn(span.stop - span.start, width, generator=torch.Generator().manual_seed(seed + span.start))

    return stacked(block, n_rows)


def _orthonormal(x: Tensor) -> Tensor:
    """An orthonormal basis of the columns. For many rows, whitening by their Gram matrix is several times as fast."""
    if len(x) < 8 * x.shape[1] and not is_large(len(x)):
        return torch.linalg.qr(x).Q.contiguous()
    values, vectors = torch.linalg.eigh(summed(lambda span: x[span].T @ x[span], len(x)).double())
    whitening = team().agreed((vectors / values.clamp(min=1e-7 * values.max()).sqrt()).float())
    return stacked(lambda span: x[span] @ whitening, len(x))


def _regularised(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    """(D + τI)^-½ A (D + τI)^-½ for the mean degree τ.

    This keeps small components and dangling trees from filling the leading eigenvectors (Qin and Rohe, 2013).
    """
    return normalised(adjacency, float(degrees(adjacency).mean()))


def require_known(nodes: NodeIndex, graph: Graph) -> np.ndarray:
    """The position among `nodes` of each node of `graph`, or -1. A graph that has none of them is refused."""
    found = nodes.positions(graph.nodes)
    if (found < 0).all():
        raise InputError(
            "This model knows nodes by their ids, and the graph shares no id with the one it was fitted on."
        )
    return found


def carry_over(values: np.ndarray, nodes: NodeIndex, graph: Graph, *, required: bool = True) -> np.ndarray:
    """Rows of `values`, which belong to `nodes`, for the nodes of `graph`.

    A new node takes the weighted mean of its neighbours that are nearer to the known nodes, or zeros if no path
    leads to one. If the values are `required`, a graph without any known node is refused.
    """
    found = require_known(nodes, graph) if required else nodes.positions(graph.nodes)
    known = found >= 0
    if known.all():
        return stacked_array(lambda span: values[found[span]], len(found))
    carried = np.where(known[:, None], values[found], 0)
    front = np.flatnonzero(known)
    while len(front := np.unique(graph.adjacency[front].indices)) and len(front := front[~known[front]]):
        links = graph.adjacency[front]
        links.data *= known[links.indices]
        carried[front] = links @ carried / np.asarray(links.sum(axis=1))
        known[front] = True
    return carried
