"""The paper's LightningModule on mini-batches, whose losses are unbiased estimates of the whole graph's."""

import copy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import summed
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.graph import Graph
from pointspectrum.methods.pointspectrum.module import SAMPLE, PointSpectrumModule
from pointspectrum.nn.blockwise import Blockwise
from pointspectrum.nn.clusternet import clustering_loss, target_distribution
from pointspectrum.nn.sampling import PairSampler


class BatchedPointSpectrum(PointSpectrumModule):
    """A step scores `batch_size` edges and as many random pairs. L_c covers the nodes of the random pairs.

    The target P is not stored. At each update, the encoder and the head are copied to a `teacher`, and one pass over
    the graph sums the clusters' sizes. Those give P for any batch, so a step and a checkpoint keep their size on any
    graph.
    """

    decoder: PairSampler
    sizes: Tensor

    def __init__(self, graph: Graph, n_clusters: int | str = "auto", *, batch_size: int, **settings: Any) -> None:
        super().__init__(graph, n_clusters, decoder=PairSampler(graph, batch_size), **settings)
        del self.target
        self.blockwise = Blockwise(self.encoder)
        self.teacher = copy.deepcopy(nn.ModuleList([self.blockwise, self.head])).requires_grad_(False)
        self.register_buffer("sizes", torch.zeros(self.head.count))

    def forward(self, features: FilteredFeatures) -> Tensor:
        """Z for every node, a block at a time and without gradients."""
        return self.blockwise.whole(features)

    def terms(self, features: FilteredFeatures, with_clustering: bool) -> tuple[Tensor, Tensor | float]:
        self.update_from_whole_graph(features, with_clustering)
        nodes, shares = self.decoder()
        # Under DDP each process scores its own part of the pairs, scaled so that their mean is the whole loss.
        size, mine = self.decoder.size, self.ranks.part(self.decoder.size)
        nodes = nodes[..., mine]
        z = self.blockwise(features, nodes.flatten()).unflatten(0, nodes.shape)
        if self.dropout.rate:
            z = z * self.dropout.mask((2, 2, size, z.shape[-1]))[:, :, mine]

        one, other = z.unbind()
        linked, unlinked = (one * other).sum(-1).unbind()
        errors = F.softplus(torch.stack([-linked, unlinked]))  # Eq. 5: −log σ(x) = softplus(−x)
        reconstruction = self.ranks.size * (errors * shares[:, mine]).sum()
        if not with_clustering:
            return reconstruction, 0.0
        log_q = self.head(z[:, 1].flatten(0, 1), self.ranks.total)
        p = target_distribution(self.teacher_q(features, nodes[:, 1].flatten()), self.sizes[: self.head.count])  # Eq. 7
        return reconstruction, clustering_loss(log_q, p) * (self.ranks.size * nodes.shape[-1] / size)  # Eq. 6

    @torch.no_grad()
    def update_from_whole_graph(self, features: FilteredFeatures, with_clustering: bool) -> None:
        """Update what is due in this epoch: the encoder's means over all nodes, the centres, and the teacher."""
        if self.current_epoch == 0:
            self.blockwise.check(features)
        if self.current_epoch == 0 or self.target_due():
            self.blockwise.refresh(features)
        n_nodes = features.shape[0]
        if self.centres_due():
            self.place_centres(self.blockwise(features, torch.arange(n_nodes)[sample(n_nodes, SAMPLE)].to(self.device)))
        if with_clustering and self.target_due():
            self.teacher.load_state_dict(nn.ModuleList([self.blockwise, self.head]).state_dict())
            self.sizes[: self.head.count] = summed(lambda span: self.teacher_q(features, span).sum(1), n_nodes)

    @torch.no_grad()
    def teacher_q(self, features: FilteredFeatures, nodes: slice | Tensor) -> Tensor:
        """Q of the nodes as it stood at the last update, as (c, nodes)."""
        encoder, head = self.teacher.eval()
        return head(encoder(features, nodes)).exp_()
