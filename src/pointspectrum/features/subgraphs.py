"""Copies of a graph with other weights or fewer nodes, as a fit needs them."""

import copy

import numpy as np
import scipy.sparse as sp

from pointspectrum.arrays.blocks import taken
from pointspectrum.arrays.team import team
from pointspectrum.graph import Graph


def with_adjacency(graph: Graph, adjacency: sp.csr_matrix) -> Graph:
    """The graph with other weights on the same edges."""
    other = copy.copy(graph)
    other.adjacency = adjacency
    return other


def edges_among(adjacency: sp.csr_matrix, kept: np.ndarray) -> sp.csr_matrix:
    """The edges between the nodes that a mask keeps."""
    return adjacency if kept.all() else team().once_per_host(lambda: adjacency[kept][:, kept])


def among(graph: Graph, kept: np.ndarray) -> Graph:
    """The nodes that a mask keeps, with their columns and the edges between them."""
    return team().once_per_host(lambda: _among(graph, kept))


def _among(graph: Graph, kept: np.ndarray) -> Graph:
    other = Graph.of_checked(edges_among(graph.adjacency, kept))
    other.encoding, other.feature_names = graph.encoding, graph.feature_names
    other.ids, other.types = graph.ids[kept], None if graph.types is None else graph.types[kept]
    if (features := graph.features) is not None:
        other.features = taken(features, np.flatnonzero(kept)) if isinstance(features, np.ndarray) else features[kept]
    # Without an encoding nothing reads the attributes, which may hold the features a second time.
    if graph.attributes is not None and graph.encoding is not None:
        other.attributes = graph.attributes[kept]
    return other
