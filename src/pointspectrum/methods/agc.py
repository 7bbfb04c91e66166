"""Adaptive graph convolution (Zhang et al., 2019).

https://arxiv.org/abs/1906.01210
"""

from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.blocks import is_large, sample
from pointspectrum.arrays.rows import stacked
from pointspectrum.arrays.singular import SPARE, singular_axes, whitening
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.clustering import kmeans
from pointspectrum.clustering.count import choose_n_clusters
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters.polynomial import Filter
from pointspectrum.graph import Graph
from pointspectrum.methods.base.inputs import fit_inputs, scaled_inputs
from pointspectrum.methods.base.requirements import need_memory
from pointspectrum.methods.base.rules import Rule, one_of, whole
from pointspectrum.methods.clusterer import Clusterer
from pointspectrum.metrics import cohesion
from pointspectrum.training.runtime import Runtime

MOST_HOPS = 60
WIDEST = 2048  # with more features, k is searched for on a random projection, which keeps the distances
SAMPLE = 5000  # nodes that place the centres while k is searched for


class AGC(Clusterer):
    """Spectral clustering of X̄X̄ᵀ, where X̄ = (I − L/2)ᵏX. The embedding is X̄'s leading left singular vectors.

    With `k="auto"` the order grows, up to 60, until the distance within the clusters first rises. On a
    well-connected graph it never does, and smoothing goes on until a few isolated nodes are the only structure left.
    So the search also ends when the clusters lose a twentieth of their modularity.
    """

    rules: ClassVar[dict[str, Rule]] = {"k": whole(0) | one_of("auto")}

    def __init__(
        self, n_clusters: int | str = "auto", *, k: int | str = "auto", random_state: int | None = None
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.random_state = random_state

    def _fit(self, graph: Graph, runtime: Runtime) -> None:
        need_memory(self, graph, graph.n_nodes * (3 * min(graph.n_features, WIDEST) + 200))
        self.scaling_ = fit_inputs(self, graph, "raw")
        values, smoother = ScaledFeatures(scaled_inputs(graph, self.scaling_)), Filter(graph.adjacency, radius=2.0)
        if self.n_clusters == "auto":
            order = 4 if self.k == "auto" else int(self.k)
            scores = smoother.power(values @ _axes(values, smoother, order, 32)[0], order)
            self.settings_["n_clusters"] = choose_n_clusters(F.normalize(scores - scores.mean(0)), self.seed_)
        if self.k == "auto":
            self.settings_["k"] = self._choose_order(graph, values, smoother, runtime)
        axes, lengths = _axes(values, smoother, self.settings_["k"], self.settings_["n_clusters"])
        self.projection_ = whitening(axes, lengths).numpy()
        self.embedding_ = self._embed(graph)

    def _embed(self, graph: Graph) -> np.ndarray:
        scores = ScaledFeatures(scaled_inputs(graph, self.scaling_)) @ as_tensor(self.projection_)
        return Filter(graph.adjacency, radius=2.0).power(scores, self.settings_["k"], scores).numpy()

    def _choose_order(self, graph: Graph, values: ScaledFeatures, smoother: Filter, runtime: Runtime) -> int:
        count, tightest, best = self.settings_["n_clusters"], np.inf, -np.inf
        wide = graph.n_features > WIDEST
        smooth = values @ torch.randn(graph.n_features, WIDEST // 4) if wide else stacked(values.dense, len(values))
        left = smoother.power(values @ _axes(values, smoother, 1, count + 10)[0])
        for order in range(1, MOST_HOPS + 1):
            smooth = smoother.power(smooth, out=smooth if is_large(len(smooth)) else None)
            # One more hop moves the singular vectors little, so a step of subspace iteration keeps up with them.
            right = torch.linalg.qr((left.T @ smooth).T).Q
            left = torch.linalg.svd(smooth @ right, full_matrices=False).U
            points = left[:, :count].contiguous()
            some = points[sample(len(points), max(SAMPLE, 100 * count))]
            labels = kmeans.nearest(points, kmeans.kmeans(some, count, self.seed_))
            distance = distance_within(smooth, labels)
            runtime.progress("choosing k", order, MOST_HOPS)
            modularity = cohesion(graph.adjacency, labels.numpy())["modularity"]
            if distance >= tightest or modularity < best - abs(best) / 20:
                return order - 1
            tightest, best = distance, max(best, modularity)
        return MOST_HOPS


def _axes(values: ScaledFeatures, smoother: Filter, order: int, count: int) -> tuple[Tensor, Tensor]:
    """The leading right singular vectors and values of X̄, from its factors unless multiplying it out is cheaper."""
    # Each pass of the iteration would filter 2 (count + SPARE) columns.
    if values.shape[1] <= 4 * (count + SPARE):
        smooth = stacked(values.dense, len(values))
        smooth = smoother.power(smooth, order, smooth)
        return singular_axes(smooth.matmul, lambda left: (left.T @ smooth).T, len(values), count)
    return singular_axes(
        lambda right: smoother.power(values @ right, order),
        lambda left: values.transposed_times(smoother.power(left, order)),
        len(values),
        count,
    )


def distance_within(points: Tensor, labels: Tensor) -> float:
    """The mean over clusters of the mean squared distance between two members, from sums and with no pairs formed."""
    groups = labels.unique(return_inverse=True)[1]
    squares = kmeans.means(torch.linalg.vector_norm(points, dim=1, keepdim=True).square(), groups)[0]
    return float(2 * (squares[:, 0] - kmeans.means(points, groups)[0].square().sum(1)).mean())
