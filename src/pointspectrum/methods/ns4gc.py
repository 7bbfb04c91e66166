"""Node similarity matrix guided contrastive graph clustering (Liu et al., 2024).

https://arxiv.org/abs/2408.03765
"""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.graph import Graph
from pointspectrum.methods.base.inputs import Words
from pointspectrum.methods.base.rules import NOT_NEGATIVE, POSITIVE, SHARE, Rule, whole
from pointspectrum.methods.convolutional import ConvolutionalClusterer
from pointspectrum.nn.augmentations import EdgeDropping, MaskedFeatures
from pointspectrum.nn.convolutions import BiasedLayers
from pointspectrum.nn.layers import unit_rows
from pointspectrum.nn.sampling import random_groups
from pointspectrum.training.learner import Learner, Terms


class NS4GC(ConvolutionalClusterer):
    """A GCN embeds two random views of the graph at unit length, and S = Z₁Z₂ᵀ is trained to resemble A + I.

    The loss is −mean Sᵢᵢ − λ mean Sᵢⱼ over the edges + γ mean σ((Sᵢⱼ − s) / τ) over the other pairs, where λ is
    `neighbour_weight`, γ `sparsity_weight`, s `threshold` and τ `temperature`. The paper takes all other pairs. Here
    each epoch takes those within random groups of `group_size` nodes.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "neighbour_weight": NOT_NEGATIVE,
        "sparsity_weight": NOT_NEGATIVE,
        "threshold": SHARE,
        "temperature": POSITIVE,
        "group_size": whole(4),
        **dict.fromkeys(("edge_drop_1", "edge_drop_2", "feature_drop_1", "feature_drop_2"), SHARE),
    }
    words: ClassVar[Words] = "sum"
    restarts: ClassVar[int] = 64

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        dim: int = 64,
        hidden: int = 256,
        depth: int = 2,
        neighbour_weight: float = 1.0,
        sparsity_weight: float = 1.0,
        threshold: float = 0.6,
        temperature: float = 0.1,
        edge_drop_1: float = 0.3,
        edge_drop_2: float = 0.3,
        feature_drop_1: float = 0.2,
        feature_drop_2: float = 0.2,
        group_size: int = 128,
        lr: float = 0.001,
        weight_decay: float = 1e-5,
        epochs: int = 200,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.dim = dim
        self.hidden = hidden
        self.depth = depth
        self.neighbour_weight = neighbour_weight
        self.sparsity_weight = sparsity_weight
        self.threshold = threshold
        self.temperature = temperature
        self.edge_drop_1 = edge_drop_1
        self.edge_drop_2 = edge_drop_2
        self.feature_drop_1 = feature_drop_1
        self.feature_drop_2 = feature_drop_2
        self.group_size = group_size
        self.lr = lr
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    def _floats(self, graph: Graph) -> float:
        return 2 * super()._floats(graph) + 6 * graph.n_nodes * min(self.group_size, graph.n_nodes)

    def _encoder(self, n_features: int) -> nn.Module:
        hidden, dim, depth = (self.settings_[name] for name in ("hidden", "dim", "depth"))
        return UnitEncoder(n_features, hidden, dim, depth, nn.SELU())

    def _learner(self, encoder: nn.Module, inputs: nn.ModuleList, graph: Graph) -> Learner:
        return SimilarityGuidance(encoder, inputs, graph, self.settings_)


class UnitEncoder(BiasedLayers):
    def forward(self, x: Any, propagation: Any, dropout: nn.Module | None = None) -> Tensor:
        return unit_rows(super().forward(x, propagation, dropout))


class SimilarityGuidance(Learner):
    """Minimises the loss of `NS4GC`, whose parameters are the `settings`."""

    ends: Tensor

    def __init__(self, encoder: nn.Module, inputs: nn.ModuleList, graph: Graph, settings: dict[str, Any]) -> None:
        super().__init__(settings["lr"], settings["weight_decay"])
        self.encoder, self.settings = encoder, settings
        self.inputs: Any = inputs
        self.edges, self.edge_dropping = SparseMatrix(graph.adjacency), EdgeDropping(graph.adjacency)
        self.register_buffer("ends", as_tensor(np.stack(graph.adjacency.tocoo().coords)).long(), persistent=False)

    def view(self, number: int) -> Tensor:
        x = MaskedFeatures(self.inputs[0], self.settings[f"feature_drop_{number}"])
        return self.encoder(x, self.edge_dropping(self.settings[f"edge_drop_{number}"]))

    def losses(self, batch: Any) -> Terms:
        return self.objective(self.view(1), self.view(2))

    def objective(self, z1: Tensor, z2: Tensor) -> dict[str, Tensor]:
        own, linked, weights = (z1 * z2).sum(1), self.edges.sampled(z1, z2), self.edges.values
        alignment = -own.mean()
        neighbours = -(linked @ weights) / weights.sum().clamp(min=1e-30)
        sparsity = self.sparsity(z1, z2, own, linked)
        loss = alignment + self.settings["neighbour_weight"] * neighbours + self.settings["sparsity_weight"] * sparsity
        return {"loss": loss, "alignment": alignment, "neighbours": neighbours, "sparsity": sparsity}

    def sparsity(self, z1: Tensor, z2: Tensor, own: Tensor, linked: Tensor) -> Tensor:
        """The mean penalty within random groups: that of all their pairs, less those of the loops and the edges."""
        groups = random_groups(len(z1), self.settings["group_size"], z1.device)
        (count, size), members = groups.shape, groups.flatten()
        left, right = (z.index_select(0, members).view(count, size, -1) for z in (z1, z2))
        group = members.new_full((len(z1),), -1)
        group[members] = torch.arange(len(members), device=z1.device) // size
        source, target = group[self.ends]
        inside = (source == target) & (source >= 0)
        total = self.penalty(left @ right.mT).sum() - self.penalty(own[members]).sum()
        total = total - (self.penalty(linked) * inside).sum()
        return total / (count * size * (size - 1) - inside.sum()).clamp(min=1)

    def penalty(self, similarity: Tensor) -> Tensor:
        return (similarity - self.settings["threshold"]).div_(self.settings["temperature"]).sigmoid_()
