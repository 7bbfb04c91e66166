"""What the columns say: whether linked nodes agree in them, and whether they hold groups of their own."""

import math
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.preprocessing import normalize
from torch import Tensor

from pointspectrum.arrays.blocks import Matrix, sample
from pointspectrum.arrays.rows import changed_, column_means
from pointspectrum.clustering.evidence import CHANCE, SAMPLE, correlation, luck
from pointspectrum.clustering.kmeans import kmeans, squared_distances
from pointspectrum.features.axes import leading_directions, principal_axes
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.graph import Graph

# The leading directions that stand for a wide column, and the partners that stand for a node's neighbours. Fewer
# features than this are too few to be split into two halves that each describe the node.
FEW = 16


class Likeness(NamedTuple):
    """Each column's correlation between linked nodes, and the standard errors `z` by which they are alike at all."""

    correlations: np.ndarray
    z: float


class Halves(NamedTuple):
    """How well one half of a node's features is predicted by the other half.

    `z` is the correlation with the node's own other half, in standard errors. It shows groups in the columns.
    `agreement` is the correlation with its partners' other half, over that with its own.
    """

    z: float
    agreement: float


class Neighbours:
    """A sample of the nodes, each with a few partners of its own type.

    The partners are its neighbours or, where a neighbour is of another type and so has other columns, that one's
    neighbours. The methods take the features of the `used` nodes, in their order.
    """

    def __init__(self, graph: Graph) -> None:
        adjacency, rng = graph.adjacency, np.random.default_rng(int(torch.randint(1 << 31, ())))
        degree = np.diff(adjacency.indptr)
        nodes = np.flatnonzero(degree) if graph.n_edges else np.arange(graph.n_nodes)
        nodes = rng.choice(nodes, min(len(nodes), SAMPLE // 2), replace=False)

        def step(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            slots = adjacency.indptr[at] + rng.integers(degree[at])
            return adjacency.indices[slots], adjacency.data[slots]

        rows = np.arange(len(nodes)).repeat(FEW if graph.n_edges else 0)
        end, weight = step(start := nodes[rows])
        if graph.types is not None:
            further, more = step(end)
            across = graph.types[end] != graph.types[start]
            end, weight = np.where(across, further, end), np.where(across, weight * more, weight)
            weight *= (end != start) & (graph.types[end] == graph.types[start])
        self.used = np.union1d(nodes, end)
        self.nodes = self.used.searchsorted(nodes)
        self.partners = sp.csr_matrix((weight, (rows, self.used.searchsorted(end))), (len(nodes), len(self.used)))

    def likeness(self, columns: list[Matrix]) -> Likeness:
        """How alike the nodes and their partners are in each column, which may have several features."""
        products, variances = zip(*map(self._products, columns), strict=True)
        scaled = (terms / variance for terms, variance in zip(products, variances, strict=True))
        found, errors = np.array([_mean_and_error(terms) for terms in scaled]).T
        pooled = np.divide(*_mean_and_error(np.sum(products, 0)))
        best = (found / errors).max() - luck(len(columns))
        # Empirical Bayes: differences between columns count as far as they clearly exceed their errors. Otherwise a
        # few of many equally faint columns would win by luck.
        noise = np.median(errors) ** 2
        spread = max(found.var() - noise * (1 + CHANCE * (2 / len(columns)) ** 0.5), 0)
        shrunk = found.mean() + spread / (spread + noise) * (found - found.mean())
        return Likeness(np.clip(shrunk, 0, 1), float(max(pooled, best)))

    def likeness_along_axes(self, x: Matrix) -> Likeness:
        """`likeness` along the first principal axes, where it shows even if it is too faint for any one column."""
        values = ScaledFeatures(x[self.nodes[: SAMPLE // 4]])
        # The axes of faint groups hardly stand out from the rest, so they are sought in a wide subspace.
        basis = leading_directions(values, 4 * FEW)
        scores = x @ (basis @ principal_axes(values @ basis, FEW // 2)[1]).numpy()
        return self.likeness(np.hsplit(scores, scores.shape[1]))

    def halves(self, x: Matrix, units: np.ndarray) -> Halves:
        """Along the features' leading directions, which come from other nodes than those that are tested."""
        if len(self.nodes) < 4:
            return Halves(0.0, 0.0)
        fitted, tested = np.array_split(np.arange(len(self.nodes)), 2)
        directions = leading_directions(ScaledFeatures(x[self.nodes[fitted]]), FEW // 2)
        scores = half_scores(ScaledFeatures(x), directions, units).numpy()
        mine, around = scores[self.nodes[tested]], normalize(self.partners[tested], "l1") @ scores
        other, linked = np.roll(mine, mine.shape[1] // 2, axis=1), around.any(1)
        own = correlation(mine, other)
        # Each product of two halves occurs twice in `mine`, and the directions are not quite independent.
        return Halves(own * (mine.size / 4) ** 0.5, correlation(around[linked], other[linked]) / max(own, 1e-9))

    def _products(self, column: Matrix) -> tuple[np.ndarray, float]:
        """For each node, its centred values times its partners' mean; and their variance. Empty cells do not count."""
        filled = np.ones(len(column), bool) if isinstance(column, np.ndarray) else np.diff(column.indptr) > 0
        partners = self.partners @ sp.diags(filled.astype(np.float32))
        judged = filled[self.nodes] & (partners @ np.ones(len(filled)) > 0)
        products, nodes = np.zeros(len(self.nodes)), self.nodes[judged]
        if not len(nodes):
            return products, 1.0
        if sp.issparse(column):
            column = column @ leading_directions(ScaledFeatures(column[nodes[: SAMPLE // 4]]), FEW).numpy()
        own, around = column[nodes], normalize(partners[judged], "l1") @ column
        own = own - own.mean(0)
        # Each node is part of the mean, which makes unrelated nodes look opposed by the variance over their number.
        products[judged] = (own * (around - around.mean(0) + own / len(own))).sum(1)
        return products, max(float(np.square(own).sum()) / len(products), 1e-9)


def half_scores(values: ScaledFeatures, directions: Tensor, units: np.ndarray | None = None) -> Tensor:
    """The scores along (f, d) directions, from a random half of the features and from the rest, as (n, 2d).

    The halves share no noise, so whatever predicts one from the other is signal. Features of one of the `units`
    stay together.
    """
    unit = np.arange(len(directions)) if units is None else np.unique_inverse(units).inverse_indices
    first = (torch.randperm(int(unit.max()) + 1) % 2)[unit].to(directions)[:, None]
    scores = values @ torch.cat([directions * first, directions * (1 - first)], 1)
    means = column_means(scores)
    return changed_(scores, lambda block: block.sub_(means))


def is_lumpy(x: Matrix) -> bool:
    """Whether k-means fits the features clearly better than it fits one smooth cloud of their shape.

    This is the gap statistic (Tibshirani, Walther and Hastie, 2001), against a normal cloud and a uniform one.
    """
    values = ScaledFeatures(x[sample(x.shape[0], SAMPLE // 8)])
    points = values @ leading_directions(values, FEW)
    left, deviations, _ = torch.linalg.svd(points - points.mean(0), full_matrices=False)
    points, deviations = left * deviations, deviations / len(points) ** 0.5
    clouds = [torch.randn_like(points) * deviations, torch.rand_like(points) * 12**0.5 * deviations]

    def inertia(cloud: Tensor, count: int) -> float:
        return float(squared_distances(cloud, kmeans(cloud, count, 0, restarts=4)).amin(1).mean())

    # A cloud's inertia varies by about 2 / √n of itself from one draw to the next.
    margin = math.exp(-2 * CHANCE / len(points) ** 0.5)
    counts = [count for count in (2, 4, 8) if 2 * count <= len(points)]
    return any(inertia(points, count) < margin * min(inertia(cloud, count) for cloud in clouds) for count in counts)


def _mean_and_error(terms: np.ndarray) -> tuple[float, float]:
    """An edge may count at both its ends, which halves the number of independent terms."""
    return (float(terms.mean()), float(terms.std() * (2 / len(terms)) ** 0.5) + 1e-6)
