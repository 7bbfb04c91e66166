"""The ClusterNet head in its two readings, and its loss (Eq. 6 and 7).

Assignments are laid out as (clusters, nodes), where sums over the few clusters are many times faster.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def target_distribution(q: Tensor) -> Tensor:
    """P of Eq. 7, which sharpens the (c, n) assignments and evens out the clusters' sizes."""
    weight = q.square() / q.sum(1, keepdim=True).clamp(min=1e-12)
    return weight / weight.sum(0)


def clustering_loss(log_q: Tensor, p: Tensor) -> Tensor:
    """KL(P ‖ Q) of Eq. 6, as a mean over the nodes."""
    return (p * (p.clamp(min=1e-30).log() - log_q)).sum() / p.shape[1]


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

    def forward(self, z: Tensor) -> Tensor:
        """log Q, as (c, n)."""
        return F.log_softmax(-_SquaredDistances.apply(z, self.centres).log1p(), 0)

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

    def forward(self, z: Tensor) -> Tensor:
        z, centres = self.space(z), self.centres.clone()
        if self.training:
            for _ in range(self.steps):
                q = F.softmax(self.temperature * centres @ z.T, 0)
                self.start_from(centres := q.detach() @ z.detach() / q.detach().sum(1, keepdim=True))
            centres = q @ z / q.sum(1, keepdim=True)
        return F.log_softmax(self.temperature * centres @ z.T, 0)


HEADS: dict[str, type[TrainableCentres]] = {"centres": TrainableCentres, "wilder": SoftKMeans}


class _SquaredDistances(torch.autograd.Function):
    """|zᵢ − μⱼ|² as (c, n). Autograd's own gradient would make three more passes over the embeddings."""

    @staticmethod
    def forward(ctx: Any, z: Tensor, centres: Tensor) -> Tensor:
        ctx.save_for_backward(z, centres)
        lengths = torch.linalg.vector_norm(z, dim=1).square_() + centres.square().sum(1, keepdim=True)
        return lengths.add_((z @ centres.T).T, alpha=-2).clamp_(min=0)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        z, centres = ctx.saved_tensors
        grad = 2 * grad
        to_nodes = (z * grad.sum(0)[:, None]).addmm_(grad.T, centres, alpha=-1)
        return to_nodes, torch.addmm(centres * grad.sum(1, keepdim=True), grad, z, alpha=-1)
