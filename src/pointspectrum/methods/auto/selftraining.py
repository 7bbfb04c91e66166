"""Self-training: the clusters say which features matter, and those features correct the clusters."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum import clustering

ROUNDS = 3
SETTLED = 0.002  # the share of nodes that may still move when the rounds end early
RIDGE = 2.0  # relative to the mean variance of a feature
SHARE = 0.55  # the length of the votes, beside a unit embedding

Filter = Callable[[Tensor], Tensor]


class Clusters(NamedTuple):
    """`centres` and `bonus` live in the space of `with_votes`, for the ridge regression `coefficients`."""

    coefficients: Tensor
    centres: Tensor
    bonus: Tensor
    embedding: Tensor


def with_votes(z: Tensor, x: Tensor, coefficients: Tensor, smooth: Filter) -> Tensor:
    """The embedding z, joined by the smoothed votes of the features x for each cluster."""
    return torch.cat([z, smooth(F.normalize(x @ coefficients)).mul_(SHARE)], 1)


def self_trained(z: Tensor, x: Tensor, n_clusters: int, smooth: Filter, seed: int) -> Clusters:
    """Cluster z. Then, a few times over, regress the clusters on the centred features x and cluster again."""
    labels = clustering.nearest(z, *clustering.mixture(z, clustering.merged(z, n_clusters, seed), 30))
    gram = (x.T @ x).double()
    gram.diagonal().add_(RIDGE * gram.diagonal().mean() + 1e-9)
    for remaining in reversed(range(ROUNDS)):
        means, sizes = clustering.means(x, labels, n_clusters)
        # Xᵀ Y for indicator columns Y of unit length, so that a small cluster counts as much as a large one.
        coefficients = torch.linalg.solve(gram, (means * sizes[:, None].sqrt()).T.double()).float()
        embedding = with_votes(z, x, coefficients, smooth)
        centres, bonus = clustering.mixture(embedding, clustering.means(embedding, labels, n_clusters)[0], 3)
        labels, before = clustering.nearest(embedding, centres, bonus), labels
        if remaining == 0 or (labels != before).sum() <= SETTLED * len(z):
            break
        del embedding
    return Clusters(coefficients, centres, bonus, embedding)
