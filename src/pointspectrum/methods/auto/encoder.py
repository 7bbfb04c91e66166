"""The encoder of `auto`: one linear layer on centred features, started from their principal axes."""

import numpy as np
import scipy.sparse as sp
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.rows import changed_, column_means, normalise_, stacked
from pointspectrum.features.axes import principal_axes
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.filters.polynomial import Filter
from pointspectrum.methods.auto.contrast import StopAtPlateau, WalkContrast
from pointspectrum.nn.layers import Pointwise
from pointspectrum.nn.sampling import Walker
from pointspectrum.training.datamodule import FilteredGraph
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.trainer import History, train

MOST_EPOCHS = 300
WINDOW = 15  # epochs whose mean loss shows the plateau
LR = 1e-3
THRESHOLD = 0.1  # the cosine below which two nodes count as unrelated
MILD_HOP = 1 / 3  # the weight of S in I − L̄_sym / 3


class EncoderInput:
    """Unit rows of the `scores`, after one mild hop if an `operator` S is given, less their `centre`.

    They take the scores' place in memory. With less than full `trust` in the edges, the hop and the centring shrink:
    without edges, centring would scatter a group that lies in the middle.

    Taking off the mean is what PointNetST's set term does when W₂ = −W₁. A fitted model passes the centre that it
    learnt, so that new nodes do not move the old ones. Deep smoothing at this point would let a node see its own
    features in its neighbours, and the encoder would learn noise.
    """

    def __init__(
        self, scores: Tensor, operator: Filter | None, centre: Tensor | None = None, trust: float = 1.0
    ) -> None:
        hop = (1 - trust * MILD_HOP, trust * MILD_HOP)
        rows = normalise_(operator.apply(scores, hop, scores) if operator else scores)
        self.centre = trust * column_means(rows) if centre is None else centre
        self.rows = changed_(rows, lambda block: block.sub_(self.centre))

    def encoded(self, weight: Tensor) -> Tensor:
        """The encoder's unit output. Where it is as wide as the rows, it takes their place."""
        out = self.rows if weight.shape[0] == weight.shape[1] else None
        return stacked(lambda span: F.normalize(self.rows[span] @ weight), len(self.rows), out)


def fit_encoder(
    adjacency: sp.csr_matrix,
    data: EncoderInput,
    dim: int,
    threshold: float,
    epochs: int | None,
    runtime: Runtime,
    pace: float | None = None,
    device: str | None = None,
    window: int = WINDOW,
) -> tuple[Tensor, History]:
    """The trained (f, dim) weight. With `epochs` None, training stops at its plateau.

    With a `pace`, the result lies that share of the way from the principal axes to where training ended. It is
    trained on the `device`, by default that of the `data`, and comes back to the data's.
    """
    start = 0.5 * principal_axes(data.rows, dim)[1].contiguous()
    if pace == 0 or not adjacency.nnz:
        return start, {}
    layer = Pointwise(*start.shape)
    layer.weight.data = start.clone()
    layer.bias.requires_grad_(False)
    served = FilteredGraph(FilteredFeatures(data.rows))
    history = train(
        WalkContrast(layer, Walker(adjacency), threshold, LR),
        epochs or MOST_EPOCHS,
        runtime,
        device=device or start.device.type,
        data=served,
        callbacks=[] if epochs else [StopAtPlateau(window)],
    )
    served.release()
    trained = layer.weight.detach().to(start.device)
    if pace is None:
        return trained, history
    # Where walks end at unrelated nodes, there was only noise to learn.
    related = 1 - float(np.mean(history["pull"][-10:]))
    return start.lerp(trained, pace * float(np.clip(related / (2 * threshold), 0, 1))), history
