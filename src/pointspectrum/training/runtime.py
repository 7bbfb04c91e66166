"""How a fit runs, as opposed to what it computes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = Mapping[str, float]


def _ignore(*_: Any) -> None:
    """The default listener."""


@dataclass(frozen=True)
class Runtime:
    """The surroundings of a fit. By default it is silent and writes nothing.

    Attributes
    ----------
    progress : called with (stage, steps done, steps in all) as the fit advances.
    log : called with each new stretch of history rows while training.
    callbacks : Lightning callbacks, such as `EarlyStopping("loss")`. They can monitor any name in `history_`.
    loggers : Lightning loggers, which get those names in every epoch.
    cache : the folder for filtered features.
    checkpoints : the folder where training saves itself every `checkpoint_seconds`, and resumes from. Fits may
        share it, for each keeps to a subfolder named after its parameters, seed and data.
    distributed : train with DDP, across torch's default process group. Each of its processes makes the same fit.
    disband : called once those processes have nothing more to do together.
    """

    progress: Callable[[str, int, int], None] = _ignore
    log: Callable[[Sequence[Row]], None] = _ignore
    callbacks: Sequence[Any] = ()
    cache: Path | None = None
    checkpoints: Path | None = None
    checkpoint_seconds: float = 30.0
    distributed: bool = False
    loggers: Sequence[Any] = ()
    disband: Callable[[], None] = _ignore

    def within(self, name: str) -> "Runtime":
        """For a further fit in the same job, which runs in this process alone and has its own checkpoints.

        It gets no callbacks or loggers: they have state, such as the best loss so far, that is the first fit's.
        """
        checkpoints = self.checkpoints and self.checkpoints / name
        return Runtime(
            self.progress, cache=self.cache, checkpoints=checkpoints, checkpoint_seconds=self.checkpoint_seconds
        )
