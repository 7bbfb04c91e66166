"""The adaptive graph encoder (Cui et al., 2020).

https://arxiv.org/abs/2007.01594
"""

from typing import Any, ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.metrics import davies_bouldin_score
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.clustering import kmeans
from pointspectrum.clustering.count import choose_n_clusters
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.graph import Graph, pair_matrix
from pointspectrum.methods.base.inputs import fit_inputs, scaled_inputs
from pointspectrum.methods.base.method import restored, weights_of
from pointspectrum.methods.base.requirements import need_memory
from pointspectrum.methods.base.rules import COMMON, SHARE, Rule, one_of, whole
from pointspectrum.methods.clusterer import Clusterer
from pointspectrum.nn.encoders import build_encoder
from pointspectrum.nn.layers import Pointwise, shifted_unit_rows
from pointspectrum.nn.precision import mixed_precision
from pointspectrum.training.datamodule import cheapest_features
from pointspectrum.training.learner import Learner, Terms
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.stopping import EarlyStopping
from pointspectrum.training.trainer import train

# The paper fixes the filter's step at 2/3, having found λ_max near 3/2 on each of its graphs.
RADIUS = 1.5
# Pairs are ranked among at most this many nodes, drawn afresh for each update, so that the cost stays linear.
RANKED_NODES = 4096
PROBES = 1 << 18  # the random pairs whose quantiles give the two thresholds


