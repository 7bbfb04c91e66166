"""Where the nodes go on the map: similar ones together, each group in one piece, and no node hidden by another."""

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from pointspectrum.graph import pair_matrix
from pointspectrum.report.tsne import affinities, arrange, principal_plane

PERPLEXITY = 12
GROUP_PULL = 0.2
EDGE_PULL = 0.25
ACROSS_GROUPS = 0.35
ASPECT = 1.4
_MATES = 4
# Up to here single edges can be followed by eye, so they should be short.
_FEW_NODES = 400
_SIGNATURE_WIDTH = 32
_INKED_SHARE = 0.25


def place_nodes(vectors: np.ndarray, groups: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, float]:
    """(n, 2) coordinates centred in the unit square, and the radius of dots that hardly overlap there.

    This is t-SNE in which a node is drawn to similar nodes, to its neighbours along the (m, 2) `edges`, and to
    random members of its group. Attraction across groups is weakened.
    """
    if len(vectors) == 1:
        return np.full((1, 2), 0.5), 0.02
    membership = sp.csr_matrix((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))
    centres = (membership @ vectors)[groups]
    edge_pull = EDGE_PULL if len(groups) > _FEW_NODES else 8 * EDGE_PULL
    affinity = affinities(vectors + centres / 2, PERPLEXITY) + edge_pull * _walk(edges, len(groups)) / len(groups)
    if np.ptp(groups) > 0:
        affinity = (affinity + GROUP_PULL * _mates(groups)).tocoo()
        affinity.data[groups[affinity.row] != groups[affinity.col]] *= ACROSS_GROUPS
    affinity = (affinity + affinity.T) / (2 * affinity.sum())
    plane = principal_plane(arrange(affinity, principal_plane(centres + vectors / 10)))
    plane = plane / np.maximum(np.ptp(plane, axis=0), np.ptp(plane) / 3) / (1, ASPECT)
    distance = min(float(np.sqrt(_INKED_SHARE / ASPECT / len(plane))), 0.035)
    return _unit_square(_spread(plane, distance)), 0.45 * distance


def signatures(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Vectors for a method that has no embedding: noise, smoothed along the (m, 2) edges until neighbours agree."""
    walk = _walk(edges, n_nodes)
    vectors = np.random.default_rng(0).standard_normal((n_nodes, _SIGNATURE_WIDTH), np.float32)
    for _ in range(5):
        vectors = walk @ vectors
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _walk(edges: np.ndarray, n_nodes: int) -> sp.csr_matrix:
    """The chances of one step from each node, which may also stay."""
    steps = pair_matrix(edges, n_nodes)
    steps = steps + steps.T + sp.identity(n_nodes, np.float32)
    return sp.diags(1 / np.asarray(steps.sum(axis=1)).ravel()) @ steps


def _mates(groups: np.ndarray) -> sp.csr_matrix:
    """Affinities, summing to 1, between each node and a few random members of its group."""
    sizes = np.bincount(groups)
    nodes = np.repeat(np.arange(len(groups)), _MATES)
    slots = (np.cumsum(sizes) - sizes)[groups[nodes]] + np.random.default_rng(0).integers(sizes[groups[nodes]])
    mates = np.argsort(groups, kind="stable")[slots]
    return pair_matrix(np.column_stack([nodes, mates]), len(groups)) / len(nodes)


def _spread(plane: np.ndarray, distance: float) -> np.ndarray:
    """Push apart the points that are closer than `distance`."""
    plane = plane + 0.3 * distance * np.random.default_rng(0).standard_normal(plane.shape)
    for _ in range(12 if len(plane) > 10_000 else 36):
        lengths, others = KDTree(plane).query(plane, range(2, min(len(plane), 7) + 1))
        overlap = np.maximum(distance / np.maximum(lengths, 1e-12) - 1, 0)
        plane = plane + 0.6 * ((plane[:, None] - plane[others]) * overlap[..., None]).sum(axis=1)
    return plane


def _unit_square(plane: np.ndarray) -> np.ndarray:
    low, high = plane.min(axis=0), plane.max(axis=0)
    return 0.5 + (plane - (low + high) / 2) / ((high - low).max() or 1)
