"""The paper's LightningModule: an encoder, the pairwise decoder and ClusterNet, trained on Eq. 8."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.team import team
from pointspectrum.clustering.count import choose_n_clusters, most_centres
from pointspectrum.clustering.kmeans import without_strays
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.graph import Graph
from pointspectrum.methods.pointspectrum.start import steadied
from pointspectrum.nn.clusternet import HEADS, clustering_loss, target_distribution
from pointspectrum.nn.decoder import PairwiseDecoder
from pointspectrum.nn.dropout import Dropout
from pointspectrum.nn.encoders import build_encoder
from pointspectrum.nn.sampling import PairSampler
from pointspectrum.training.learner import Learner, Terms

# Weight decay acts as a prior, so it shrinks in proportion as the evidence grows beyond this many edges.
DECAY_EDGES = 5000
# The default warm-up, in epochs for each of the encoder's layers: a deeper encoder learns more slowly.
WARMUP = 30
SAMPLE = 100_000  # the most nodes that place the centres


class PointSpectrumModule(Learner):
    """Encodes the filtered features X̄ to Z, and minimises α·L_r + β·L_c (https://arxiv.org/abs/2109.02358).

    The first `warmup` epochs leave L_c out. Then k-means places the centres. A `WeightSchedule` callback can change
    `alpha` or `beta` from epoch to epoch. The parameters are those of `PointSpectrum`, and also:

    Parameters
    ----------
    graph : Graph
        Its edges are what the decoder rebuilds.
    n_features : int, optional
        The width of X̄, where it is not the graph's.
    decoder : optional
        In place of a `PairwiseDecoder` of the whole graph.
    """

    divides_work: ClassVar[bool] = True
    rests_parameters: ClassVar[bool] = True  # the centres, during the warm-up
    target: Tensor

    def __init__(
        self,
        graph: Graph,
        n_clusters: int | str = "auto",
        *,
        encoder: str = "pointnetst",
        dim: int = 100,
        depth: int = 1,
        dropout: float = 0.2,
        lr: float = 0.01,
        weight_decay: float = 2e-3,
        alpha: float = 1.0,
        beta: float = 2.0,
        clusternet: str = "centres",
        warmup: int | None = None,
        start_hops: int = 10,
        update_interval: int = 25,
        permute: str | None = None,
        n_features: int | None = None,
        decoder: PairwiseDecoder | PairSampler | None = None,
    ) -> None:
        super().__init__(lr, weight_decay * DECAY_EDGES / max(graph.n_edges, DECAY_EDGES))
        self.encoder = build_encoder(encoder, n_features or graph.n_features, dim, depth)
        self.decoder = decoder or PairwiseDecoder(graph)
        self.dropout = Dropout(dropout, self.decoder.n_rows * dim)
        self.head = HEADS[clusternet](most_centres(graph.n_nodes) if n_clusters == "auto" else int(n_clusters), dim)
        self.register_buffer("target", torch.zeros(self.head.count, self.decoder.n_rows))

        n_layers = 1 + sum(isinstance(part, nn.ReLU) for part in self.encoder.modules())
        self.warmup = WARMUP * n_layers if warmup is None else warmup
        self.n_clusters, self.alpha, self.beta, self.start_hops = n_clusters, alpha, beta, start_hops
        self.update_interval, self.permute, self.adjacency = update_interval, permute, graph.adjacency

    def forward(self, features: FilteredFeatures) -> Tensor:
        """Z = f(X̄), the (n, dim) embedding (Eq. 3)."""
        return self.encoder(features)

    @torch.no_grad()
    def memberships(self, z: Tensor) -> Tensor:
        """Q, the (n, c) soft assignments of embedded nodes to the clusters. Call `eval()` first."""
        return self.head(z).exp().T

    def losses(self, features: FilteredFeatures) -> Terms:
        beta = self.beta if self.current_epoch >= self.warmup else 0.0
        reconstruction, clustering = self.terms(features, with_clustering=beta > 0)
        return {
            "loss": self.alpha * reconstruction + beta * clustering,  # Eq. 8
            "reconstruction": reconstruction,
            "clustering": clustering,
            "alpha": self.alpha,
            "beta": beta,
        }

    def terms(self, features: FilteredFeatures, with_clustering: bool) -> tuple[Tensor, Tensor | float]:
        """L_r and L_c."""
        z = self.shuffled(features) if self.permute else self(features)
        if self.centres_due():
            self.place_centres(z.detach())
        z = self.dropout(z)

        reconstruction = self.decoder(z)  # Eq. 5: −log σ(zᵢ·zⱼ) over edges, −log(1 − σ(zᵢ·zₖ)) over non-edges
        if not with_clustering:
            return reconstruction, 0.0
        log_q = self.head(z)
        p = self.target[: self.head.count]
        if self.target_due():
            p.copy_(target_distribution(log_q.detach().exp()))  # Eq. 7: pᵢⱼ ∝ qᵢⱼ² / Σᵢ qᵢⱼ
        return reconstruction, clustering_loss(log_q, p)  # Eq. 6: KL(P ‖ Q)

    def shuffled(self, features: FilteredFeatures) -> Tensor:
        """Z from the rows of X̄ in a random order (Table 1). With permute="graph", each row goes back to its node."""
        order = torch.randperm(features.shape[0], device=self.device)
        z = self(features.permuted(order))
        return z if self.permute == "rows" else z.index_select(0, order.argsort())

    def centres_due(self) -> bool:
        """At the end of the warm-up. Without one, a given number of centres keep their random start."""
        return self.current_epoch == self.warmup and (self.warmup > 0 or self.n_clusters == "auto")

    def target_due(self) -> bool:
        return (self.current_epoch - self.warmup) % self.update_interval == 0

    def place_centres(self, z: Tensor, to_train: bool = True) -> None:
        """By k-means. Centres that L_c is `to_train` are also steadied by the edges, unless z is only a sample."""
        # k-means cannot take NaN. The loss is NaN too then, and that is what gets reported.
        points = self.head.space(z[sample(len(z), SAMPLE)].to(self.device)).nan_to_num()
        count, edges = self.n_clusters, self.adjacency if len(points) == self.adjacency.shape[0] else None
        if count == "auto":
            count = min(choose_n_clusters(points - points.mean(0), self.seed, edges), self.head.count)
        # k-means with a prior on the clusters' sizes, which spends no centre on a few outliers.
        centres = without_strays(points, int(count), self.seed)
        if to_train and self.start_hops and edges is not None:
            centres = steadied(centres, points, edges, self.start_hops, self.seed)
        self.head.start_from(team().agreed(centres))

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Weight decay keeps the decoder from overfitting, so it rises and falls with α."""
        optimizer.param_groups[0]["weight_decay"] = self.alpha * self.weight_decay

    @torch.no_grad()
    def on_train_end(self) -> None:
        """L_c has not trained the centres if β is 0 or training stopped in the warm-up, so k-means places them."""
        if not self.latest.get("beta", 1):
            batches: Any = self.trainer.train_dataloader
            self.place_centres(self(next(iter(batches))), to_train=False)
