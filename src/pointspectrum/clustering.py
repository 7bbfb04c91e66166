"""k-means on an embedding: the centres, their number, and how sure each assignment is."""

import math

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


def kmeans(points: Tensor, n_clusters: int, seed: int, restarts: int = 16) -> Tensor:
    """The (c, d) centres of k-means from the best of `restarts` k-means++ starts.

    The restarts run side by side on a sample, as one matrix product, and the worse half drops out in each round.
    """
    generator = torch.Generator().manual_seed(seed)
    mean = points.mean(0)
    sample = sampled(points, max(SAMPLE, 20 * n_clusters), generator) - mean
    centres = _seeds(sample, n_clusters, restarts, generator)
    while len(centres) > 1:
        centres, fit = _lloyd(sample, centres, 8)
        centres = centres[fit.topk(max(1, len(centres) // 4)).indices]
    return refined(sampled(points, 4 * BLOCK, generator), centres[0] + mean)


def refined(points: Tensor, centres: Tensor, steps: int = 30) -> Tensor:
    """Lloyd's iteration from the given centres."""
    return _lloyd(points, centres[None], steps)[0][0]


def sampled(points: Tensor, count: int, generator: torch.Generator) -> Tensor:
    """At most `count` of the rows."""
    if len(points) <= count:
        return points
    return points.index_select(0, torch.randperm(len(points), generator=generator)[:count].to(points.device))


def _seeds(points: Tensor, count: int, runs: int, generator: torch.Generator) -> Tensor:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007) for each run, as (runs, c, d)."""
    trials, each = 2 + int(math.log(count)), torch.arange(runs, device=points.device)
    draws = torch.rand(count, runs, trials, generator=generator).to(points.device)
    lengths = points.square().sum(1)
    gaps = torch.ones(runs, len(points), device=points.device)
    chosen = []
    for draw in draws:
        reach = gaps.cumsum(1)
        tried = torch.searchsorted(reach, draw * reach[:, -1:]).clamp_(max=len(points) - 1)[
            :, : trials if chosen else 1
        ]
        after = (points[tried] @ points.T).mul_(-2).add_(lengths).add_(lengths[tried, None]).clamp_(min=0)
        if chosen:
            torch.minimum(after, gaps[:, None], out=after)
        best = after.sum(2).argmin(1)
        gaps = after[each, best]
        chosen.append(tried[each, best])
    return points[torch.stack(chosen, 1)]


def _lloyd(points: Tensor, centres: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """Improve (runs, c, d) centres. Also returns each run's fit, which is a constant less half its inertia."""
    runs, count, _ = centres.shape
    sizes = None
    for _ in range(steps):
        flat, before = centres.flatten(0, 1), sizes
        sums, sizes, fit = torch.zeros_like(flat), flat.new_zeros(len(flat), 1), flat.new_zeros(runs)
        for block in points.split(max(256, (1 << 19) // len(flat))):
            scores = torch.addmm(flat.square().sum(1, keepdim=True) / -2, flat, block.T).view(runs, count, -1)
            best = scores.amax(1, keepdim=True)
            members = scores.eq_(best).flatten(0, 1)
            sums.addmm_(members, block)
            sizes += members.sum(1, keepdim=True)
            fit += best.sum((1, 2))
        centres = torch.where(sizes > 0, sums / sizes, flat).view_as(centres)
        if before is not None and (sizes - before).abs().sum() <= 2e-4 * runs * len(points):
            break
    return centres, fit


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
