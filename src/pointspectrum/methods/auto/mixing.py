"""What the encoder sees of each node: the principal scores of its columns, beside its place in the graph."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import Rows, normalise_, stacked
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.clustering.edges import EdgeEvidence
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.clustering.sources import Sources
from pointspectrum.features.axes import principal_axes
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters.polynomial import Filter
from pointspectrum.graph import Graph

RANK = 128  # directions of the features that are kept
# Columns that vary in this many directions can tell the communities apart alone. The graph's own eigenvectors then only
# add detail that drowns them, so they fill just the share of the directions that the columns leave.
RICH = 16

Mix = dict[str, Any]


def column_scores(values: ScaledFeatures, basis: Tensor) -> Rows:
    """The scores along the `basis`, as copies that the caller may change. Few features are their own scores."""
    if values.shape[1] <= RANK:
        return values.dense
    projected = values @ basis
    return lambda rows: projected[rows].clone()


def richness(scores: Rows, n_nodes: int) -> tuple[float, float]:
    """The share of `RICH` directions that the scores fill, by their participation ratio, and their total variance."""
    variances = principal_axes(scores(sample(n_nodes, SAMPLE)), RANK)[0].square()
    total = max(float(variances.sum()), 1e-12)
    return min(1.0, total**2 / max(float(variances.square().sum()), 1e-24) / RICH), total


def structure_worth(edges: EdgeEvidence, sources: Sources) -> float:
    """From 0 to 1, how much of the share that the columns leave is taken by the graph's eigenvectors.

    They take less if they are few, and less if a column predicts the edges better than the other edges do.
    """
    return min(1, edges.structure.shape[1] / RICH) * min(1, edges.likeness / max(sources.likeness, 1e-9)) ** 2


def type_centres(scores: Rows, graph: Graph, filled: np.ndarray) -> dict[str, np.ndarray]:
    """The mean scores of each type's nodes that have columns."""
    assert graph.types is not None
    members = {str(kind): np.flatnonzero((graph.types == kind) & filled) for kind in np.unique(graph.types[filled])}
    return {kind: scores(rows[sample(len(rows), SAMPLE)]).mean(0).cpu().numpy() for kind, rows in members.items()}


def across_types(
    scores: Rows, graph: Graph, filled: np.ndarray, centres: dict[str, np.ndarray], operator: Filter
) -> Rows:
    """Scores that do not give a node's type away.

    Each type is centred, and a node without columns takes the direction of its neighbours' mean, from up to two hops.
    """
    types = graph.types
    assert types is not None

    def centred(span: slice) -> Tensor:
        block = scores(span)
        for kind, centre in centres.items():
            block[types[span] == kind] -= as_tensor(centre).to(block)
        return normalise_(block.mul_(as_tensor(filled[span]).to(block)[:, None]))

    x = stacked(centred, graph.n_nodes)
    for _ in range(2):
        _fill_empty_rows(x, operator)
    return lambda rows: x[rows].clone()


def _fill_empty_rows(x: Tensor, operator: Filter) -> None:
    empty = stacked(lambda span: ~x[span].any(1, keepdim=True), len(x))
    if empty.any():
        around = operator.power(x)
        stacked(lambda span: torch.where(empty[span], F.normalize(around[span]), x[span]), len(x), x)


def mixed(scores: Rows, structure: np.ndarray | None, mix: Mix) -> Rows:
    """The scores and the structure side by side, each times its weight in the `mix`.

    A `constant` column lets L2-normalised rows of measurements still tell small from large.
    """

    def rows(at: Any) -> Tensor:
        parts = [scores(at).mul_(mix["columns"])]
        if structure is not None:
            parts.append(mix["structure"] * as_tensor(structure[at]).to(parts[0]))
        if mix["constant"]:
            parts.append(torch.full_like(parts[0][:, :1], mix["constant"]))
        return torch.cat(parts, 1) if len(parts) > 1 else parts[0]

    return rows
