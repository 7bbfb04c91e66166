"""Principal directions of the features."""

import torch
from torch import Tensor

from pointspectrum.filters import FilteredFeatures
from pointspectrum.sparse import SparseMatrix

SAMPLE = 200_000  # rows that a covariance comes from


def principal_axes(x: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The largest `count` standard deviations of the rows, and their (d, count) directions."""
    rows = x[:: len(x) // SAMPLE + 1]
    rows = rows - rows.mean(0)
    variances, directions = torch.linalg.eigh((rows.T @ rows).double() / len(rows))
    return variances.flip(0)[:count].clamp(min=0).sqrt().float(), directions.flip(1)[:, :count].float()


def leading_subspace(
    features: FilteredFeatures, rank: int, operator: SparseMatrix | None = None, hops: int = 0
) -> Tensor:
    """An orthonormal (f, rank) basis near the leading eigenvectors of XᵀSʰᵒᵖˢX, by subspace iteration.

    With hops, these are the directions in which nodes both vary and agree with the nodes around them.
    """
    base = features.base
    if features.shape[1] <= rank:
        return torch.eye(features.shape[1], device=features.column_means.device)
    basis = torch.randn(features.shape[1], rank).to(features.column_means.device)
    for _ in range(ITER):
        scores = base @ basis
        for _ in range(hops if operator else 0):
            scores = operator @ scores
        basis = torch.linalg.qr(base.transposed_times(scores) if isinstance(base, SparseMatrix) else base.T @ scores).Q
    return basis


ITER = 3
