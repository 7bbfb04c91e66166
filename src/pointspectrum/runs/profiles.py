"""What sets each group of nodes apart, told in the user's own columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from pointspectrum.graph import Graph, Matrix

Trait = dict[str, Any]

TRAITS = 6
MIN_CONTRAST = 0.08
MIN_Z = 2.5
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class _Moments:
    """Each feature's mean in each group and in the rest of the graph, (c, f), and its overall deviation, (f,)."""

    inside: np.ndarray
    outside: np.ndarray
    deviation: np.ndarray


def profiles(graph: Graph, places: np.ndarray) -> list[list[Trait]]:
    """For each of the groups 0..c-1 in `places`, its traits, strongest first.

    A feature that is on or off, or mostly zero, is compared by the share of nodes that have it. Any other is
    compared by its mean, in units of two deviations, which puts both kinds on one scale (Gelman, 2008).
    """
    sizes = np.bincount(places)
    if graph.features is None or len(sizes) == 1:
        return [[] for _ in sizes]
    moments, is_share = _moments(graph.features, places, sizes)
    effect = (moments.inside - moments.outside) / np.maximum(moments.deviation, 1e-30)
    contrast = np.where(is_share, moments.inside - moments.outside, effect / 2)
    z = np.abs(effect) * np.sqrt(sizes * (1 - sizes / len(places)))[:, None]
    # That a group lacks a rare word says little; that it lacks what most nodes have is worth telling.
    telling = (z >= MIN_Z) & ~(is_share & (contrast < 0) & (moments.outside < 0.5))
    strength = np.where(telling, np.abs(contrast), 0)

    names = graph.feature_names or [f"feature {column}" for column in range(graph.n_features)]
    return [
        [
            {
                "name": names[column],
                "kind": "share" if is_share[column] else "mean",
                "inside": float(moments.inside[place, column]),
                "outside": float(moments.outside[place, column]),
                "contrast": float(contrast[place, column]),
            }
            for column in np.argsort(-strength[place], kind="stable")[:TRAITS]
            if strength[place, column] >= MIN_CONTRAST
        ]
        for place in range(len(sizes))
    ]


def _moments(features: Matrix, places: np.ndarray, sizes: np.ndarray) -> tuple[_Moments, np.ndarray]:
    """The moments of the features, or of their being non-zero where the second result is true."""
    n_nodes, width = features.shape
    membership = sp.csc_matrix((np.ones(n_nodes), places, np.arange(n_nodes + 1)), (len(sizes), n_nodes))
    sums, present = np.zeros((2, len(sizes), width))
    squares = np.zeros(width)
    step = max(1, _BLOCK_CELLS * n_nodes // max(features.size, 1))
    for start in range(0, n_nodes, step):
        block, members = features[start : start + step].astype(float), membership[:, start : start + step]
        sums += _dense(members @ block)
        present += _dense(members @ (block != 0))
        squares += np.ones(block.shape[0]) @ (block.power(2) if sp.issparse(block) else block**2)

    count = present.sum(axis=0)
    is_share = (count < n_nodes / 2) | ((count < n_nodes) & np.isclose(squares * count, sums.sum(axis=0) ** 2, 1e-6, 0))
    sums, squares = np.where(is_share, present, sums), np.where(is_share, count, squares)
    total = sums.sum(axis=0)
    deviation = np.sqrt(np.maximum(squares / n_nodes - (total / n_nodes) ** 2, 0))
    # What is left of a constant feature's deviation is rounding.
    deviation[deviation <= 1e-7 * np.abs(total) / n_nodes] = np.inf
    return _Moments(sums / sizes[:, None], (total - sums) / (n_nodes - sizes)[:, None], deviation), is_share


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
