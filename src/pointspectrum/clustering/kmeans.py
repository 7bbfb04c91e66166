"""k-means on an embedding: the centres, and how sure each assignment is.

It is written in torch, and not taken from scikit-learn, because it runs on the GPU inside a training step, and because
its restarts share one matrix product.
"""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays import blocks

SAMPLE = 4096  # points that the restarts compete on
REFINED = 1 << 15  # points that settle the winning restart
MOST_CENTRES = 1024  # over all restarts, which cost more than they gain beyond this
# A cluster below this share of the mean size holds only outliers. They are set aside, at most STRAY_ROUNDS times.
STRAY, STRAY_ROUNDS = 0.02, 5
# With W the mean squared distance from a point to its centre, PRIOR · W · log(share of the points) comes off a
# cluster's squared distances. A full Gaussian mixture would let the largest cluster grow too much.
PRIOR = 0.1
# Clusters overlap if W exceeds this multiple of the squared distance between neighbouring centres.
OVERLAP = 1.25

# From W and that distance, what takes the place of PRIOR.
Prior = Callable[[Tensor, Tensor], float]


def squared_distances(points: Tensor, centres: Tensor) -> Tensor:
    """(n, c) squared distances."""
    cross = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2)
    return cross.add_(torch.linalg.vector_norm(points, dim=1, keepdim=True).square()).clamp_(min=0)


def nearest(points: Tensor, centres: Tensor, bonus: Tensor | float = 0.0) -> Tensor:
    """The nearest centre of each point. `bonus` comes off each cluster's squared distances."""
    half = (bonus - centres.square().sum(1)) / 2
    return torch.cat([torch.addmm(half, block, centres.T).max(1).indices for block in _blocks(points, len(centres))])


def likeliest(
    points: Tensor, centres: Tensor, temperature: float, bonus: Tensor | float = 0.0
) -> tuple[Tensor, Tensor]:
    """The column and the value of each row's largest `memberships`, without holding them all."""
    offset, found = (bonus - centres.square().sum(1)) / temperature, []
    for block in _blocks(points, len(centres)):
        logits = torch.addmm(offset, block, centres.T, alpha=2 / temperature)
        best, labels = logits.max(1, keepdim=True)
        found.append((labels[:, 0], 1 / logits.sub_(best).clamp_(min=-30).exp_().sum(1)))
    labels, shares = map(torch.cat, zip(*found, strict=True))
    return labels, shares


