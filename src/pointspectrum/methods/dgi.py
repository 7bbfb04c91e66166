"""Deep Graph Infomax (Veličković et al., 2019).

https://arxiv.org/abs/1809.10341
"""

from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.graph import Graph
from pointspectrum.methods.base.inputs import Words
from pointspectrum.methods.base.rules import Rule, whole
from pointspectrum.methods.convolutional import ConvolutionalClusterer
from pointspectrum.nn.convolutions import NodeFeatures, Propagation, glorot_weight
from pointspectrum.nn.precision import mixed_precision
from pointspectrum.nn.sampling import TypeGroups
from pointspectrum.training.learner import Learner, Terms
from pointspectrum.training.stopping import EarlyStopping


class DGI(ConvolutionalClusterer):
    """H = PReLU(ÂXW + b), trained so that a summary of the graph tells H from the H of shuffled features.

    The fit stops when the training loss has not fallen for `patience` epochs, and keeps the best weights.
    The embedding is H at unit length.
    """

    rules: ClassVar[dict[str, Rule]] = {"patience": whole(1)}
    words: ClassVar[Words] = "sum"

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        dim: int = 512,
        lr: float = 0.001,
        epochs: int = 1000,
        patience: int = 20,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.dim = dim
        self.lr = lr
        self.epochs = epochs
        self.patience = patience
        self.device = device
        self.random_state = random_state

    def _encoder(self, n_features: int) -> nn.Module:
        return InfomaxEncoder(n_features, self.settings_["dim"])

    def _learner(self, encoder: Any, inputs: nn.ModuleList, graph: Graph) -> Learner:
        return Infomax(encoder, inputs, graph, self.lr, self.patience)


class InfomaxEncoder(nn.Module):
    def __init__(self, n_features: int, dim: int) -> None:
        super().__init__()
        self.weight = glorot_weight(n_features, dim)
        self.bias = nn.Parameter(torch.zeros(dim))
        self.slope = nn.Parameter(torch.tensor([0.25]))

    def forward(self, x: NodeFeatures, propagation: Propagation) -> Tensor:
        return F.normalize(self.activate(propagation(x @ self.weight)))

    def activate(self, propagated: Tensor) -> Tensor:
        return _ShiftedPReLU.apply(propagated, self.bias, self.slope)

    def real_and_fake(self, x: NodeFeatures, propagation: Propagation, order: Tensor) -> tuple[Tensor, Tensor]:
        """H for X, and for the rows of X in `order`. Shuffling XW is the same as shuffling X, and spares a product."""
        if isinstance(x.matrix, Tensor) and x.matrix.shape[1] < len(self.bias):
            # Few dense features are narrower than XW, and propagating them needs no gradient.
            real, fake = (propagation(rows) @ self.weight for rows in (x.matrix, x.matrix.index_select(0, order)))
            return self.activate(real), self.activate(fake)
        projected = x @ self.weight
        return self.activate(propagation(projected)), self.activate(propagation(projected.index_select(0, order)))


class _ShiftedPReLU(torch.autograd.Function):
    """PReLU(x + bias). On a CPU, the gradient of torch's own PReLU takes a third of the whole epoch."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, bias: Tensor, slope: Tensor) -> Tensor:
        shifted, ctx.slope = x + bias.to(x.dtype), float(slope)
        ctx.save_for_backward(shifted)
        return F.leaky_relu(shifted, ctx.slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (shifted,) = ctx.saved_tensors
        to_slope = shifted.clamp(max=0).mul_(grad).sum(1).float().sum()
        to_x = torch.ops.aten.leaky_relu_backward(grad, shifted, ctx.slope, False)
        return to_x, to_x.sum(0), to_slope[None]


def contrast(real: Tensor, fake: Tensor) -> Tensor:
    """The cross-entropy of logits that should be high for real nodes and low for fake ones."""
    return (F.softplus(-real.float()).mean() + F.softplus(fake.float()).mean()) / 2


class Infomax(Learner):
    """Minimises the cross-entropy of σ(hᵀWs) for real and fake nodes h, where s = σ(mean of the real ones)."""

    def __init__(self, encoder: InfomaxEncoder, inputs: nn.ModuleList, graph: Graph, lr: float, patience: int) -> None:
        super().__init__(lr)
        self.encoder, self.types = encoder, TypeGroups(graph)
        self.inputs: Any = inputs
        self.bilinear = nn.Bilinear(len(encoder.bias), len(encoder.bias), 1)
        nn.init.xavier_uniform_(self.bilinear.weight)
        nn.init.zeros_(self.bilinear.bias)
        self.stopping = EarlyStopping(encoder, patience)

    def losses(self, batch: Any) -> Terms:
        x, propagation = self.inputs
        # Features of another type would give a fake node away, so they are shuffled within each type.
        order = self.types.permutation()
        with mixed_precision():
            terms = self.objective(*self.encoder.real_and_fake(x, propagation, order))
        self.trainer.should_stop |= self.stopping.should_stop(self.encoder, terms["loss"])
        return terms

    def objective(self, real: Tensor, fake: Tensor) -> dict[str, Tensor]:
        probe = self.bilinear.weight[0] @ (real.sum(0).float() / len(real)).sigmoid()
        return {"loss": contrast(real @ probe + self.bilinear.bias, fake @ probe + self.bilinear.bias)}

    def on_train_end(self) -> None:
        self.stopping.restore(self.encoder)
