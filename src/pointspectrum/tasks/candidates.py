"""The pairs worth scoring as missing edges, found in time linear in the graph."""

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F

from pointspectrum.filters import normalised, two_step
from pointspectrum.graph import Graph
from pointspectrum.sparse import as_tensor

LEAF = 256  # nodes that are compared with one another
TREES = 3
PARTNERS = 8  # kept for each node from a leaf
MOST = 50_000  # pairs kept from each source
WEDGES = 20_000_000  # two-step paths followed


def candidate_pairs(graph: Graph, embedding: np.ndarray, seed: int) -> np.ndarray:
    """Distinct non-edges, as (m, 2) positions: nodes that lie close in the embedding or share many neighbours."""
    rng = np.random.default_rng([seed, 3])
    z = as_tensor(embedding).float()
    found = [_sharing_neighbours(graph.adjacency), *(_close(z, graph.adjacency, rng) for _ in range(TREES))]
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), graph.n_nodes))


def _best(adjacency: sp.csr_matrix, first: np.ndarray, second: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The `MOST` non-edges of greatest merit among these pairs, each as smaller position × n + larger."""
    if not len(first):
        return np.empty(0, np.int64)
    new = np.flatnonzero((first != second) & (np.asarray(adjacency[first, second]).ravel() == 0))
    if len(new) > MOST:
        new = new[np.argpartition(merit[new], -MOST)[-MOST:]]
    first, second = first[new].astype(np.int64), second[new].astype(np.int64)
    return np.minimum(first, second) * adjacency.shape[0] + np.maximum(first, second)


def _sharing_neighbours(adjacency: sp.csr_matrix) -> np.ndarray:
    """By the weight of the two-step walks between them."""
    shared = sp.triu(two_step(normalised(adjacency), WEDGES), 1)
    return _best(adjacency, shared.row, shared.col, shared.data)


def _close(z: torch.Tensor, adjacency: sp.csr_matrix, rng: np.random.Generator) -> np.ndarray:
    """By inner product within the leaves of a random projection tree over the directions of the embeddings."""
    unit = F.normalize(z)
    leaves, stack = [], [torch.arange(len(z))]
    while stack:
        nodes = stack.pop()
        if len(nodes) <= LEAF:
            leaves.append(nodes)
        else:
            points = unit.index_select(0, nodes)
            one, other = rng.choice(len(nodes), 2, replace=False)
            stack.extend(nodes[(points @ (points[one] - points[other])).argsort()].chunk(2))
    parts = []
    for nodes in leaves:
        points = z.index_select(0, nodes)
        merit, partner = (points @ points.T).fill_diagonal_(-torch.inf).topk(min(PARTNERS, len(nodes)))
        parts.append((nodes.repeat_interleave(partner.shape[1]), nodes[partner.ravel()], merit.ravel()))
    return _best(adjacency, *(np.concatenate(column) for column in zip(*parts, strict=True)))
