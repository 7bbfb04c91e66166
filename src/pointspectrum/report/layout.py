"""Where the nodes go on the map: similar ones together, each group in one piece, and no node hidden by another."""

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from pointspectrum.report.tsne import affinities, arrange, principal_plane

PERPLEXITY = 12
GROUP_PULL = 0.16
ASPECT = 1.4
_MATES = 4
_SIGNATURE_WIDTH = 32
_INKED_SHARE = 0.25


def place_nodes(vectors: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, float]:
    """(n, 2) coordinates centred in the unit square, and the radius of dots that hardly overlap there.

    This is t-SNE with a share `GROUP_PULL` of each node's attraction given to random members of its group.
    """
    if len(vectors) == 1:
        return np.full((1, 2), 0.5), 0.02
    membership = sp.csr_matrix((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))
    centres = (membership @ vectors)[groups]
    affinity = affinities(vectors + centres / 2, PERPLEXITY)
    if np.ptp(groups) > 0:
        affinity = (1 - GROUP_PULL) * affinity + GROUP_PULL * _mates(groups)
    plane = principal_plane(arrange(affinity, principal_plane(centres + vectors / 10)))
    plane = plane / np.maximum(np.ptp(plane, axis=0), np.ptp(plane) / 3) / (1, ASPECT)
    distance = min(float(np.sqrt(_INKED_SHARE / ASPECT / len(plane))), 0.035)
    return _unit_square(_spread(plane, distance)), 0.45 * distance


def signatures(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Vectors for a method that has no embedding: noise, smoothed along the (m, 2) edges until neighbours agree."""
    walk = sp.csr_matrix((np.ones(len(edges), np.float32), tuple(edges.T)), (n_nodes, n_nodes))
    walk = walk + walk.T + sp.identity(n_nodes, np.float32)
    walk = sp.diags(1 / np.asarray(walk.sum(axis=1)).ravel()) @ walk
    vectors = np.random.default_rng(0).standard_normal((n_nodes, _SIGNATURE_WIDTH), np.float32)
    for _ in range(5):
        vectors = walk @ vectors
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _mates(groups: np.ndarray) -> sp.csr_matrix:
    """Affinities, summing to 1, between each node and a few random members of its group."""
    sizes = np.bincount(groups)
    nodes = np.repeat(np.arange(len(groups)), _MATES)
    slots = (np.cumsum(sizes) - sizes)[groups[nodes]] + np.random.default_rng(0).integers(sizes[groups[nodes]])
    mates = np.argsort(groups, kind="stable")[slots]
    pairs = sp.csr_matrix((np.full(len(nodes), 0.5 / len(nodes)), (nodes, mates)), (len(groups),) * 2)
    return pairs + pairs.T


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
