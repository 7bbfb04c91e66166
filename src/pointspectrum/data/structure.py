"""Features for a graph that has none, and values for nodes that a model has not seen."""

import numpy as np
import scipy.sparse as sp
import torch

from pointspectrum.errors import InputError
from pointspectrum.filters import smoothing_filter
from pointspectrum.graph import Graph, positions
from pointspectrum.sparse import SparseMatrix


def structural_features(adjacency: sp.csr_matrix, dim: int = 64) -> np.ndarray:
    """Smoothed random signals."""
    h = SparseMatrix(smoothing_filter(adjacency, 2.0))
    x = torch.randn(adjacency.shape[0], dim)
    for _ in range(8):
        x = h.times(x)
    return torch.nn.functional.normalize(x).numpy()


def carry_over(values: np.ndarray, ids: np.ndarray, graph: Graph) -> np.ndarray:
    """Rows of `values`, which belong to `ids`, for the nodes of `graph`.

    A new node takes the weighted mean of its neighbours that are nearer to the known nodes, or zeros if no path
    leads to one.
    """
    found = positions(ids, graph.ids)
    known = found >= 0
    if not known.any():
        raise InputError(
            "This model knows nodes by their ids, and the graph shares no id with the one it was fitted on."
        )
    carried = np.where(known[:, None], values[found], 0)
    front = np.flatnonzero(known)
    while len(front := np.unique(graph.adjacency[front].indices)) and len(front := front[~known[front]]):
        links = graph.adjacency[front]
        links.data *= known[links.indices]
        carried[front] = links @ carried / np.asarray(links.sum(axis=1))
        known[front] = True
    return carried
