"""The encoder of `auto`: one linear layer on centred features, started from their principal axes."""

import scipy.sparse as sp
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.filtered import FilteredFeatures
from pointspectrum.methods.auto.components import principal_axes
from pointspectrum.nn.layers import Pointwise
from pointspectrum.training.datamodule import FilteredGraph
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.trainer import History, train
from pointspectrum.training.walks import StopAtPlateau, WalkContrast, Walker

MOST_EPOCHS = 300
LR = 1e-3


class EncoderInput(FilteredGraph):
    """Unit rows of the scores after `hops` of the mild filter I − L̄_sym / 3, less their `centre`.

    Taking off the mean is what PointNetST's set term does when W₂ = −W₁. A fitted model passes the centre that it
    learnt, so that new nodes do not move the old ones. Deep smoothing at this point would let a node see its own
    features in its neighbours, and the encoder would learn noise.
    """

    def __init__(self, adjacency: sp.csr_matrix, scores: Tensor, hops: int, centre: Tensor | None = None) -> None:
        super().__init__(adjacency, scores.cpu().numpy(), hops, radius=3.0)
        smoothed = self.features.to(scores.device).dense()
        rows = F.normalize(smoothed, out=smoothed if hops else None)
        self.centre = rows.mean(0) if centre is None else centre
        self.rows = rows.sub_(self.centre)
        self.features = FilteredFeatures(self.rows.cpu().numpy())


def fit_encoder(
    adjacency: sp.csr_matrix, data: EncoderInput, dim: int, threshold: float, epochs: int | None, runtime: Runtime
) -> tuple[Tensor, History]:
    """The trained (f, dim) weight. With `epochs` None, training stops at its plateau; with 0 there is none."""
    start = 0.5 * principal_axes(data.rows, dim)[1].contiguous()
    if epochs == 0 or not adjacency.nnz:
        return start, {}
    layer = Pointwise(*start.shape)
    layer.weight.data = start
    layer.bias.requires_grad_(False)
    history = train(
        WalkContrast(layer, Walker(adjacency), threshold, LR),
        epochs or MOST_EPOCHS,
        runtime,
        device=start.device.type,
        data=data,
        callbacks=[] if epochs else [StopAtPlateau()],
    )
    return layer.weight.detach(), history