def _blocks(points: Tensor, n_centres: int) -> tuple[Tensor, ...]:
    """The points in blocks whose scores against the centres stay in the processor's cache."""
    return points.split(max(256, (1 << 18) // n_centres))


def kmeans(points: Tensor, n_clusters: int, seed: int, restarts: int = 16) -> Tensor:
    """The (c, d) centres of k-means from the best of `restarts` k-means++ starts.

    The restarts run side by side on a sample, as one matrix product, and the worse half drops out in each round.
    """
    generator = torch.Generator().manual_seed(seed)
    mean = points.mean(0)
    sample = sampled(points, max(SAMPLE, 20 * n_clusters), generator) - mean
    centres = seeds(sample, n_clusters, max(1, min(restarts, MOST_CENTRES // n_clusters)), generator)
    while len(centres) > 1:
        centres, fit = _lloyd(sample, centres, 8)
        centres = centres[fit.topk(max(1, len(centres) // 4)).indices]
    return refined(sampled(points, max(REFINED, 200 * n_clusters), generator), centres[0] + mean)


def refined(points: Tensor, centres: Tensor, steps: int = 30) -> Tensor:
    """Lloyd's iteration from the given centres."""
    return _lloyd(points, centres[None], steps)[0][0]


def sampled(points: Tensor, count: int, generator: torch.Generator) -> Tensor:
    """At most `count` of the rows."""
    if len(points) <= count:
        return points
    return points.index_select(0, torch.randperm(len(points), generator=generator)[:count].to(points.device))


def seeds(points: Tensor, count: int, runs: int, generator: torch.Generator) -> Tensor:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007) for each run, as (runs, c, d)."""
    trials, each = 2 + int(math.log(count)), torch.arange(runs, device=points.device)
    draws = torch.rand(count, runs, trials, generator=generator).to(points.device)
    lengths = points.square().sum(1)
    gaps = torch.ones(runs, len(points), device=points.device)
    chosen: list[Tensor] = []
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
        for block in _blocks(points, len(flat)):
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


def spread(points: Tensor, centres: Tensor) -> float:
    """The temperature of `memberships`, from the variance within the clusters and in all.

    The two weights make the mean confidence match the share of nodes that are right, on average over the benchmarks.
    """
    sample = points[blocks.sample(len(points), SAMPLE)]
    within, total = squared_distances(sample, centres).amin(1).mean(), sample.var(0, correction=0).sum()
    rivals = math.log(7) / math.log(max(len(centres), 7))  # many distant clusters must not add up to a doubt
    return max(float(0.35 * within + 0.28 * total) * rivals, 1e-12)


def memberships(points: Tensor, centres: Tensor, temperature: float, bonus: Tensor | float = 0.0) -> Tensor:
    """(n, c) soft assignments. `bonus` comes off each cluster's squared distances."""
    return F.softmax(squared_distances(points, centres).sub_(bonus).div_(-temperature), 1)


def _light_prior(within: Tensor, gap: Tensor) -> float:
    """Sizes are ignored where the clusters overlap: most points are doubtful, and the largest would take them all."""
    return 0.0 if within > OVERLAP * gap else PRIOR


def mixture(points: Tensor, centres: Tensor, steps: int, prior: Prior = _light_prior) -> tuple[Tensor, Tensor]:
    """Lloyd's iteration in which, as in a mixture model, a larger cluster claims the doubtful points.

    Returns the centres and their `bonus` for `nearest` and `memberships`.
    """
    mean_square = torch.linalg.vector_norm(points).square() / len(points)
    labels = nearest(points, centres)
    for step in range(steps):
        found, sizes = means(points, labels, len(centres))
        centres = torch.where(sizes[:, None] > 0, found, centres)
        shares = sizes / len(points)
        within = mean_square - shares @ centres.square().sum(1)
        if step == 0:
            weight = prior(within, gap(centres, shares))
        bonus = weight * within * shares.clamp(min=1 / len(points)).log()
        labels, before = nearest(points, centres, bonus), labels
        if (labels != before).sum() <= 5e-4 * len(points):
            break
    return centres, bonus


def gap(centres: Tensor, shares: Tensor) -> Tensor:
    """The squared distance from a point's centre to the next one, as a mean over clusters with these `shares`."""
    return shares @ squared_distances(centres, centres).fill_diagonal_(math.inf).amin(1)


def without_strays(points: Tensor, n_clusters: int, seed: int, restarts: int = 16) -> Tensor:
    """The centres of `mixture` from k-means, where none is spent on a few far points.

    Isolated nodes are such points after a filter, which shrinks every other row.
    """
    for _ in range(STRAY_ROUNDS):
        centres, bonus = mixture(points, kmeans(points, n_clusters, seed, restarts), 30)
        labels = nearest(points, centres, bonus)
        stray = (labels.bincount(minlength=n_clusters) < STRAY * len(points) / n_clusters)[labels]
        if not stray.any():
            break
        points = points[~stray]
    return centres


def means(points: Tensor, labels: Tensor, count: int = 0) -> tuple[Tensor, Tensor]:
    """The mean and the size of each group."""
    sizes = labels.bincount(minlength=count)
    sums = F.embedding_bag(labels.argsort(stable=True), points, sizes.cumsum(0) - sizes, mode="sum")
    return sums / sizes.clamp(min=1)[:, None], sizes