class AGE(Clusterer):
    """Laplacian smoothing, then an encoder that learns from the pairs that it already finds most and least similar.

    The share of all pairs that count as similar moves from `similar_start` to `similar_end` over the epochs, and that
    of dissimilar ones likewise. Clusters come from spectral clustering of the cosine similarities. Of the encoders
    seen at each `update_interval`, the one whose clusters have the lowest Davies–Bouldin index is kept.
    `encoder="linear"` is the paper's; any of PointSpectrum's encoders can take its place.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "encoder": one_of("linear") | COMMON["encoder"],
        "update_interval": whole(1),
        **dict.fromkeys(("similar_start", "similar_end", "dissimilar_start", "dissimilar_end"), SHARE),
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        k: int = 8,
        encoder: str = "linear",
        dim: int = 500,
        similar_start: float = 0.011,
        similar_end: float = 0.001,
        dissimilar_start: float = 0.9,
        dissimilar_end: float = 0.5,
        update_interval: int = 10,
        lr: float = 0.001,
        epochs: int = 400,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.encoder = encoder
        self.dim = dim
        self.similar_start = similar_start
        self.similar_end = similar_end
        self.dissimilar_start = dissimilar_start
        self.dissimilar_end = dissimilar_end
        self.update_interval = update_interval
        self.lr = lr
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    def _fit(self, graph: Graph, runtime: Runtime) -> None:
        need_memory(self, graph, graph.n_nodes * 6 * self.dim)
        self.scaling_ = fit_inputs(self, graph, "raw")
        encoder, features = self._encoder(graph.n_features), self._filtered(graph)
        if graph.n_features <= self.dim:  # X̄ is no larger than the embedding, and an epoch can take only some rows
            features = FilteredFeatures(features.dense())
        learner = AdaptiveLearner(
            encoder,
            features,
            similar=np.linspace(self.similar_start, self.similar_end, self.epochs),
            dissimilar=np.linspace(self.dissimilar_start, self.dissimilar_end, self.epochs),
            update_interval=self.update_interval,
            lr=self.lr,
            n_clusters=self.n_clusters,
        )
        self.history_ = train(learner, self.epochs, runtime, device=self.device)
        self.weights_, self.settings_["n_clusters"] = weights_of(encoder), int(learner.count)
        with torch.no_grad():
            z = encoder(features).cpu()
        self.embedding_ = z.numpy()
        self.spectrum_ = spectral_map(z, int(learner.count), self.seed_).numpy()

    def _embed(self, graph: Graph) -> np.ndarray:
        return restored(self._encoder(graph.n_features), self.weights_)(self._filtered(graph)).numpy()

    def _cluster_space(self, embedding: np.ndarray) -> Tensor:
        return spectral_points(as_tensor(embedding), as_tensor(self.spectrum_))

    def _filtered(self, graph: Graph) -> FilteredFeatures:
        features = scaled_inputs(graph, self.scaling_)
        return cheapest_features(graph.adjacency, features, self.settings_["k"], radius=RADIUS)

    def _encoder(self, n_features: int) -> nn.Sequential:
        name, dim = self.settings_["encoder"], self.settings_["dim"]
        layers = Pointwise(n_features, dim) if name == "linear" else build_encoder(name, n_features, dim)
        # The paper's layer starts at torch's default scale, 1/√6 of He's. Adam's steps are relative to that.
        for weight in layers.parameters():
            weight.data /= 6**0.5
        return nn.Sequential(layers, MinMax())


class MinMax(nn.Module):
    """Scales each row to [0, 1] and then to unit length, so that every cosine is positive.

    Scaling to unit length cancels the division by the range, so only the minimum is subtracted.
    """

    def forward(self, z: Tensor) -> Tensor:
        return shifted_unit_rows(z)


def choose_pairs(z: Tensor, similar: float, dissimilar: float) -> Tensor:
    """The top `similar` share of pairs by inner product, and as many from the bottom `dissimilar` share, as (2, m, 2).

    The two thresholds are quantiles of random pairs. Small graphs get at least one similar pair for each node.
    """
    nodes = torch.randperm(len(z))[:RANKED_NODES]
    count, points = len(nodes), z[nodes]
    similarity = (points @ points.T).cpu()
    similar = min(max(similar, 2 / count), 0.5)
    probes = torch.randint(count * count, (min(PROBES, 16 * count * count),))
    values = similarity.view(-1)[probes]
    low, high = np.quantile(values.numpy(), [dissimilar, 1 - similar], method="nearest")
    close = (similarity >= high).triu_().nonzero()
    close = close[torch.randperm(len(close))[: count + int(similar * count * count)]]  # ties can admit every pair
    far = probes[values <= low]
    far = far[torch.arange(len(close)) % len(far)]
    return nodes[torch.stack([close, torch.stack([far // count, far % count], 1)])]


def spectral_map(z: Tensor, count: int, seed: int) -> Tensor:
    """What `spectral_points` needs: the sum of the rows, then the `count` leading directions of D^-½ Z."""
    total = z.sum(0)
    balanced = z * (z @ total).clamp(min=1e-12).rsqrt()[:, None]
    _, values, axes = randomized_svd(balanced.numpy(), count, random_state=seed)
    return torch.column_stack([total, as_tensor(axes.T * (values > 1e-5) / values.clip(1e-5))])


def spectral_points(z: Tensor, mapping: Tensor) -> Tensor:
    """The leading eigenvectors of D⁻¹ZZᵀ, for normalised-cut clustering of ZZᵀ without forming it."""
    projected = z @ mapping
    return projected[:, 1:] / projected[:, :1].clamp(min=1e-12) * mapping[:, 0].norm()


class AdaptiveLearner(Learner):
    """Cross-entropy on the chosen pairs' inner products. `similar` and `dissimilar` give the shares for each epoch."""

    count: Tensor

    def __init__(
        self,
        encoder: nn.Sequential,
        features: FilteredFeatures,
        *,
        similar: np.ndarray,
        dissimilar: np.ndarray,
        update_interval: int,
        lr: float,
        n_clusters: int | str,
    ) -> None:
        super().__init__(lr)
        self.encoder, self.features = encoder, features
        self.similar, self.dissimilar, self.update_interval = similar, dissimilar, update_interval
        self.register_buffer("count", torch.tensor(0 if n_clusters == "auto" else n_clusters))
        self.best = EarlyStopping(encoder, patience=len(similar))
        self.set_extra_state(torch.zeros(2, 0, 2, dtype=torch.long))

    def losses(self, batch: Any) -> Terms:
        if self.current_epoch % self.update_interval == 0:
            # Before any training the encoder is a random projection, so the first pairs are the smoothed features'.
            points = self.embed_all() if self.current_epoch else self.sketch()
            self.set_extra_state(
                choose_pairs(points, self.similar[self.current_epoch], self.dissimilar[self.current_epoch])
            )
            if self.current_epoch:
                self.keep_if_best(points)
        z = self.embed_paired()
        close, far = self.close.to(self.device), self.far.to(self.device)
        pull, push = F.softplus(-close.sampled(z, z)) @ close.values, F.softplus(far.sampled(z, z)) @ far.values
        return {"loss": (pull + push) / (2 * self.pairs.shape[1])}

    @torch.no_grad()
    def embed_all(self) -> Tensor:
        layers, scale = self.encoder
        with mixed_precision():
            h = layers(self.features)
        return scale(h.float())

    def embed_paired(self) -> Tensor:
        """The embedding of the nodes in the chosen pairs. The paper's linear layer needs only their rows of X̄."""
        (layers, scale), nodes = self.encoder, self.paired.to(self.device)
        with mixed_precision():
            if isinstance(layers, Pointwise) and isinstance(self.features.base, Tensor):
                h = layers(self.features.rows(nodes))
            else:
                h = layers(self.features).index_select(0, nodes)
        return scale(h.float())

    def sketch(self) -> Tensor:
        """Unit vectors whose inner products are close to the cosines of the smoothed features."""
        n_features = self.features.shape[1]
        basis = torch.linalg.qr(torch.randn(n_features, min(n_features, 512), device=self.device)).Q
        return F.normalize(self.features @ basis)

    def keep_if_best(self, z: Tensor) -> None:
        """Keep the encoder's weights if the clusters of `z` have the lowest Davies–Bouldin index so far."""
        z = kmeans.sampled(z, RANKED_NODES, torch.Generator().manual_seed(self.seed)).cpu()
        if not self.count:
            self.count.fill_(choose_n_clusters(z, self.seed))
        points = spectral_points(z, spectral_map(z, int(self.count), self.seed))
        labels = kmeans.nearest(points, kmeans.kmeans(points, min(int(self.count), len(z)), self.seed))
        defined = 1 < len(labels.unique()) < len(z)
        index = davies_bouldin_score(z.numpy(), labels.numpy()) if defined else 1e9 / self.current_epoch
        self.best.should_stop(self.encoder, torch.tensor(index))

    @torch.no_grad()
    def on_train_end(self) -> None:
        self.keep_if_best(self.encoder(self.features))
        self.best.restore(self.encoder)

    def get_extra_state(self) -> Tensor:
        return self.pairs

    def set_extra_state(self, pairs: Tensor) -> None:
        """The loss needs only the `paired` nodes, so `close` and `far` number those alone."""
        self.pairs = pairs
        self.paired, renumbered = pairs.cpu().unique(return_inverse=True)
        self.close, self.far = (SparseMatrix(pair_matrix(part.numpy(), len(self.paired))) for part in renumbered)
