"""Seeded splits of edges and of labelled nodes."""

from typing import NamedTuple

import numpy as np

from pointspectrum.data.dataset import NodeSplit
from pointspectrum.errors import InputError
from pointspectrum.graph import Graph

SCORED = 100_000  # edges, which put an AUC within 0.1%


class HeldOut(NamedTuple):
    """Hidden edges and as many non-edges, each as (m, 2) node positions. Of very many, a random `SCORED`."""

    edges: np.ndarray
    non_edges: np.ndarray


class EdgeSplit(NamedTuple):
    train: Graph
    val: HeldOut
    test: HeldOut


def split_edges(graph: Graph, val: float, test: float, seed: int) -> EdgeSplit:
    """Hide shares of the unique undirected pairs. All four sets of pairs are disjoint."""
    if not (val >= 0 and test > 0 and val + test < 1):
        raise InputError(f"split.val and split.test are {val} and {test}; they must be shares whose sum is below 1.")
    rng = np.random.default_rng([seed, 1])
    n_val, n_test = round(val * graph.n_edges), round(test * graph.n_edges)
    if n_test == 0 or n_val + n_test >= graph.n_edges:
        raise InputError(f"The graph has {graph.n_edges} edges: too few to hold out {val:.0%} and {test:.0%} of them.")
    hidden = graph.edges()[rng.choice(graph.n_edges, n_val + n_test, replace=False)]
    tested, validated = hidden[:n_test][:SCORED].copy(), hidden[n_test:][:SCORED].copy()
    absent = sample_non_edges(graph, needed := len(tested) + len(validated), rng)
    if len(absent) < needed:
        raise InputError(f"The graph is too dense: only {len(absent)} pairs are not edges, and {needed} are needed.")
    return EdgeSplit(
        graph.without_edges(hidden), HeldOut(validated, absent[len(tested) :]), HeldOut(tested, absent[: len(tested)])
    )


def sample_non_edges(graph: Graph, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` distinct uniform pairs that are not edges, smaller position first; all of them if there are fewer."""
    n = graph.n_nodes
    n_pairs = n * (n - 1) // 2
    count = min(count, n_pairs - graph.n_edges)
    # Pairs are numbered row by row. The r-th non-edge is found from how many non-edges precede each edge.
    rows = np.arange(n, dtype=np.int64)
    starts = rows * (2 * n - rows - 1) // 2
    first, second = graph.edges().T
    preceding = starts[first]
    preceding += second - first - 1
    preceding -= np.arange(graph.n_edges)
    ranks = np.sort(rng.choice(n_pairs - graph.n_edges, count, replace=False, shuffle=False))
    numbers = ranks + np.searchsorted(preceding, ranks, side="right")
    row = np.searchsorted(starts, numbers, side="right") - 1
    return np.column_stack([row, numbers - starts[row] + row + 1])[rng.permutation(count)]


def split_nodes(labels: np.ndarray, seed: int, val: float = 0.2, test: float = 0.2) -> NodeSplit:
    """Split the labelled nodes class by class. Each class keeps a node to train on and, if it has two, one to test."""
    order = np.random.default_rng([seed, 2]).permutation(np.flatnonzero(labels >= 0))
    order = order[np.argsort(labels[order], kind="stable")]
    _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    n_test = np.clip(np.round(test * sizes), test > 0, sizes - 1)
    n_held = np.minimum(n_test + np.round(val * sizes), sizes - 1)
    rank = np.arange(len(order)) - np.repeat(starts, sizes)
    tested, held = rank < np.repeat(n_test, sizes), rank < np.repeat(n_held, sizes)
    return NodeSplit(np.sort(order[~held]), np.sort(order[held & ~tested]), np.sort(order[tested]))
