"""The only call of Lightning's Trainer."""

import logging
import math
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from pointspectrum.errors import InputError, TrainingError
from pointspectrum.files import atomic
from pointspectrum.training.learner import Learner
from pointspectrum.training.ranks import Ranks
from pointspectrum.training.runtime import Runtime

History = dict[str, list[float]]
COLLECT_SECONDS = 0.1


def resolve_device(name: str) -> torch.device:
    """The device that "auto", "cpu" or "cuda" stands for here."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("A GPU was asked for, but torch finds no CUDA device. Use the CPU, or a CUDA build of torch.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def train(
    learner: Learner,
    epochs: int,
    runtime: Runtime,
    *,
    device: str = "auto",
    data: pl.LightningDataModule | None = None,
    callbacks: Sequence[pl.Callback] = (),
    stage: str = "training",
) -> History:
    """Train for `epochs` and return the history by column. The learner ends in evaluation mode, on the device.

    Without `data`, the learner holds its own inputs. Each training within one fit needs its own `stage`, which
    labels its progress and names its checkpoint.
    """
    target = resolve_device(device)
    if runtime.distributed and not learner.divides_work:
        raise InputError("Only PointSpectrum and AutoPointSpectrum can train with DDP.")
    learner.ranks = Ranks.of(runtime)
    checkpoint = runtime.checkpoints / f"{stage}.ckpt" if runtime.checkpoints else None
    recorder = _Recorder(learner, runtime, stage, epochs, checkpoint)
    with _hushed():
        trainer = pl.Trainer(
            accelerator=target.type,
            max_epochs=1,
            limit_train_batches=epochs,
            callbacks=[*callbacks, *runtime.callbacks, recorder],
            barebones=True,
            use_distributed_sampler=False,
            **learner.ranks.placement(target),
        )
        resume = checkpoint if checkpoint and checkpoint.exists() else None
        trainer.fit(learner.train(), data or range(epochs), ckpt_path=resume, weights_only=True)
    learner.ranks = Ranks()
    learner.to(target).eval()
    return recorder.history


class _Recorder(pl.Callback):
    """Collects the learner's history a few times a second, reports it, and checkpoints by time."""

    def __init__(self, learner: Learner, runtime: Runtime, stage: str, epochs: int, checkpoint: Path | None) -> None:
        self.learner, self.runtime, self.stage, self.epochs = learner, runtime, stage, epochs
        self.checkpoint = checkpoint if learner.ranks.rank == 0 else None
        self.history: History = {}
        self.collected = self.saved = time.monotonic()

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        now = time.monotonic()
        if now - self.collected > COLLECT_SECONDS:
            self.collect()
        unfinished = self.learner.epoch < self.epochs and not trainer.should_stop
        due = now - self.saved > self.runtime.checkpoint_seconds or trainer.received_sigterm
        if self.checkpoint and unfinished and due:
            self.collect()
            with atomic(self.checkpoint) as draft:
                trainer.save_checkpoint(draft)
            self.saved = time.monotonic()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.collect()

    def collect(self) -> None:
        rows = [
            {name: t.item() if torch.is_tensor(t) else t for name, t in row.items()} for row in self.learner.pending
        ]
        self.learner.pending.clear()
        for row in rows:
            if not math.isfinite(row["loss"]):
                raise TrainingError(
                    f"The loss turned {'NaN' if math.isnan(row['loss']) else 'infinite'} at epoch {row['epoch']}. "
                    "Lower the learning rate, or scale the features down."
                )
            for name, value in row.items():
                self.history.setdefault(name, []).append(value)
        if rows:
            self.runtime.log(rows)
        self.runtime.progress(self.stage, self.learner.epoch, self.epochs)
        self.collected = time.monotonic()

    def state_dict(self) -> dict[str, Any]:
        return self.history

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history = state_dict


@contextmanager
def _hushed() -> Iterator[None]:
    """Keep Lightning's notices and advice off the console."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
