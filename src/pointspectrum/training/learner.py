"""The LightningModule that every neural method builds on."""

from collections.abc import Mapping
from typing import Any, ClassVar

import pytorch_lightning as pl
import torch
from torch import Tensor

from pointspectrum.training.ranks import Ranks

Terms = Mapping[str, Tensor | float]


class Learner(pl.LightningModule):
    """Minimises `losses(batch)["loss"]` with Adam. Every term that `losses` returns is logged under its name.

    An epoch is one step. torch is seeded anew in each epoch, so a resumed fit draws the same random numbers as an
    unbroken one. Anything else that changes in training belongs in a buffer or in `get_extra_state`, so that
    checkpoints hold it. Set `self.trainer.should_stop` to stop early.

    Attributes
    ----------
    latest : the terms of the latest epoch, detached but still on the device, so that a step never waits for a GPU.
    logs : whether the terms also go to `self.log`. That costs as much as a small step, so `train` turns it off when
        no callback or logger of the user's listens.
    """

    # Whether `losses` gives each of the `ranks` its own part of the work, which training with DDP needs.
    divides_work: ClassVar[bool] = False
    # Whether a step may leave some parameters without a gradient, which DDP then has to look for.
    rests_parameters: ClassVar[bool] = False

    def __init__(self, lr: float, weight_decay: float = 0.0) -> None:
        super().__init__()
        self.lr = lr
        self.weight_decay = weight_decay
        self.seed = int(torch.randint(1 << 31, ()))
        self.ranks = Ranks()
        self.latest: Terms = {}
        self.logs = True

    def losses(self, batch: Any) -> Terms:
        """The "loss" to minimise, and any further terms to record."""
        raise NotImplementedError

    def training_step(self, batch: Any) -> Tensor:
        torch.default_generator.manual_seed(self.seed + self.current_epoch)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(self.seed + self.current_epoch)
        terms = self.losses(batch)
        detached = {name: term.detach() if isinstance(term, Tensor) else term for name, term in terms.items()}
        self.latest = self.ranks.averaged(detached)
        if self.logs:
            self.log_dict(self.latest, on_step=False, on_epoch=True, batch_size=1)
        loss = terms["loss"]
        assert isinstance(loss, Tensor)
        return loss

    def configure_optimizers(self) -> Any:
        return torch.optim.Adam(self.parameters(), self.lr, weight_decay=self.weight_decay, fused=True)
