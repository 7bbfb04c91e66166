"""The LightningModule that every neural method builds on."""

from collections.abc import Mapping
from typing import Any, ClassVar

import pytorch_lightning as pl
import torch
from torch import Tensor

from pointspectrum.training.ranks import Ranks

Terms = Mapping[str, Tensor | float]


class Learner(pl.LightningModule):
    """Minimises `losses(batch)["loss"]` with Adam, and keeps every term that it returns as history.

    One Lightning step is one epoch, which spares Lightning's work between epochs. The random state is seeded anew in
    each epoch, so a resumed run draws what an unbroken one would. Anything else that changes while training belongs
    in a buffer or in `get_extra_state`, so that checkpoints hold it. Set `self.trainer.should_stop` to stop early.
    """

    # Whether `losses` leaves to each of the `ranks` its own part of the work.
    divides_work: ClassVar[bool] = False

    def __init__(self, lr: float, weight_decay: float = 0.0) -> None:
        super().__init__()
        self.lr = lr
        self.weight_decay = weight_decay
        self.seed = int(torch.randint(1 << 31, ()))
        self.epoch = 0
        self.ranks = Ranks()
        # Terms stay on the device until a callback collects them, so a step never waits for the host.
        self.pending: list[Terms] = []

    def losses(self, batch: Any) -> Terms:
        raise NotImplementedError

    def training_step(self, batch: Any) -> Tensor:
        self.begin_epoch()
        terms = self.losses(batch)
        self.end_epoch(terms)
        loss = terms["loss"]
        assert isinstance(loss, Tensor)
        return loss

    def begin_epoch(self) -> None:
        """Seed the epoch. A subclass that optimises by hand calls this first, and `end_epoch` last."""
        torch.default_generator.manual_seed(self.seed + self.epoch)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(self.seed + self.epoch)

    def end_epoch(self, terms: Terms) -> None:
        self.epoch += 1
        kept = {name: term.detach() if isinstance(term, Tensor) else term for name, term in terms.items()}
        self.pending.append({"epoch": self.epoch, **self.ranks.averaged(kept)})

    def configure_optimizers(self) -> Any:
        return torch.optim.Adam(self.parameters(), self.lr, weight_decay=self.weight_decay, fused=True)

    def optimizer_zero_grad(self, epoch: int, batch_idx: int, optimizer: torch.optim.Optimizer) -> None:
        """What the optimiser's own method does, without the profiling that takes it ten times as long."""
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                parameter.grad = None

    def __setattr__(self, name: str, value: Any) -> None:
        """Lightning sets a plain attribute forty times a step, and `nn.Module` would inspect each value."""
        if name in self.__dict__ and isinstance(value, str | float | int | None):
            self.__dict__[name] = value
        else:
            super().__setattr__(name, value)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["epochs_done"] = self.epoch

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.epoch = checkpoint["epochs_done"]
