"""The groups that a run puts nodes in, and their colours: the same in the report and in Gephi."""

import colorsys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from pointspectrum.data.dataset import Dataset
from pointspectrum.nodes import NodeIndex
from pointspectrum.tasks.outcome import Outcome

GREY = "#9aa3b2"
_PALETTE = (
    *("#3b6fe0", "#f08a24", "#17a578", "#e0475b", "#8b5cd6", "#1fb1d1", "#d9b310", "#e56bb5"),
    *("#7aad2c", "#9c6644", "#2f4b8f", "#0f766e", "#a3236b", "#f4a08a", "#8fb4f2", "#6fd0a8"),
)
_GOLDEN_ANGLE = 0.381966


@dataclass(frozen=True)
class Groups:
    """Clusters, predicted labels or, for a run that has neither, one group of all nodes.

    `index` holds each node's place in `names`, which runs from the largest group to the smallest. It is -1 for a
    node in no group.
    """

    kind: Literal["cluster", "label", "graph"]
    names: list[str]
    index: np.ndarray
    confidence: np.ndarray | None = None

    def name_of(self, nodes: Any = slice(None)) -> np.ndarray:
        """The name of the group of each of these nodes. Without a group it is "-1", as in `clusters.csv`."""
        return np.array([*self.names, "-1"], object)[self.index[nodes]]


def find_groups(dataset: Dataset, outcome: Outcome) -> Groups:
    """The model's own predicted labels if the run made any, else its clusters."""
    if (table := predictions_by_node(dataset, outcome)) is not None:
        # A node that the model could not predict without seeing its label keeps that label, and has no confidence.
        made = table["predicted"].notna()
        labels = table["predicted"].where(made, table["label"])
        return Groups("label", *_by_size(labels), table["confidence"].where(made).to_numpy())
    if (clusters := getattr(outcome.model, "labels_", None)) is not None:
        return cluster_groups(clusters, getattr(outcome.model, "confidence_", None))
    return Groups("graph", ["All nodes"], np.zeros(dataset.graph.n_nodes, np.intp))


def cluster_groups(clusters: np.ndarray, confidence: np.ndarray | None = None) -> Groups:
    """The groups of these cluster numbers, in which -1 stands for no cluster."""
    return Groups("cluster", *_by_size(pd.Series(clusters, dtype="Int64").mask(clusters < 0)), confidence)


def predictions_by_node(dataset: Dataset, outcome: Outcome) -> pd.DataFrame | None:
    """The run's table of predictions, if it has one, in the order of the graph's nodes."""
    if (table := outcome.tables.get("predictions")) is None:
        return None
    graph = dataset.graph
    return table.set_axis(graph.nodes.positions(NodeIndex.of_table(table))).reindex(range(graph.n_nodes))


def class_names(dataset: Dataset) -> list[str]:
    """The name of each class, or its number where the data set names none."""
    if dataset.labels is None:
        return []
    return [str(name) for name in dataset.class_names or range(dataset.labels.max() + 1)]


def members_by_value(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct whole number, in rising order, with the positions that hold it."""
    order = np.argsort(values, kind="stable")
    for positions in np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if len(values) else ():
        yield int(values[positions[0]]), positions


def colour(place: int) -> str:
    """The colour of the group at this place in order of size, as #rrggbb. No group, at -1, is grey."""
    if place < len(_PALETTE):
        return GREY if place < 0 else _PALETTE[place]
    channels = colorsys.hls_to_rgb(place * _GOLDEN_ANGLE % 1, (0.42, 0.55, 0.68)[place % 3], 0.55)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def _by_size(values: pd.Series) -> tuple[list[str], np.ndarray]:
    codes, names = pd.factorize(values, sort=True)
    order = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    return [str(name) for name in names[order]], np.append(np.argsort(order), -1).astype(np.int32)[codes]
