"""Graphs that need no download."""

import numpy as np
import scipy.sparse as sp

from pointspectrum.arrays.blocks import allocate, spans
from pointspectrum.data.dataset import Dataset
from pointspectrum.errors import InputError
from pointspectrum.graph import EdgeRows, Graph


def planted(nodes: int = 1_000_000, groups: int = 40, features: int = 100, seed: int = 0, degree: int = 20) -> Dataset:
    """Equal groups with half of each node's edges inside them, and dense features that are mostly noise."""
    if not 1 <= groups <= nodes or features < 0:
        raise InputError(f"Cannot plant {groups} groups with {features} features among {nodes} nodes.")
    rng = np.random.default_rng(seed)
    labels, adjacency = _planted_edges(nodes, groups, degree * nodes // 2, 0.5, rng)
    graph = Graph(adjacency)
    del adjacency
    centres = 0.12 * rng.standard_normal((groups, features), np.float32)
    values = allocate((nodes, features))
    for span in spans(nodes):
        rng.standard_normal(dtype=np.float32, out=values[span])
        values[span] += centres[labels[span]]
    return Dataset("large", graph.with_features(values), labels)


def demo() -> Dataset:
    """A small citation network: 600 papers on 4 topics, each a bag of words that lean towards its topic."""
    nodes, topics, vocabulary, length = 600, 4, 200, 15
    rng = np.random.default_rng(0)
    labels, adjacency = _planted_edges(nodes, topics, 3 * nodes, 0.75, rng)
    topical = labels[:, None] + topics * rng.integers(vocabulary // topics, size=(nodes, length))
    words = np.where(rng.random((nodes, length)) < 0.3, topical, rng.integers(vocabulary, size=(nodes, length)))
    counts = sp.coo_matrix((np.ones(words.size), (np.arange(nodes).repeat(length), words.ravel())), (nodes, vocabulary))
    names = [f"word {index}" for index in range(vocabulary)]
    return Dataset("demo", Graph(adjacency, counts, feature_names=names), labels)


def karate() -> Dataset:
    """Zachary's karate club, unweighted and without features, labelled by the side that each member took."""
    import networkx as nx

    club = nx.karate_club_graph()
    names, labels = np.unique([side for _, side in club.nodes(data="club")], return_inverse=True)
    return Dataset("karate", Graph(nx.to_scipy_sparse_array(club, weight=None)), labels, tuple(names.tolist()))


def _planted_edges(
    nodes: int, groups: int, edges: int, inside: float, rng: np.random.Generator
) -> tuple[np.ndarray, sp.csr_matrix]:
    """Node i starts in group i mod `groups`; then the nodes are shuffled."""
    pairs = rng.integers(nodes, size=(edges, 2), dtype=np.int32)
    kept = rng.random(edges, np.float32) < inside
    pairs[kept, 1] = pairs[kept, 0] % groups + groups * rng.integers(nodes // groups, size=kept.sum(), dtype=np.int32)
    order = rng.permutation(nodes).astype(np.int32)
    labels = np.empty(nodes, int)
    labels[order] = np.arange(nodes) % groups
    kept = pairs[:, 0] != pairs[:, 1]  # `Graph` would drop the loops too, but in a further copy
    rows = EdgeRows(*(order[end[kept]] for end in pairs.T))
    del pairs, kept
    return labels, rows.matrix(nodes).astype(np.float32)
