"""What a task hands to whoever writes the run's files."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Outcome:
    """A fitted estimator with its scores.

    `tables` holds `clusters`, `links` or `predictions`, with the columns of the CSV files of those names.
    `validation` holds scores on validation edges or labels: the ones a search may optimise.
    `scored` holds the positions of the nodes whose labels were scored by `classify`, and their predicted classes.
    """

    model: Any
    metrics: dict[str, float]
    fit_seconds: float
    tables: dict[str, pd.DataFrame]
    validation: dict[str, float] = field(default_factory=dict)
    scored: tuple[np.ndarray, np.ndarray] | None = None
