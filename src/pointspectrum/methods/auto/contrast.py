"""Training on short random walks: the LightningModule and the stopping rule of `auto`."""

from typing import Any, ClassVar

import pytorch_lightning as pl
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.nn.sampling import Walker
from pointspectrum.training.learner import Learner, Terms

ANCHORS = 1024  # the nodes that a step starts walks from
STRANGERS = 128  # the random nodes that every anchor is pushed away from
STEPS = 3  # of a walk
WIDTH = 0.1  # the temperature of the sigmoid in the push
# Training past this plateau still lowers the loss, but by learning single edges and not clusters.
PLATEAU = 0.15


class WalkContrast(Learner):
    """Pulls unit embeddings together along walks, and pushes random pairs apart.

    loss = mean(1 − anchor·partner) + mean σ((anchor·stranger − threshold) / WIDTH), where a partner ends a walk.

    The push is bounded, after NS4GC (Liu et al., 2024): it fades for a pair that is already apart, and also for one
    that is very close, which is likely to be in one cluster. A step costs the same on a graph of any size.
    """

    divides_work: ClassVar[bool] = True

    def __init__(self, encoder: nn.Module, walker: Walker, threshold: float, lr: float) -> None:
        super().__init__(lr)
        self.encoder, self.walker, self.threshold = encoder, walker, threshold

    def losses(self, batch: FilteredFeatures) -> Terms:
        n_nodes = batch.shape[0]
        count = min(ANCHORS, 2 * n_nodes)
        drawn = torch.randint(n_nodes, (STRANGERS + count,), device=self.device)
        mine = self.ranks.part(count)
        parts = [drawn[:STRANGERS], drawn[STRANGERS:][mine], self.walker(drawn[STRANGERS:], STEPS)[mine]]
        z = F.normalize(self.encoder(batch.take(torch.cat(parts))))
        strangers, anchors, partners = z.split([len(part) for part in parts])
        share = self.ranks.size / count
        pull = 1 - (anchors * partners).sum() * share
        push = torch.sigmoid((anchors @ (strangers.T / WIDTH)) - self.threshold / WIDTH).sum() * (share / STRANGERS)
        return {"loss": pull + push, "pull": pull, "push": push}


class StopAtPlateau(pl.Callback):
    """Stops once the mean loss of a `window` of epochs falls by at most `PLATEAU` times its whole fall so far."""

    def __init__(self, window: int) -> None:
        self.window = window
        self.losses: list[Tensor] = []

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: Any, *_: Any, **__: Any) -> None:
        self.losses.append(latest := pl_module.latest["loss"])
        if len(self.losses) % self.window == 0 and len(self.losses) > self.window:
            means = torch.stack([loss.to(latest.device) for loss in self.losses]).view(-1, self.window).mean(1)
            trainer.should_stop |= bool(means[-2] - means[-1] <= PLATEAU * (means[0] - means[-1]))

    def state_dict(self) -> dict[str, Any]:
        return {"losses": self.losses}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses = state_dict["losses"]
