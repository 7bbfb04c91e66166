"""Adaptive graph convolution (Zhang et al., 2019)."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from pointspectrum import clustering
from pointspectrum.filters import smoothing_filter
from pointspectrum.graph import Graph
from pointspectrum.methods.clusterer import Clusterer
from pointspectrum.methods.inputs import fit_inputs, scaled_inputs
from pointspectrum.methods.needs import need_memory
from pointspectrum.methods.rules import Rule, one_of, whole
from pointspectrum.metrics import cohesion
from pointspectrum.sparse import SparseMatrix, as_tensor
from pointspectrum.training.runtime import Runtime

MOST_HOPS = 60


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
        need_memory(self, graph, graph.n_nodes * (5 * graph.n_features + 200))
        self.scaling_ = fit_inputs(self, graph, "raw")
        if self.n_clusters == "auto":
            smooth = self._smoothed(graph, 4 if self.k == "auto" else int(self.k))
            points = F.normalize((smooth - smooth.mean(0)) @ self._axes(smooth, 32)[0])
            self.settings_["n_clusters"] = clustering.choose_n_clusters(points, self.seed_)
        if self.k == "auto":
            self.settings_["k"] = self._choose_order(graph, runtime)
        smooth = self._smoothed(graph, self.settings_["k"])
        self.projection_ = self._projection(smooth).numpy()
        self.embedding_ = (smooth @ as_tensor(self.projection_)).numpy()

    def _embed(self, graph: Graph) -> np.ndarray:
        return (self._smoothed(graph, self.settings_["k"]) @ as_tensor(self.projection_)).numpy()

    def _choose_order(self, graph: Graph, runtime: Runtime) -> int:
        count, tightest, best = self.settings_["n_clusters"], np.inf, -np.inf
        first = self._smoothed(graph, 1)
        left = first @ self._axes(first, count + 10)[0]
        for order, smooth in enumerate(islice(self._orders(graph), 1, MOST_HOPS + 1), 1):
            # One more hop moves the singular vectors little, so a step of subspace iteration keeps up with them.
            right = torch.linalg.qr((left.T @ smooth).T).Q
            left = torch.linalg.svd(smooth @ right, full_matrices=False).U
            points = left[:, :count].contiguous()
            labels = clustering.nearest(points, clustering.kmeans(points, count, self.seed_))
            distance = distance_within(smooth, labels)
            runtime.progress("choosing k", order, MOST_HOPS)
            modularity = cohesion(graph.adjacency, labels.numpy())["modularity"]
            if distance >= tightest or modularity < best - abs(best) / 20:
                return order - 1
            tightest, best = distance, max(best, modularity)
        return MOST_HOPS

    def _orders(self, graph: Graph) -> Iterator[Tensor]:
        """X̄ for k = 0, 1, 2 and so on."""
        features, smoother = scaled_inputs(graph, self.scaling_), SparseMatrix(smoothing_filter(graph.adjacency, 2.0))
        smooth = as_tensor(features.toarray() if isinstance(features, sp.csr_matrix) else features)
        while True:
            yield smooth
            smooth = smoother.times(smooth)

    def _smoothed(self, graph: Graph, order: int) -> Tensor:
        return next(islice(self._orders(graph), order, None))

    def _axes(self, smooth: Tensor, count: int) -> tuple[Tensor, Tensor]:
        _, values, axes = randomized_svd(smooth.numpy(), count, random_state=self.seed_)
        return as_tensor(axes.T), as_tensor(values)

    def _projection(self, smooth: Tensor) -> Tensor:
        """The matrix that takes X̄ to its leading left singular vectors. Those that are rounding noise become zeros."""
        axes, values = self._axes(smooth, self.settings_["n_clusters"])
        return axes * torch.where(values > 1e-5 * values[0], 1 / values, 0)


def distance_within(points: Tensor, labels: Tensor) -> float:
    """The mean over clusters of the mean squared distance between two members, from sums and with no pairs formed."""
    members = F.one_hot(labels.unique(return_inverse=True)[1]).T.float()
    members /= members.sum(1, keepdim=True)
    squares = members @ torch.linalg.vector_norm(points, dim=1).square()
    return float(2 * (squares - (members @ points).square().sum(1)).mean())
