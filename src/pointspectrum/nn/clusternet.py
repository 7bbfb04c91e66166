"""The ClusterNet head in its two readings, and its loss (Eq. 6 and 7).

Assignments are laid out as (clusters, nodes), where sums over the few clusters are many times faster.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Total = Callable[[Tensor], Tensor]


def target_distribution(q: Tensor, sizes: Tensor | None = None) -> Tensor:
    """P of Eq. 7, which sharpens the (c, n) assignments and evens out the clusters' sizes.

    Where q is of some nodes only, `sizes` are its sums over the whole graph.
    """
    weight = q.square() / (q.sum(1) if sizes is None else sizes)[:, None].clamp(min=1e-12)
    return weight / weight.sum(0)


def clustering_loss(log_q: Tensor, p: Tensor) -> Tensor:
    """KL(P ‖ Q) of Eq. 6, as a mean over the nodes."""
    share = p.flatten() / p.shape[1]
    return share @ p.flatten().clamp(min=1e-30).log_() - share @ log_q.flatten()


class TrainableCentres(nn.Module):
    """The paper's text: centres are parameters, and qᵢⱼ ∝ 1 / (1 + |zᵢ − μⱼ|²), as in DAEGC (Wang et al., 2019).

    Only the first `count` centres are in use, so the number of clusters can be settled during training.
    """

    def __init__(self, count: int, dim: int) -> None:
        super().__init__()
        self.count = count
        self.slots = nn.Parameter(torch.randn(count, dim) * (2 / dim) ** 0.5)

    @property
    def centres(self) -> Tensor:
        return self.slots[: self.count]

    def space(self, z: Tensor) -> Tensor:
        """The embeddings as the head sees them."""
        return z

    def start_from(self, centres: Tensor) -> None:
        self.count = len(centres)
        self.slots.data[: self.count] = centres

    def forward(self, z: Tensor, total: Total = lambda part: part) -> Tensor:
        """log Q, as (c, n). Where processes share out the nodes, `total` adds up a sum over them."""
        return _StudentT.apply(z, self.centres)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.count)

    def set_extra_state(self, state: Tensor) -> None:
        self.count = int(state)


class SoftKMeans(TrainableCentres):
    """The layer of Wilder et al. (2019): soft k-means on unit vectors, with the gradient through its last step.

    Each training step carries on from the last one's centres. In evaluation they stay put.
    """

    def __init__(self, count: int, dim: int, temperature: float = 10.0, steps: int = 2) -> None:
        super().__init__(count, dim)
        self.temperature, self.steps = temperature, steps
        self.slots.requires_grad_(False)

    def space(self, z: Tensor) -> Tensor:
        return F.normalize(z)

    def forward(self, z: Tensor, total: Total = lambda part: part) -> Tensor:
        z, centres = self.space(z), self.centres.clone()
        if self.training:
            for _ in range(self.steps):
                q = F.softmax(self.temperature * centres @ z.T, 0)
                self.start_from(centres := total(q.detach() @ z.detach()) / total(q.detach().sum(1, keepdim=True)))
            centres = total(q @ z) / total(q.sum(1, keepdim=True))
        return F.log_softmax(self.temperature * centres @ z.T, 0)


HEADS: dict[str, type[TrainableCentres]] = {"centres": TrainableCentres, "wilder": SoftKMeans}


class _StudentT(torch.autograd.Function):
    """log qᵢⱼ as (c, n). Autograd's own gradient would make three more passes over the embeddings."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, centres: Tensor) -> Tensor:
        lengths = torch.linalg.vector_norm(z, dim=1).square_() + centres.square().sum(1, keepdim=True).add_(1)
        kernel = lengths.addmm_(centres, z.T, alpha=-2).clamp_(min=1).reciprocal_()
        q = kernel / kernel.sum(0)
        ctx.save_for_backward(z, centres, kernel, q)
        return q.log()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        z, centres, kernel, q = ctx.saved_tensors
        # The gradient of each squared distance is −pull, and its own gradient for zᵢ is 2(zᵢ − μⱼ).
        pull = torch.addcmul(grad, q, grad.sum(0), value=-1).mul_(kernel)
        to_nodes = (z * pull.sum(0).mul_(-2)[:, None]).addmm_(pull.T, centres, alpha=2)
        return to_nodes, torch.addmm(centres * pull.sum(1, keepdim=True), pull, z, beta=-2, alpha=2)
