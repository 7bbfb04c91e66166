"""The connected components of a graph, and which of them are too small to be clustered from within."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from pointspectrum.arrays.blocks import is_large, spans
from pointspectrum.graph import pair_matrix


class Pieces:
    """The components of a graph.

    A piece with fewer than √edges nodes is small: that is the scale below which modularity sees one community at most
    (Fortunato and Barthélemy, 2007). The largest piece is never small.

    Attributes
    ----------
    of_node : (n,) each node's piece.
    sizes : the number of nodes in each piece.
    main : (n,) whether a node's piece is not small.
    n_main : the number of pieces that are not small.
    linked : (n,) the same as `main`, but false everywhere in a graph without edges.
    """

    def __init__(self, adjacency: sp.csr_matrix) -> None:
        self.of_node = components(adjacency)
        self.sizes = np.bincount(self.of_node)
        large = self.sizes > max((adjacency.nnz / 2) ** 0.5, 2)
        large[self.sizes.argmax()] = True
        self.main, self.n_main = large[self.of_node], int(large.sum())
        self.linked = self.main & (adjacency.nnz > 0)

    def independent(self) -> np.ndarray:
        """The main nodes, and one of each small piece. A filter makes such a piece one point, however many it has."""
        kept = self.main.copy()
        kept[np.unique_all(self.of_node).indices] = True
        return kept

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each node, the mean of the `values` over its piece."""
        return (np.bincount(self.of_node, values) / self.sizes)[self.of_node]


def components(adjacency: sp.csr_matrix) -> np.ndarray:
    """The number of each node's connected component.

    SciPy would copy a large graph's weights and follow every edge. But two edges of each node already join most nodes
    into one part, and then only the edges of the nodes outside it matter (Afforest: Sutton, Ben-Nun and Barak, 2018).
    """
    n_nodes = adjacency.shape[0]
    if not is_large(n_nodes):
        # On a symmetric matrix the strong components are the same, and finding them needs no transposed copy.
        return connected_components(adjacency, connection="strong")[1]
    starts, linked = adjacency.indptr, np.diff(adjacency.indptr) > 0
    ends = adjacency.indices[np.column_stack([starts[:-1][linked], starts[1:][linked] - 1]).ravel()]
    few = sp.csr_matrix((np.ones(len(ends)), ends, np.r_[0, 2 * linked.cumsum()]), adjacency.shape)
    count, part = connected_components(few, directed=False)
    largest, links = np.bincount(part).argmax(), []
    for span in spans(n_nodes):
        outside = span.start + np.flatnonzero(part[span] != largest)
        edges = adjacency[outside]
        pairs = np.column_stack([part[outside].repeat(np.diff(edges.indptr)), part[edges.indices]])
        links.append(pairs[pairs[:, 0] != pairs[:, 1]])
    return connected_components(pair_matrix(np.concatenate(links), count), directed=False)[1][part]
