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
    """The ridge regression's `coefficients`, and clusters of the `embedding` that ends in their `votes`."""

    coefficients: Tensor
    centres: Tensor
    bonus: Tensor
    embedding: Tensor


def votes(x: Tensor, coefficients: Tensor, smooth: Filter) -> Tensor:
    """The smoothed votes of the features x for each cluster, which become the embedding's last columns."""
    return smooth(F.normalize(x @ coefficients)).mul_(SHARE)


def self_trained(z: Tensor, x: Tensor, n_clusters: int, smooth: Filter, seed: int) -> Clusters:
    """Cluster z. Then, a few times over, regress the clusters on the centred features x and cluster again."""
    labels = clustering.nearest(z, *clustering.mixture(z, clustering.merged(z, n_clusters, seed), 30))
    gram = (x.T @ x).double()
    gram.diagonal().add_(RIDGE * gram.diagonal().mean() + 1e-9)
    embedding = F.pad(z, (0, n_clusters))
    for _ in range(ROUNDS):
        means, sizes = clustering.means(x, labels, n_clusters)
        # Xᵀ Y for indicator columns Y of unit length, so that a small cluster counts as much as a large one.
        coefficients = torch.linalg.solve(gram, (means * sizes[:, None].sqrt()).T.double()).float()
        embedding[:, -n_clusters:] = votes(x, coefficients, smooth)
        centres, bonus = clustering.mixture(embedding, clustering.means(embedding, labels, n_clusters)[0], 3)
        labels, before = clustering.nearest(embedding, centres, bonus), labels
        if (labels != before).sum() <= SETTLED * len(z):
            break
    largest_first = labels.bincount(minlength=n_clusters).argsort(descending=True, stable=True)
    return Clusters(coefficients, centres[largest_first], bonus[largest_first], embedding)
