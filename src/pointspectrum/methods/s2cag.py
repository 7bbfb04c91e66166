"""Spectral subspace clustering for attributed graphs, and its modularity variant M-S2CAG (Lin et al., 2025).

https://arxiv.org/abs/2411.11074
"""

from typing import ClassVar

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import softmax
from sklearn.preprocessing import normalize
from torch import Tensor

from pointspectrum.arrays.singular import singular_axes, whitening
from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.clustering import kmeans
from pointspectrum.clustering.count import choose_n_clusters
from pointspectrum.filters import degrees, normalised, renormalised
from pointspectrum.filters.spectral import chebyshev_sum
from pointspectrum.graph import Graph
from pointspectrum.methods.base.inputs import fit_inputs, scaled_inputs
from pointspectrum.methods.base.requirements import need_memory
from pointspectrum.methods.base.rules import POSITIVE, Rule, number, one_of
from pointspectrum.methods.clusterer import Clusterer
from pointspectrum.training.runtime import Runtime

AXES_TO_COUNT = 32  # the singular vectors on which n_clusters="auto" is decided
PASSES = 12  # of subspace iteration
NARROW = 8  # with at most this many features for each cluster, forming Z once is far cheaper than all the passes
ROUNDS = 100  # the most steps of the rounding


class S2CAG(Clusterer):
    """Spectral clustering of the affinity ZZᵀ, where Z = Σₜ αᵗPᵗX̂ sums the hops from 0 to `k`.

    P is a lazy random walk, and X̂ = diag(XXᵀ1)^-½ X. An `alpha` above 1 favours the last hops.
    The embedding has a column for each cluster, and `variant` says which:

    - "modularity": the leading eigenvectors of ZZᵀ − γ ddᵀ / Σd, where d = ZZᵀ1.
    - "conductance": the leading eigenvectors of ZZᵀ, without the first.

    ZZᵀ is never formed, and Z only if it has few columns.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "variant": one_of("modularity", "conductance"),
        "alpha": POSITIVE,
        "gamma": number("a number from 0 to 1", lambda value: 0 <= value <= 1),
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        variant: str = "modularity",
        k: int = 10,
        alpha: float = 0.9,
        gamma: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.variant = variant
        self.k = k
        self.alpha = alpha
        self.gamma = gamma
        self.random_state = random_state

    def _fit(self, graph: Graph, runtime: Runtime) -> np.ndarray:
        count = AXES_TO_COUNT if self.n_clusters == "auto" else int(self.n_clusters)
        assert graph.features is not None
        stored = graph.features.size  # of a sparse matrix, only the values that it holds
        columns = 10 * (count + 10) + 2 * min(2 * graph.n_features, NARROW * count)
        need_memory(self, graph, graph.n_nodes * columns + 30 * graph.n_edges + 12 * stored)
        self.scaling_ = fit_inputs(self, graph, "tf-idf")
        features = self._features(graph)
        self.totals_ = degrees(features.T)
        z = self._smoothed(graph, features)
        if features.shape[1] <= NARROW * count:
            z.form(count)
        axes, lengths = self._axes(z, count)
        if self.n_clusters == "auto":
            count = choose_n_clusters(z.times(axes), self.seed_)
        # Columns of zeros make up for a rank below the count, and √n gives each entry a mean square of 1.
        projection = whitening(axes, lengths)[:, :count] * graph.n_nodes**0.5
        projection = F.pad(projection, (0, count - projection.shape[1]))
        vectors = z.times(projection)
        # The rounding depends on the vectors' signs. They are those of a QR factorisation, the authors' last step.
        signs = torch.where(torch.linalg.qr(vectors, mode="r").R.diagonal() < 0, -1, 1)
        self.projection_, self.embedding_ = (projection * signs).numpy(), (vectors * signs).numpy()
        centres, gains = rounded(vectors * signs)
        self.gains_ = gains.numpy()
        return centres.numpy()

    def _axes(self, z: "Smoothed", count: int) -> tuple[Tensor, Tensor]:
        """Axes V in the space of the features such that ZV holds the variant's eigenvectors, and their lengths."""
        if self.variant == "conductance":
            axes, lengths = singular_axes(z.times, z.transposed_times, z.n_nodes, count + 1, PASSES)
            return (axes[:, 1:], lengths[1:]) if len(lengths) > 1 else (axes, lengths)
        # The modularity matrix is Z(I − γuuᵀ)Zᵀ, where u is the direction of Z's mean row.
        u = F.normalize(z.transposed_times(torch.ones(z.n_nodes, 1)), dim=0)

        def shrunk(v: Tensor) -> Tensor:
            """(I − γuuᵀ)^½ v."""
            return v - (1 - (1 - self.gamma) ** 0.5) * u @ (u.T @ v)

        axes, lengths = singular_axes(
            lambda v: z.times(shrunk(v)), lambda left: shrunk(z.transposed_times(left)), z.n_nodes, count, PASSES
        )
        return shrunk(axes), lengths

    def _features(self, graph: Graph) -> sp.csr_matrix:
        """X with unit rows. An affinity must not be negative, so each measurement becomes its two signed parts."""
        x = sp.csr_matrix(scaled_inputs(graph, self.scaling_))
        if self.scaling_["kind"] == "standardised":
            x = sp.hstack([x, -x], "csr").maximum(0)
        return normalize(x)

    def _smoothed(self, graph: Graph, features: sp.csr_matrix) -> "Smoothed":
        affinities = features @ self.totals_
        x = sp.diags(np.where(affinities > 0, affinities, 1) ** -0.5) @ features
        return Smoothed(graph.adjacency, x, self.settings_["k"], self.settings_["alpha"])

    def _embed(self, graph: Graph) -> np.ndarray:
        return self._smoothed(graph, self._features(graph)).times(as_tensor(self.projection_)).numpy()

    def _memberships(self, embedding: np.ndarray) -> np.ndarray:
        return softmax(2 * embedding @ self.centres_.T * self.gains_ / self.temperature_, axis=1)


