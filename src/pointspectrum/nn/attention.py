"""Graph attention (Veličković et al., 2018), with the proximity weights of DAEGC (Wang et al., 2019)."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.arrays.sparse import SparseMatrix
from pointspectrum.nn.convolutions import NodeFeatures, glorot_weight

PAIRS = 1 << 21  # in a block of rows: few enough that the arrays with a value for each pair stay in the cache


class Neighbourhoods(nn.Module):
    """The pairs over which attention runs: the stored entries M of a matrix that has one in every row."""

    def __init__(self, proximity: sp.csr_matrix) -> None:
        super().__init__()
        # Each block's gradient has a row for every node, so a block must have many more pairs than there are nodes.
        pairs = max(PAIRS, 128 * proximity.shape[0])
        _, starts = np.unique(proximity.indptr[:-1] // pairs, return_index=True)
        self.spans = [slice(start, stop) for start, stop in pairwise([*starts, proximity.shape[0]])]
        self.blocks = nn.ModuleList(_Rows(proximity[span]) for span in self.spans)

    def forward(self, h: Tensor, own: Tensor, other: Tensor) -> Tensor:
        """Σⱼ αᵢⱼhⱼ, where αᵢ is the softmax over j of LeakyReLU(Mᵢⱼ (ownᵢ + otherⱼ))."""
        return torch.cat([block(h, own[span], other) for span, block in zip(self.spans, self.blocks, strict=True)])


class _Rows(nn.Module):
    """Attention for a block of the rows."""

    rows: Tensor

    def __init__(self, proximity: sp.csr_matrix) -> None:
        super().__init__()
        self.matrix = SparseMatrix(proximity)
        rows = np.arange(proximity.shape[0]).repeat(np.diff(proximity.indptr))
        self.register_buffer("rows", torch.from_numpy(rows), persistent=False)

    def forward(self, h: Tensor, own: Tensor, other: Tensor) -> Tensor:
        matrix, rows = self.matrix, self.rows
        sums = own.index_select(0, rows).add_(other.index_select(0, matrix.columns))
        logits = F.leaky_relu_(sums.mul_(matrix.values), 0.2)
        largest = torch.full_like(own, -torch.inf).scatter_reduce_(0, rows, logits.detach(), "amax")
        weights = (logits - largest.index_select(0, rows)).exp_()
        return matrix(h, weights) / torch.segment_reduce(weights, "sum", offsets=matrix.offsets)[:, None]


class GraphAttention(nn.Module):
    """One head, with no bias and no activation."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.weight = glorot_weight(n_in, n_out)
        self.attention = glorot_weight(n_out, 1, 2)

    def forward(self, x: Tensor | NodeFeatures, neighbourhoods: Neighbourhoods) -> Tensor:
        h = x @ self.weight
        return neighbourhoods(h, *(h @ self.attention).T.contiguous())
