"""Principal directions of the features."""

import torch
from torch import Tensor

from pointspectrum.filtered import FilteredFeatures
from pointspectrum.sparse import SparseMatrix

SAMPLE = 200_000  # rows that a covariance comes from
PASSES = 3


def principal_axes(x: Tensor, count: int, partner: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The largest `count` standard deviations of the rows, and their (d, count) directions.

    With a `partner` Sx, for a symmetric S, the covariance between the two takes the place of the variance.
    """
    step = len(x) // SAMPLE + 1
    rows = x[::step] - x[::step].mean(0)
    covariance = (rows.T @ (rows if partner is None else partner[::step])).double() / len(rows)
    variances, directions = torch.linalg.eigh((covariance + covariance.T) / 2)
    return variances.flip(0)[:count].clamp(min=0).sqrt().float(), directions.flip(1)[:, :count].float()


def leading_directions(features: FilteredFeatures, rank: int, operator: SparseMatrix | None = None) -> Tensor:
    """An orthonormal (f, rank) basis of the directions in which the nodes vary most, by subspace iteration.

    With the graph's `operator` S, it is the directions in which they vary and agree with their neighbours: the leading
    eigenvectors of XᵀSX. With at most `rank` features, it is the identity.
    """
    base, (_, n_features), device = features.base, features.shape, features.column_means.device
    if n_features <= rank:
        return torch.eye(n_features, device=device)
    basis = torch.randn(n_features, min(n_features, rank + rank // 2)).to(device)
    for _ in range(PASSES):
        scores = operator.times(base @ basis) if operator else base @ basis
        basis = torch.linalg.qr(base.transposed_times(scores) if isinstance(base, SparseMatrix) else base.T @ scores).Q
    scores = base @ basis
    return basis @ principal_axes(scores, rank, operator.times(scores) if operator else None)[1]
