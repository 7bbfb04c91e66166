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
    """

    progress: Callable[[str, int, int], None] = _ignore
    log: Callable[[Sequence[Row]], None] = _ignore
    callbacks: Sequence[Any] = ()
    cache: Path | None = None
    checkpoints: Path | None = None
    checkpoint_seconds: float = 30.0

    def within(self, name: str) -> "Runtime":
        """For a further fit in the same job: it has checkpoints of its own, and stays out of the logged curves."""
        return replace(self, log=_ignore, checkpoints=self.checkpoints and self.checkpoints / name)