class Smoothed:
    """Z = Σₜ αᵗPᵗX / Σₜ αᵗ, left as its factors. P = R⁻¹(Â + I), where R holds the row sums of Â + I.

    P = R^-½ M R^½ for a symmetric M with eigenvalues in [0, 1]. There a short Chebyshev series equals the sum to six
    decimals, so 175 hops take about 45 products.
    """

    def __init__(self, adjacency: sp.csr_matrix, x: sp.csr_matrix, hops: int, alpha: float) -> None:
        self.n_nodes, self.x = adjacency.shape[0], SparseMatrix(x)
        identity = sp.identity(self.n_nodes, np.float32, "csr")
        lazy = renormalised(adjacency) + identity
        self.root = as_tensor(degrees(lazy)).float().sqrt()[:, None]
        self.operator = SparseMatrix(2 * normalised(lazy) - identity, symmetric=True)  # M, stretched to [−1, 1]
        powers = Polynomial(softmax(np.arange(hops + 1) * np.log(alpha)))
        self.series = Chebyshev.interpolate(powers, hops, domain=[0, 1]).trim(1e-6).coef
        self.formed: Tensor | None = None

    def form(self, width: int) -> None:
        """Multiply the factors out, `width` columns at a time."""
        self.formed = torch.cat([self.times(part) for part in torch.eye(self.x.shape[1]).split(width, 1)], 1)

    def times(self, right: Tensor) -> Tensor:
        if self.formed is not None:
            return self.formed @ right
        return self._filtered(self.x.times(right) * self.root) / self.root

    def transposed_times(self, left: Tensor) -> Tensor:
        if self.formed is not None:
            return self.formed.T @ left
        return self.x.transposed_times(self._filtered(left / self.root) * self.root)

    def _filtered(self, rows: Tensor) -> Tensor:
        rows = rows.contiguous()
        return chebyshev_sum(self.operator, lambda term: rows * self.series[term], len(self.series) - 1)


def rounded(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """SNEM rounding: each row joins the cluster with the largest row · mean · √size, until none moves.

    Returns each cluster's mean, and its gain: √size over that of a cluster of the average size.
    """
    labels, (n_rows, count) = vectors.argmax(1), vectors.shape
    for _ in range(ROUNDS):
        centres, sizes = kmeans.means(vectors, labels, count)
        gains = (sizes * count / n_rows).sqrt()
        labels, before = (vectors @ centres.T * gains).argmax(1), labels
        if labels.equal(before):
            break
    return centres, gains
