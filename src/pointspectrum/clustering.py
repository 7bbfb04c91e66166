"""k-means on an embedding: the centres, their number, and how sure each assignment is."""

import torch
import torch.nn.functional as F
from torch import Tensor

SAMPLE = 4096
MOST_CLUSTERS = 64
BLOCK = 1 << 16


def squared_distances(points: Tensor, centres: Tensor) -> Tensor:
    """(n, c) squared distances."""
    cross = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2)
    return cross.add_(torch.linalg.vector_norm(points, dim=1, keepdim=True).square()).clamp_(min=0)


def nearest(points: Tensor, centres: Tensor) -> Tensor:
    """The nearest centre of each point."""
    half = centres.square().sum(1) / -2
    return torch.cat([torch.addmm(half, block, centres.T).max(1).indices for block in points.split(BLOCK)])


def kmeans(points: Tensor, n_clusters: int, seed: int, restarts: int = 10) -> Tensor:
    """The (c, d) centres of the best of `restarts` runs from k-means++ starts."""
    from sklearn.cluster import KMeans
    import warnings

    with warnings.catch_warnings(action="ignore"):
        return torch.from_numpy(
            KMeans(n_clusters, n_init=restarts, random_state=seed).fit(points.cpu().numpy()).cluster_centers_
        ).to(points)


def choose_n_clusters(points: Tensor, seed: int) -> int:
    """The number of clusters with the best silhouette."""
    from sklearn.metrics import silhouette_score

    sample = points[torch.randperm(len(points), generator=torch.Generator().manual_seed(seed))[:1500]]
    best = (-1.0, 1)
    for count in range(2, min(20, len(sample) // 2 + 1)):
        labels = nearest(sample, kmeans(sample, count, seed, 2))
        if len(labels.unique()) > 1:
            best = max(best, (silhouette_score(sample.cpu().numpy(), labels.cpu().numpy()), count))
    return best[1]


def spread(points: Tensor, centres: Tensor) -> float:
    """The temperature of `memberships`."""
    return max(float(squared_distances(points, centres).min(1).values.mean()) / 4, 1e-12)


def memberships(points: Tensor, centres: Tensor, temperature: float) -> Tensor:
    """(n, c) soft assignments."""
    return F.softmax(squared_distances(points, centres) / -temperature, 1)
