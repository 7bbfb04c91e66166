"""Principal directions of the features."""

import torch
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.team import team
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters.polynomial import Filter

SAMPLE = 100_000  # rows that a covariance comes from
PASSES = 3


def principal_axes(x: Tensor, count: int, operator: Filter | None = None) -> tuple[Tensor, Tensor]:
    """The largest `count` standard deviations of the rows, and their (d, count) directions.

    With an `operator` S, the covariance of x with Sx takes the place of the variance, and Sx that of x.
    """
    picked = sample(len(x), SAMPLE)
    rows = x[picked]
    rows = rows - rows.mean(0)
    covariance = (rows.T @ (operator.power(x, out=x)[picked] if operator else rows)).double() / len(rows)
    variances, directions = torch.linalg.eigh((covariance + covariance.T) / 2)
    return variances.flip(0)[:count].clamp(min=0).sqrt().float(), team().agreed(directions.flip(1)[:, :count].float())


def leading_directions(values: ScaledFeatures, rank: int, operator: Filter | None = None) -> Tensor:
    """An orthonormal (f, rank) basis of the directions in which the nodes vary most, by subspace iteration.

    With the graph's `operator` S, it is the directions in which they vary and agree with their neighbours: the leading
    eigenvectors of XᵀSX. With at most `rank` features, it is the identity.
    """
    n_features = values.shape[1]
    if n_features <= rank:
        return torch.eye(n_features, device=values.device)

    def improved(basis: Tensor) -> Tensor:
        scores = values @ basis
        return torch.linalg.qr(values.transposed_times(operator.power(scores, out=scores) if operator else scores)).Q

    basis = torch.randn(n_features, min(n_features, rank + rank // 2)).to(values.device)
    for _ in range(PASSES):
        basis = improved(basis)
    return basis @ principal_axes(values @ basis, rank, operator)[1]
