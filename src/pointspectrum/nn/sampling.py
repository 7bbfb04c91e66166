"""Drawing walks, edges and non-edges on the device that holds the graph."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.filters import degrees, is_weighted
from pointspectrum.graph import Graph


class Walker(nn.Module):
    """Random walks that follow edges in proportion to their weights. An isolated node stays put."""

    offsets: Tensor
    neighbours: Tensor
    reach: Tensor | None

    def __init__(self, adjacency: sp.csr_matrix) -> None:
        super().__init__()
        self.halvings = int(np.diff(adjacency.indptr).max()).bit_length()
        weighted = is_weighted(adjacency)
        # The running sum of the weights, in which a uniform draw finds an edge by its weight.
        reach = (
            as_tensor(team().once_per_host(lambda: np.r_[0, adjacency.data.cumsum(dtype=float)])) if weighted else None
        )
        buffers = {"offsets": as_tensor(adjacency.indptr), "neighbours": as_tensor(adjacency.indices), "reach": reach}
        for name, tensor in buffers.items():
            self.register_buffer(name, tensor, persistent=False)

    def forward(self, at: Tensor, steps: int) -> Tensor:
        """Where a walk from each of the nodes `at` is after so many steps."""
        for draw in torch.rand(steps, len(at), dtype=torch.float64, device=at.device):
            first, end = self.offsets.index_select(0, at), self.offsets.index_select(0, at + 1)
            if self.reach is None:
                slot = first + (draw * (end - first)).long()
            else:
                slot = torch.searchsorted(self.reach, self.reach[first].lerp(self.reach[end], draw), right=True) - 1
            slot = torch.minimum(slot, end - 1).clamp_(min=0)
            at = torch.where(end > first, self.neighbours.index_select(0, slot), at)
        return at

    def linked(self, first: Tensor, second: Tensor) -> Tensor:
        """Whether each pair is an edge, by bisection among the first node's neighbours."""
        neighbours = self.neighbours
        low, end = self.offsets[first].long(), self.offsets[first + 1].long()
        high, last = end, len(neighbours) - 1
        for _ in range(self.halvings):
            middle = (low + high) >> 1
            beyond = (middle < high) & (neighbours[middle.clamp(max=last)] < second)
            low, high = torch.where(beyond, middle + 1, low), torch.where(beyond, high, middle)
        return (low < end) & (neighbours[low.clamp(max=last)] == second)


class TypeGroups(nn.Module):
    """Draws nodes in place of others of the same type, so that a corrupted edge still joins types that edges join.

    On a graph without types, all nodes are of one.
    """

    codes: Tensor
    members: Tensor
    sizes: Tensor
    firsts: Tensor

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.n_nodes, self.typed = graph.n_nodes, graph.types is not None
        codes = torch.from_numpy(np.zeros(0, int) if graph.types is None else pd.factorize(graph.types)[0])
        sizes = codes.bincount()
        # `members` lists the nodes type by type, and `firsts` says where each type starts in it.
        buffers = {"codes": codes, "members": codes.argsort(stable=True), "sizes": sizes}
        for name, tensor in {**buffers, "firsts": sizes.cumsum(0) - sizes}.items():
            self.register_buffer(name, tensor, persistent=False)

    def permutation(self) -> Tensor:
        """A uniform permutation of the nodes within each type."""
        order = torch.randperm(self.n_nodes, device=self.codes.device)
        if not self.typed:
            return order
        by_type = order[self.codes[order].argsort(stable=True)]
        return torch.empty_like(order).scatter_(0, self.members, by_type)

    def like(self, nodes: Tensor) -> Tensor:
        """For each of the nodes, a uniform node of its type."""
        if not self.typed:
            return torch.randint(self.n_nodes, nodes.shape, device=nodes.device)
        codes = self.codes[nodes]
        draws = torch.randint(1 << 62, nodes.shape, device=nodes.device)
        return self.members[self.firsts[codes] + draws % self.sizes[codes]]


class PairSampler(nn.Module):
    """Mini-batches for Eq. 5: `size` edges drawn by their weights, and for each a random pair of the same types."""

    cumulative_degrees: Tensor

    def __init__(self, graph: Graph, size: int) -> None:
        super().__init__()
        self.size, self.has_edges = size, graph.n_edges > 0
        self.n_rows = 4 * size  # the embeddings that a step needs
        adjacency = graph.adjacency if self.has_edges else sp.identity(graph.n_nodes, np.float32, "csr")
        self.walker, self.types = Walker(adjacency), TypeGroups(graph)
        cumulative = torch.from_numpy(degrees(adjacency).cumsum(dtype=float))
        self.register_buffer("cumulative_degrees", cumulative, persistent=False)

    def forward(self) -> tuple[Tensor, Tensor]:
        """The nodes as (2 ends, 2 kinds, size), and each pair's share of the loss as (2 kinds, size).

        Kind 0 is the edges, and kind 1 the random pairs. A random pair that is an edge or a loop has no share.
        """
        cumulative = self.cumulative_degrees
        draws = torch.rand(self.size, dtype=cumulative.dtype, device=cumulative.device)
        source = torch.searchsorted(cumulative, draws * cumulative[-1], right=True).clamp_(max=len(cumulative) - 1)
        edges = torch.stack([source, self.walker(source, 1)])
        pairs = self.types.like(edges)
        free = ((pairs[0] != pairs[1]) & ~self.walker.linked(*pairs)).float()
        shares = torch.stack([torch.full_like(free, 1 / self.size), free / free.sum().clamp(min=1)])
        return torch.stack([edges, pairs], 1), shares * self.has_edges


def random_groups(n_nodes: int, size: int, device: torch.device) -> Tensor:
    """The nodes dealt at random into equal groups of at most `size`, as (groups, members). A remainder is left out.

    The pairs within the groups are a uniform sample of all pairs, and one batched product scores them.
    """
    count = -(-n_nodes // size)
    return torch.randperm(n_nodes, device=device)[: n_nodes - n_nodes % count].view(count, -1)
