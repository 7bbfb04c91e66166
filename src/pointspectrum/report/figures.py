"""Figures fit for a paper: one text width across, with fonts embedded, as PNG and PDF."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointspectrum.files import atomic

FILES = "report"
WIDTH_INCHES = 7.0
# Okabe and Ito's colours, with a marker and a dash for each, so that lines differ without colour too.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999")
MARKERS = "osD^vPX*"
DASHES = ("-", "--", "-.", ":") * 2
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.2,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Picture:
    """A saved drawing. `path` leads from the page to its files, without .png or .pdf."""

    path: str
    caption: str
    inches: float
    png_base64: str


def panels(count: int, height: float = 2.2, *, across: int = 4, sharey: bool = False) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels, in rows of at most `across`."""
    columns = min(count, across)
    rows = -(-count // columns)
    figure = Figure((WIDTH_INCHES if count > 1 else WIDTH_INCHES * 0.6, height * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, sharey=sharey).ravel()
    for spare in grid[count:]:
        spare.remove()
    return figure, list(grid[:count])


def band(panel: Axes, x: np.ndarray, mean: np.ndarray, deviation: np.ndarray, place: int, marked: bool) -> Artist:
    """Draw the line of the series at `place`, within one deviation either way."""
    panel.fill_between(x, mean - deviation, mean + deviation, color=COLOURS[place], alpha=0.16, linewidth=0)
    return panel.plot(x, mean, color=COLOURS[place], linestyle=DASHES[place], marker=MARKERS[place] if marked else "")[
        0
    ]


def legend(figure: Figure, handles: dict[str, Artist]) -> None:
    """One legend above the panels, with as many columns as fit."""
    if len(handles) > 1:
        columns = max(1, int(15 * figure.get_figwidth()) // (max(map(len, handles)) + 8))
        figure.legend(list(handles.values()), list(handles), loc="outside upper center", ncols=columns)


def save(drawings: Iterator[Drawing], folder: Path) -> list[Picture]:
    """Write each drawing to `report/` as PNG and PDF, under a name that is safe on any system and used once.

    The drawings are made as they are asked for, so that they too are made in this style.
    """
    pictures: dict[str, Picture] = {}
    with matplotlib.style.context(["default", _STYLE]):
        for drawing in drawings:
            stem = re.sub(r"[^a-z0-9]+", "-", drawing.name.lower()).strip("-")[:80]
            stem = f"{stem}-{len(pictures)}" if stem in pictures else stem
            for suffix in ("png", "pdf"):
                with atomic(folder / FILES / f"{stem}.{suffix}") as draft:
                    drawing.figure.savefig(draft)
            encoded = base64.b64encode((folder / FILES / f"{stem}.png").read_bytes()).decode()
            pictures[stem] = Picture(f"{FILES}/{stem}", drawing.caption, drawing.figure.get_figwidth(), encoded)
    return list(pictures.values())
