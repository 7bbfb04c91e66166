"""The pairwise decoder and its loss with negative sampling (Eq. 5)."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.sparse import SparseMatrix


class PairwiseDecoder(nn.Module):
    """L_r = mean over edges of −log σ(zᵢ·zⱼ) + mean over sampled non-edges of −log(1 − σ(zᵢ·zⱼ)).

    Edges count by their weights. The negatives of a step are the graph's own edges under a fresh random relabelling
    of the nodes: each is a uniform pair of distinct nodes, and they share the edges' sparse pattern, so scoring them
    needs no sorting and no (edges, dim) array. Pairs that land on a true edge are left out.
    """

    ends: Tensor
    shares: Tensor
    slots: Tensor
    codes: Tensor
    taken: Tensor

    def __init__(self, adjacency: sp.csr_matrix) -> None:
        super().__init__()
        upper = sp.triu(adjacency, 1, format="csr")
        self.upper = SparseMatrix(upper)
        numbered = sp.csr_matrix((np.arange(1, upper.nnz + 1), upper.indices, upper.indptr), upper.shape)
        both = numbered + numbered.T
        self.both = SparseMatrix(both)
        ends = torch.from_numpy(np.stack(upper.tocoo().coords)).long()

        # A Bloom filter of the edges, keyed by the XOR of two node codes. It also hides up to 3% of the non-edges.
        size = 1 << max(16, (32 * upper.nnz).bit_length())
        codes = torch.randint(size, (adjacency.shape[0],))
        taken = torch.zeros(size, dtype=torch.bool).index_fill_(0, codes[ends[0]] ^ codes[ends[1]], True)
        shares = self.upper.values / self.upper.values.sum()
        buffers = {"ends": ends, "shares": shares, "slots": torch.from_numpy(both.data - 1), "codes": codes}
        for name, tensor in {**buffers, "taken": taken}.items():
            self.register_buffer(name, tensor, persistent=False)

    def sample(self) -> tuple[Tensor, Tensor]:
        """A relabelling of the nodes, and the share of the loss that each relabelled edge carries as a negative."""
        order = torch.randperm(len(self.codes), device=self.codes.device)
        first, second = self.codes.index_select(0, order).index_select(0, self.ends.view(-1)).view_as(self.ends)
        free = self.taken.index_select(0, first ^ second).logical_not_().float()
        return order, free / free.sum().clamp_(min=1)

    def forward(self, z: Tensor, negatives: tuple[Tensor, Tensor] | None = None) -> Tensor:
        return _Reconstruction.apply(z, self, *(negatives or self.sample()))


class _Reconstruction(torch.autograd.Function):
    """The gradient of a sum over pairs of f(zᵢ·zⱼ) is GZ, for the symmetric sparse G of the slopes of f."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, decoder: PairwiseDecoder, order: Tensor, shares: Tensor) -> Tensor:
        relabelled = z.index_select(0, order)
        linked, unlinked = decoder.upper.products(z, z).neg_(), decoder.upper.products(relabelled, relabelled)
        ctx.decoder = decoder
        ctx.save_for_backward(z, relabelled, order, -decoder.shares * linked.sigmoid(), shares * unlinked.sigmoid())
        return (F.softplus(linked) * decoder.shares + F.softplus(unlinked) * shares).sum()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        z, relabelled, order, pull, push = ctx.saved_tensors
        both, slots = ctx.decoder.both, ctx.decoder.slots
        pulled = both.times(z, (grad * pull).index_select(0, slots))
        pushed = both.times(relabelled, (grad * push).index_select(0, slots))
        inverse = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=order.device))
        return pulled.add_(pushed.index_select(0, inverse)), None, None, None
