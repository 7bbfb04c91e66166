"""The only call of Lightning's Trainer."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pytorch_lightning as pl
from pytorch_lightning.callbacks import Checkpoint, ProgressBar

from pointspectrum.errors import InputError
from pointspectrum.training.devices import resolve_device
from pointspectrum.training.learner import Learner
from pointspectrum.training.ranks import Ranks
from pointspectrum.training.recorder import History, Recorder
from pointspectrum.training.runtime import Runtime

__all__ = ["History", "train"]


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
    """Train for at most `epochs` and return the history by column. The learner ends in evaluation mode, on the device.

    Without `data`, the learner holds its own inputs. `stage` labels the progress and names the checkpoint. A fit that
    trains several times gives `runtime.within(name)` to all but the training that its history shows.
    """
    target = resolve_device(device)
    if runtime.distributed and not learner.divides_work:
        raise InputError("Only PointSpectrum and AutoPointSpectrum can train with DDP.")
    learner.ranks = Ranks.of(runtime)
    learner.logs = bool(runtime.callbacks or runtime.loggers)
    recorder = Recorder(runtime, stage, epochs)
    with _hushed():
        trainer = pl.Trainer(
            accelerator=target.type,
            max_epochs=epochs,
            callbacks=[*callbacks, recorder, *runtime.callbacks],
            logger=list(runtime.loggers) or False,
            log_every_n_steps=1,
            enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in runtime.callbacks),
            enable_progress_bar=any(isinstance(callback, ProgressBar) for callback in runtime.callbacks),
            enable_model_summary=False,
            use_distributed_sampler=False,
            **learner.ranks.placement(target, learner.rests_parameters),
        )
        trainer.fit(learner.train(), data or range(1), ckpt_path=recorder.resumable(), weights_only=True)
    learner.ranks = Ranks()
    learner.to(target).eval()
    return recorder.history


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
