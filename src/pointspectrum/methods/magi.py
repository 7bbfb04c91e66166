"""Community-aware graph clustering: modularity maximisation as contrastive learning (Liu et al., 2024).

https://arxiv.org/abs/2406.14288
"""

from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.arrays.blocks import spans
from pointspectrum.arrays.sparse import SparseMatrix
from pointspectrum.filters.walks import transition_matrix
from pointspectrum.graph import Graph
from pointspectrum.methods.base.inputs import Words, scaled_inputs
from pointspectrum.methods.base.rules import POSITIVE, SHARE, Rule, whole
from pointspectrum.methods.convolutional import ConvolutionalClusterer
from pointspectrum.nn.convolutions import BiasedLayers, NodeFeatures
from pointspectrum.nn.dropout import Dropout
from pointspectrum.nn.layers import shifted_unit_rows
from pointspectrum.nn.precision import mixed_precision
from pointspectrum.nn.sampling import Walker, random_groups
from pointspectrum.training.learner import Learner, Terms


class MAGI(ConvolutionalClusterer):
    """A GCN trained on −τ log softmaxⱼ(zᵢ · zⱼ / τ) for the nodes j that short walks from i visit most.

    Each node starts `walks` walks of `length` steps, and τ is the `temperature`. The paper's softmax is over all other
    nodes. Here each epoch estimates its denominator within random groups of `group_size` nodes.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "walks": whole(1),
        "length": whole(1),
        "temperature": POSITIVE,
        "slope": SHARE,
        "group_size": whole(4),
    }
    words: ClassVar[Words] = "raw"
    restarts: ClassVar[int] = 64

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        dim: int = 512,
        hidden: int = 1024,
        depth: int = 1,
        slope: float = 0.5,
        dropout: float = 0.1,
        walks: int = 100,
        length: int = 2,
        temperature: float = 0.3,
        group_size: int = 64,
        lr: float = 0.0005,
        weight_decay: float = 0.001,
        epochs: int = 400,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.dim = dim
        self.hidden = hidden
        self.depth = depth
        self.slope = slope
        self.dropout = dropout
        self.walks = walks
        self.length = length
        self.temperature = temperature
        self.group_size = group_size
        self.lr = lr
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    def _floats(self, graph: Graph) -> float:
        width = 12 * self.dim + 6 * self.hidden * (self.depth - 1) + 6 * min(self.group_size, graph.n_nodes)
        return graph.n_nodes * (width + 4 * min(self.walks * self.length, graph.n_nodes)) + 60 * graph.n_edges

    def _network_inputs(self, graph: Graph) -> nn.ModuleList:
        rate, hidden = self.settings_["dropout"], self.settings_["hidden"] if self.settings_["depth"] > 1 else 0
        x, dropout = NodeFeatures(scaled_inputs(graph, self.scaling_), rate), Dropout(rate, graph.n_nodes * hidden)
        return nn.ModuleList([x, self._operator(graph), dropout]).eval()  # `train` turns the dropout on, and off again

    def _encoder(self, n_features: int) -> nn.Module:
        names = ("hidden", "dim", "depth", "slope")
        return ShiftedEncoder(n_features, **{name: self.settings_[name] for name in names})

    def _learner(self, encoder: nn.Module, inputs: nn.ModuleList, graph: Graph) -> Learner:
        positives = positive_pairs(visit_counts(graph.adjacency, self.walks, self.length))
        return CommunityContrast(encoder, inputs, positives, self.settings_)


def visit_counts(adjacency: sp.csr_matrix, walks: int, length: int) -> sp.csr_matrix:
    """How often the walks from each node visit each other node. They follow A + I, and so may stand still."""
    n_nodes = adjacency.shape[0]
    walker, blocks = Walker(adjacency + sp.identity(n_nodes, np.float32, "csr")), []
    for span in spans(n_nodes):
        origins = torch.arange(n_nodes)[span].repeat_interleave(walks)
        at, counts = origins, sp.csr_matrix((len(origins) // walks, n_nodes), dtype=np.float32)
        for _ in range(length):
            at = walker(at, 1)
            counts += sp.csr_matrix(((at != origins).float(), (origins - span.start, at)), counts.shape)
        blocks.append(counts)
    return sp.vstack(blocks, "csr")


def positive_pairs(visits: sp.csr_matrix) -> sp.csr_matrix:
    """Ones where a count is at least the mean of its row's counts, among which the node itself counts as zero."""
    visited = np.diff(visits.indptr)
    means = np.asarray(visits.sum(axis=1)).ravel() / (visited + 1)
    pairs = sp.csr_matrix(
        (visits.data >= means.repeat(visited), visits.indices, visits.indptr), visits.shape, np.float32, copy=True
    )
    pairs.eliminate_zeros()
    return pairs


class ShiftedEncoder(BiasedLayers):
    """Convolutions with a leaky ReLU. Each output row is shifted to a minimum of 0, and has unit length."""

    def __init__(self, n_features: int, hidden: int, dim: int, depth: int, slope: float) -> None:
        super().__init__(n_features, hidden, dim, depth, nn.LeakyReLU(slope))
        self.slope = slope

    def forward(self, x: Any, propagation: Any, dropout: nn.Module | None = None) -> Tensor:
        return shifted_unit_rows(F.leaky_relu_(super().forward(x, propagation, dropout), self.slope))


class CommunityContrast(Learner):
    """Minimises τ log Σⱼ exp(zᵢ · zⱼ / τ) over the other nodes, less the mean zᵢ · zⱼ over node i's `positives`."""

    def __init__(
        self, encoder: nn.Module, inputs: nn.ModuleList, positives: sp.csr_matrix, settings: dict[str, Any]
    ) -> None:
        super().__init__(settings["lr"], settings["weight_decay"])
        self.encoder, self.inputs = encoder, inputs
        self.temperature, self.group_size = settings["temperature"], settings["group_size"]
        shares = transition_matrix(positives)
        self.positives = SparseMatrix((shares + shares.T) / 2)

    def losses(self, batch: Any) -> Terms:
        with mixed_precision():
            return self.objective(self.encoder(*self.inputs))

    def objective(self, z: Tensor) -> dict[str, Tensor]:
        # For a symmetric S the gradient of z · Sz is 2Sz, so one sparse product gives both the value and the gradient.
        similarity = torch.linalg.vecdot(z, self.positives.times(z)).float().mean()
        attraction = similarity.detach() - 2 * similarity
        groups = random_groups(len(z), self.group_size, z.device)
        size = groups.shape[1]
        grouped = z.index_select(0, groups.flatten()).view(*groups.shape, -1)
        logits = ((grouped @ grouped.mT).float() / self.temperature).masked_fill(
            torch.eye(size, dtype=torch.bool, device=z.device), -1e4
        )
        # The other members of a node's group stand for all other nodes.
        repulsion = self.temperature * (logits.logsumexp(2).mean() + np.log(max(len(z) - 1, 1) / max(size - 1, 1)))
        return {"loss": attraction + repulsion, "attraction": attraction, "repulsion": repulsion}
