"""Training on short random walks: the LightningModule and the stopping rule of `auto`."""

from typing import Any

import numpy as np
import pytorch_lightning as pl
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.filtered import FilteredFeatures
from pointspectrum.sparse import as_tensor
from pointspectrum.training.learner import Learner, Terms

ANCHORS = 1024
STRANGERS = 128
STEPS = 3  # of a walk
WIDTH = 0.1  # of the sigmoid round the threshold
PLATEAU = 0.15  # longer training lowers the loss further, but by learning single edges and not clusters


class Walker(nn.Module):
    """Random walks that follow edges in proportion to their weights. An isolated node stays put."""

    offsets: Tensor
    neighbours: Tensor
    reach: Tensor | None

    def __init__(self, adjacency: sp.csr_matrix) -> None:
        super().__init__()
        weighted = adjacency.data.min() != adjacency.data.max()
        reach = torch.from_numpy(np.r_[0, adjacency.data.cumsum(dtype=float)]) if weighted else None
        buffers = {"offsets": as_tensor(adjacency.indptr), "neighbours": as_tensor(adjacency.indices), "reach": reach}
        for name, tensor in buffers.items():
            self.register_buffer(name, tensor, persistent=False)

    def forward(self, at: Tensor, steps: int) -> Tensor:
        for draw in torch.rand(steps, len(at), dtype=torch.float64, device=at.device):
            first, end = self.offsets.index_select(0, at), self.offsets.index_select(0, at + 1)
            if self.reach is None:
                slot = first + (draw * (end - first)).long()
            else:
                slot = torch.searchsorted(self.reach, self.reach[first].lerp(self.reach[end], draw), right=True) - 1
            slot = torch.minimum(slot, end - 1).clamp_(min=0)
            at = torch.where(end > first, self.neighbours.index_select(0, slot), at)
        return at


class WalkContrast(Learner):
    """Pulls unit embeddings together along walks, and pushes random pairs apart.

    The push is bounded, after NS4GC (Liu et al., 2024): it fades for a pair that is already apart, and also for one
    that is very close, which is likely to be in one cluster. A step costs the same on a graph of any size.
    """

    def __init__(self, encoder: nn.Module, walker: Walker, threshold: float, lr: float) -> None:
        super().__init__(lr)
        self.encoder, self.walker, self.threshold = encoder, walker, threshold

    def losses(self, batch: FilteredFeatures) -> Terms:
        x = batch.dense()
        count = min(ANCHORS, 2 * len(x))
        drawn = torch.randint(len(x), (STRANGERS + count,), device=x.device)
        rows = torch.cat([drawn, self.walker(drawn[STRANGERS:], STEPS)])
        strangers, anchors, partners = F.normalize(self.encoder(x.index_select(0, rows))).split(
            [STRANGERS, count, count]
        )
        pull = 1 - (anchors * partners).sum() / count
        push = torch.sigmoid((anchors @ (strangers.T / WIDTH)) - self.threshold / WIDTH).mean()
        return {"loss": pull + push, "pull": pull, "push": push}


class StopAtPlateau(pl.Callback):
    """Stops once the latest `window` epochs have added less than the share `PLATEAU` to the fall of the loss."""

    def __init__(self, window: int = 20) -> None:
        self.window = window
        self.losses: list[Tensor] = []

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: Any, outputs: Any, *_: Any, **__: Any) -> None:
        self.losses.append(outputs["loss"])
        if len(self.losses) % self.window == 0 and len(self.losses) > self.window:
            means = torch.stack([loss.to(outputs["loss"].device) for loss in self.losses]).view(-1, self.window).mean(1)
            trainer.should_stop = bool(means[-2] - means[-1] <= PLATEAU * (means[0] - means[-1]))

    def state_dict(self) -> dict[str, Any]:
        return {"losses": self.losses}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses = state_dict["losses"]
