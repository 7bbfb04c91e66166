"""The geometry of a run's small charts, which the templates draw as SVG and tables."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from pointspectrum.errors import InputError
from pointspectrum.report.wording import curve_name

MAX_SIDE = 30
_CURVE_POINTS = 300


@dataclass(frozen=True)
class Curve:
    """A line in a box of 100 by 100, with the values at its edges."""

    name: str
    points: str
    low: float
    high: float
    last: float
    epochs: tuple[int, int]


@dataclass(frozen=True)
class Heatmap:
    """Some rows and columns of a matrix of counts. `shares` are of each whole row."""

    rows: list[int]
    columns: list[int]
    counts: list[list[int]]
    shares: list[list[float]]
    cut: bool


def read_history(folder: Path) -> pd.DataFrame:
    """The run's `history.csv`; no rows where it has none."""
    path = folder / "history.csv"
    try:
        return pd.read_csv(path, index_col="epoch").reset_index()
    except FileNotFoundError:
        return pd.DataFrame({"epoch": []})
    except ValueError as error:
        raise InputError(f"{path} is damaged. Repeat the run, or delete it to go without its curves.") from error


def curves(history: pd.DataFrame) -> list[Curve]:
    """One curve for each column of a training history that changes."""
    found = []
    for column in history.drop(columns="epoch").select_dtypes("number"):
        rows = history.loc[np.isfinite(history[column]), ["epoch", column]]
        if rows[column].nunique() < 2:
            continue
        epochs, values = rows.to_numpy(float).T
        kept = np.unique([*np.linspace(0, len(rows) - 1, _CURVE_POINTS).astype(int), values.argmin(), values.argmax()])
        across = 100 * (epochs - epochs.min()) / (np.ptp(epochs) or 1)
        down = 100 * (values.max() - values) / np.ptp(values)
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in zip(across[kept], down[kept], strict=True))
        span = int(epochs.min()), int(epochs.max())
        found.append(Curve(curve_name(column), points, values.min(), values.max(), values[-1], span))
    return found


def heatmap(matrix: list[list[int]], match: bool = False) -> Heatmap:
    """The top left of a matrix. With `match`, each row's own column comes first, so agreement is a diagonal."""
    counts = np.array(matrix)
    rows, columns = np.arange(min(len(counts), MAX_SIDE)), np.arange(counts.shape[1])
    if match:
        partners = linear_sum_assignment(counts[rows], maximize=True)[1]
        columns = np.concatenate([partners, np.setdiff1d(columns, partners)])
    window = np.ix_(rows, columns[:MAX_SIDE])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cut = max(counts.shape) > MAX_SIDE
    return Heatmap(rows.tolist(), columns[:MAX_SIDE].tolist(), counts[window].tolist(), shares[window].tolist(), cut)
