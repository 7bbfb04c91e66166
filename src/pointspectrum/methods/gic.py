"""Graph InfoClust (Mavromatis and Karypis, 2021).

https://arxiv.org/abs/2009.06946
"""

from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.graph import Graph
from pointspectrum.methods.base.rules import POSITIVE, Rule, number, whole
from pointspectrum.methods.dgi import DGI, Infomax, InfomaxEncoder, contrast
from pointspectrum.nn.layers import unit_rows
from pointspectrum.training.learner import Learner


class GIC(DGI):
    """`DGI` with a second contrast, between each node and the summary of its own soft cluster.

    The loss is `alpha` times DGI's and 1 − `alpha` times the clusters'. There are `summaries` of them, found by soft
    k-means of sharpness `beta`. They serve only the loss: the final clusters come from k-means on the embedding.
    """

    rules: ClassVar[dict[str, Rule]] = {
        **DGI.rules,
        "alpha": number("a number from 0 to 1", lambda value: 0 <= value <= 1),
        "beta": POSITIVE,
        "summaries": whole(1),
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        dim: int = 128,
        alpha: float = 0.5,
        beta: float = 100.0,
        summaries: int = 128,
        lr: float = 0.001,
        epochs: int = 300,
        patience: int = 50,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            n_clusters, dim=dim, lr=lr, epochs=epochs, patience=patience, device=device, random_state=random_state
        )
        self.alpha = alpha
        self.beta = beta
        self.summaries = summaries

    def _floats(self, graph: Graph) -> float:
        return super()._floats(graph) + 6 * graph.n_nodes * self.summaries

    def _learner(self, encoder: Any, inputs: nn.ModuleList, graph: Graph) -> Learner:
        return ClusterInfomax(encoder, inputs, graph, self.lr, self.patience, self.alpha, self.beta, self.summaries)


class ClusterInfomax(Infomax):
    """`Infomax` with GIC's second contrast."""

    centres: Tensor

    def __init__(
        self,
        encoder: InfomaxEncoder,
        inputs: nn.ModuleList,
        graph: Graph,
        lr: float,
        patience: int,
        alpha: float,
        beta: float,
        summaries: int,
    ) -> None:
        super().__init__(encoder, inputs, graph, lr, patience)
        self.alpha, self.beta = alpha, beta
        self.register_buffer("centres", torch.rand(summaries, len(encoder.bias)))

    def objective(self, real: Tensor, fake: Tensor) -> dict[str, Tensor]:
        whole_graph = super().objective(real, fake)["loss"]
        summary = self.summarise(unit_rows(real)).sigmoid()
        clusters = contrast((real * summary).sum(1), (fake * summary).sum(1))
        loss = self.alpha * whole_graph + (1 - self.alpha) * clusters
        return {"loss": loss, "graph": whole_graph, "clusters": clusters}

    def summarise(self, unit: Tensor) -> Tensor:
        """Each node's mix of the centres, after one step of soft k-means from where the last epoch left them."""
        logits = unit @ (self.beta * F.normalize(self.centres)).T
        # Shares below e⁻³⁰ change nothing, and their products would be subnormal numbers, on which a CPU crawls.
        shares = (logits - logits.detach().amax(1, keepdim=True)).clamp(min=-30).softmax(1)
        centres = shares.T @ unit / shares.sum(0)[:, None]
        self.centres = centres.detach().float()
        return shares @ centres
