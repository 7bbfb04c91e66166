"""How a fit runs, as opposed to what it computes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Row = Mapping[str, float]


def _ignore(*_: Any) -> None:
    """The default listener."""


@dataclass(frozen=True)
class Runtime:
    """The surroundings of a fit. None of them changes its result, and by default it is silent and writes nothing.

    Attributes
    ----------
    progress : called with (stage, steps done, steps in all) as the fit advances.
    log : called with each new stretch of history rows while training.
    callbacks : further Lightning callbacks.
    cache : the folder for filtered features.
    checkpoints : the folder where training saves itself every `checkpoint_seconds`, and resumes from.
    distributed : train with DDP, across torch's default process group. Each of its processes makes the same fit.
    """

    progress: Callable[[str, int, int], None] = _ignore
    log: Callable[[Sequence[Row]], None] = _ignore
    callbacks: Sequence[Any] = ()
    cache: Path | None = None
    checkpoints: Path | None = None
    checkpoint_seconds: float = 30.0
    distributed: bool = False

    def within(self, name: str) -> "Runtime":
        """For a further fit in the same job: in this process alone, with its own checkpoints and no logged curves."""
        return replace(self, log=_ignore, checkpoints=self.checkpoints and self.checkpoints / name, distributed=False)
