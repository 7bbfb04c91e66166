"""A graph together with what only the tasks may see: its labels and splits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pointspectrum.graph import Graph


class NodeSplit(NamedTuple):
    """Disjoint node positions."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Dataset:
    """A graph and its labels.

    `labels` are 0..c-1, with -1 where a node has none, and `class_names` names them. `split` is the published
    split, if any. `notes` say in a few lines what was read. `own` marks a user's graph, on which `link` and
    `classify` refit on everything after scoring.
    """

    name: str
    graph: Graph
    labels: np.ndarray | None = None
    class_names: tuple[str, ...] | None = None
    split: NodeSplit | None = None
    notes: tuple[str, ...] = ()
    own: bool = False

    @property
    def n_classes(self) -> int | None:
        return None if self.labels is None else len(np.unique(self.labels[self.labels >= 0]))
