"""Self-training: the clusters say which features matter, and those features correct the clusters."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import Rows, changed_, stacked
from pointspectrum.arrays.team import team
from pointspectrum.clustering import kmeans

ROUNDS = 5
SAMPLE = 100_000  # nodes
SETTLED = 0.002  # the share of nodes that may still move when the rounds end early
RIDGE = 2.0  # relative to the mean variance of a feature
# Votes make the clusters tighter, so sizes can count for more than in `kmeans.mixture`: up to PRIOR times the variance
# within a cluster, but never over REACH times the squared distance to the next, where the largest would take all.
PRIOR, REACH = 0.3, 0.15

Smooth = Callable[[Tensor], Tensor]


class Ballot(NamedTuple):
    """How votes are counted. A vote `against` a cluster says little about the others, so by default it is dropped."""

    against: bool = False
    length: float = 0.7  # of a node's smoothed votes, beside its unit embedding


class Clusters(NamedTuple):
    """The ridge regression's `coefficients` for features less their `mean`, and the clusters of the embedding."""

    mean: Tensor | None
    coefficients: Tensor | None
    centres: Tensor
    bonus: Tensor


def widened(z: Tensor, n_clusters: int) -> Tensor:
    """The embedding: z, with a column for each cluster's votes."""
    return stacked(lambda span: F.pad(z[span], (0, n_clusters)), len(z)) if n_clusters else z


def cast_votes(embedding: Tensor, x: Rows, mean: Tensor, coefficients: Tensor, smooth: Smooth, ballot: Ballot) -> None:
    """Fill the embedding's last columns with the smoothed votes of the features x for each cluster."""
    votes = embedding[:, -coefficients.shape[1] :]
    offset = -mean @ coefficients

    def cast(span: slice) -> Tensor:
        raw = torch.addmm(offset, x(span), coefficients)
        return F.normalize(raw if ballot.against else raw.relu_())

    changed_(smooth(stacked(cast, len(votes), votes)), lambda block: block.mul_(ballot.length))


def size_prior(within: Tensor, gap: Tensor) -> float:
    return min(PRIOR, float(REACH * gap / within.clamp(min=1e-9)))


def self_trained(embedding: Tensor, x: Rows, start: Tensor, smooth: Smooth) -> Clusters:
    """Cluster a `widened` embedding. Then, a few times over, regress the clusters on x, vote, and cluster again.

    Large graphs give the centres and the regression a sample of their nodes. Every node votes.
    """
    n_clusters, width = start.shape
    voting = embedding.shape[1] > width
    picked = sample(len(embedding), SAMPLE if voting else SAMPLE // 4)
    z = embedding[picked, :width].contiguous()
    if not voting:
        return Clusters(None, None, *_largest_first(z, *kmeans.mixture(z, start, 1)))
    labels = kmeans.nearest(z, *kmeans.mixture(z, start, 30, size_prior))
    del z
    known = x(picked)
    mean = known.mean(0)
    known -= mean
    gram = (known.T @ known).double()
    gram.diagonal().add_(RIDGE * gram.diagonal().mean() + 1e-9)
    for _ in range(ROUNDS):
        means, sizes = kmeans.means(known, labels, n_clusters)
        # Xᵀ Y for indicator columns Y of unit length, so that a small cluster counts as much as a large one.
        coefficients = team().agreed(torch.linalg.solve(gram, (means * sizes[:, None].sqrt()).T.double()).float())
        cast_votes(embedding, x, mean, coefficients, smooth, Ballot())
        points = embedding[picked]
        centres, bonus = kmeans.mixture(points, kmeans.means(points, labels, n_clusters)[0], 3, size_prior)
        labels, before = kmeans.nearest(points, centres, bonus), labels
        if team().agreed((labels != before).sum()) <= SETTLED * len(points):
            break
    return Clusters(mean, coefficients, *_largest_first(points, centres, bonus))


def _largest_first(points: Tensor, centres: Tensor, bonus: Tensor) -> tuple[Tensor, Tensor]:
    order = (
        kmeans.nearest(points, centres, bonus).bincount(minlength=len(centres)).argsort(descending=True, stable=True)
    )
    return team().agreed(centres[order]), team().agreed(bonus[order])
