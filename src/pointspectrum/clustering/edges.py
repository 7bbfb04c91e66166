"""What the edges say by themselves: whether they hold communities, and how much their weights should count.

Both come from one experiment. Some edges are hidden, the nodes are embedded from the rest, and the likeness of the
hidden edges' ends is compared with that of unlinked pairs. A random graph has clusters of high modularity too, but
they say nothing about edges that they have not seen.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.isotonic import isotonic_regression
from sklearn.preprocessing import normalize

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import stacked_array
from pointspectrum.arrays.team import team
from pointspectrum.clustering.evidence import SAMPLE, belief, luck, z_score
from pointspectrum.clustering.pieces import Pieces
from pointspectrum.features.structure import structural_features
from pointspectrum.features.subgraphs import edges_among
from pointspectrum.filters import is_weighted
from pointspectrum.graph import Graph, entry_ends

# An eighth of the edges is hidden at a time, so the rest still shows the communities. A small graph hides each
# eighth in turn, since one would be too few edges to tell anything.
FOLDS = 8
# Faint communities show only in the first few eigenvectors, and the others are noise. So these numbers of them compete.
WIDTHS = (3, 6, 12, 24, 64)
# Weights are known only by their quantile, which no unit or outlier changes. Heavy tails need the finer steps.
QUANTILES = 1 - np.r_[1, 0.75, 0.5 ** np.arange(1, 10)]


class HeldOut(NamedTuple):
    """For each pair of the experiment, the `likeness` of its ends and its edge's `weight`, which is 0 if unlinked."""

    likeness: np.ndarray
    weight: np.ndarray
    width: int  # of the embedding that tells them apart best
    embedding: np.ndarray | None = None  # of the graph without the hidden edges, where that is worth keeping


def reweighted(adjacency: sp.csr_matrix, strengths: np.ndarray | None) -> sp.csr_matrix:
    """The edges with the `strengths` that belong to the `QUANTILES` of their weights, or without weights for None."""
    if strengths is None or not adjacency.nnz or not is_weighted(adjacency):
        if not adjacency.nnz or adjacency.data.min() == adjacency.data.max() == 1:
            return adjacency
        values = np.ones(adjacency.nnz, np.float32)
    else:
        values = _strength_of(adjacency.data, adjacency, strengths).astype(np.float32)
        values /= values.mean()
    return sp.csr_matrix((values, adjacency.indices, adjacency.indptr), adjacency.shape)


class EdgeEvidence:
    """The evidence of one graph's edges. Each part is worked out when it is first asked for."""

    def __init__(self, graph: Graph, seed: int = 0) -> None:
        self.graph = graph
        self.pieces = Pieces(graph.adjacency)
        self._rng = np.random.default_rng(seed)
        # Where the experiment hides under 1% of the edges, its embedding is as good as one of the whole graph.
        self._reuses_experiment = graph.n_edges > 50 * SAMPLE and not is_weighted(graph.adjacency)

    @cached_property
    def strengths(self) -> np.ndarray | None:
        """What an edge is worth at each of the `QUANTILES` of the weights, or None if heavier edges tell no more.

        It is the mean likeness of the ends of hidden edges of that weight, made to rise with the weight.
        """
        adjacency = self.graph.adjacency
        if not adjacency.nnz or not is_weighted(adjacency):
            return None
        likeness, weight = self._held_out[:2]
        likeness, weight = likeness[weight > 0], weight[weight > 0]
        trust = belief(z_score(likeness, _strength_of(weight, adjacency, _first_guess())))
        if trust == 0:
            return None
        # Each edge counts for the two quantiles round it, in the shares in which `reweighted` will mix them.
        shares = np.array([_strength_of(weight, adjacency, one) for one in np.eye(len(QUANTILES))])
        counts = shares.sum(1) + 1e-9
        worth = isotonic_regression(shares @ likeness / counts, sample_weight=counts)
        # No edge drops out altogether: it may be the only one that a node has.
        return 1 - trust + trust * np.maximum(worth / max(worth[-1], 1e-9), 1 / 100)

    @cached_property
    def adjacency(self) -> sp.csr_matrix:
        edges, strengths = self.graph.adjacency, self.strengths
        return (
            reweighted(edges, None) if strengths is None else team().once_per_host(lambda: reweighted(edges, strengths))
        )

    @cached_property
    def z(self) -> float:
        """By how many standard errors the communities predict hidden edges better than chance.

        Several large pieces are communities beyond doubt, even if they are trees, whose hidden edges nothing predicts.
        """
        if self.pieces.n_main > 1:
            return np.inf
        likeness, weight = self._held_out[:2]
        worth = 1 if self.strengths is None else _strength_of(weight, self.graph.adjacency, self.strengths)
        return z_score(likeness, (weight > 0) * worth) - luck(len(WIDTHS))

    @property
    def likeness(self) -> float:
        """How much more alike the ends of a hidden edge are than those of an unlinked pair, as a cosine."""
        likeness, weight = self._held_out[:2]
        linked = weight > 0
        if not linked.any() or linked.all():
            return float(linked.any())
        return max(float(likeness[linked].mean() - likeness[~linked].mean()), 0.0)

    @cached_property
    def structure(self) -> np.ndarray:
        """`structural_features` of the main part. A small piece gets a direction of its own, and a lone node zeros."""
        main = self.pieces.main
        found = self._held_out.embedding if self._reuses_experiment else None
        found = structural_features(edges_among(self.adjacency, main)) if found is None else found
        # Twice the best width leaves room for finer levels, and still drops most of the noise. Large pieces need an
        # eigenvector each, which hidden edges may not show.
        if self.pieces.n_main == 1 and 2 * self._held_out.width < found.shape[1]:
            leading = found[:, -2 * self._held_out.width :]
            found = stacked_array(lambda span: normalize(leading[span]), len(found))
        if main.all():
            return found
        directions = torch.nn.functional.normalize(torch.randn(len(self.pieces.sizes), found.shape[1])).numpy()
        directions *= (self.pieces.sizes > 1)[:, None]
        place, piece = main.cumsum() - 1, self.pieces.of_node
        return stacked_array(
            lambda span: np.where(main[span, None], found[place[span]], directions[piece[span]]), len(main)
        )

    @cached_property
    def _held_out(self) -> HeldOut:
        main = self.pieces.main
        graph = Graph.of_checked(edges_among(self.graph.adjacency, main))
        if not graph.n_edges:
            return HeldOut(np.empty(0), np.empty(0), WIDTHS[-1])
        kinds = np.zeros(graph.n_nodes) if self.graph.types is None else np.unique_inverse(self.graph.types[main])[1]
        slots = self._rng.choice(graph.adjacency.nnz, min(graph.adjacency.nnz, SAMPLE), replace=False)
        edges = entry_ends(graph.adjacency, slots)
        edges = self._rng.permuted(edges[edges[:, 0] < edges[:, 1]], axis=1)
        folds = []
        for hidden in np.array_split(edges, max(1, min(len(edges), FOLDS * len(edges) // graph.n_edges))):
            rest = team().once_per_host(partial(_without, graph, hidden))
            embedding = structural_features(rest)
            hidden = hidden[(np.diff(rest.indptr)[hidden] > 0).all(1)]
            pairs = np.concatenate([hidden, self._unlinked(graph.adjacency, hidden, kinds)])
            folds.append((_likeness(embedding, pairs), _weights(graph.adjacency, pairs)))
        likeness, weight = map(np.concatenate, zip(*folds, strict=True))
        strength = (weight > 0) * _strength_of(weight, graph.adjacency, _first_guess())
        best = int(np.argmax([z_score(column, strength) for column in likeness.T]))
        return HeldOut(likeness[:, best], weight, WIDTHS[best], embedding if self._reuses_experiment else None)

    def _unlinked(self, adjacency: sp.csr_matrix, hidden: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """Pairs with the degrees and types of the `hidden` edges: their second ends are shuffled within each type."""
        hidden = np.tile(hidden, (4, 1))
        pairs, kind = hidden.copy(), kinds[hidden[:, 1]]
        pairs[np.argsort(kind), 1] = hidden[np.lexsort((self._rng.random(len(kind)), kind)), 1]
        return pairs[(pairs[:, 0] != pairs[:, 1]) & (_weights(adjacency, pairs) == 0)]


def _without(graph: Graph, hidden: np.ndarray) -> sp.csr_matrix:
    return reweighted(graph.without_edges(hidden).adjacency, _first_guess())


def _likeness(embedding: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The cosine of each pair in the embedding's leading `WIDTHS` directions, as (pairs, widths).

    It is centred first: in a dense graph, most of every row is what all nodes share.
    """
    if not len(pairs):
        return np.empty((0, len(WIDTHS)))
    ends = embedding[pairs.ravel()]
    leading = [normalize(ends[:, -width:]) for width in WIDTHS]
    centred = [normalize(rows - rows.mean(0)) for rows in leading]
    return np.column_stack([(rows[::2] * rows[1::2]).sum(1) for rows in centred])


def _first_guess() -> np.ndarray:
    """Strengths that rise gently with the quantile: enough to show groups that lie only in the weights."""
    return 1 - np.log1p(-QUANTILES)


def _strength_of(weights: np.ndarray, adjacency: sp.csr_matrix, strengths: np.ndarray) -> np.ndarray:
    """The `strengths`, interpolated between the quantiles of the graph's weights. Equal quantiles share their mean."""
    knots, tied = np.unique(
        np.quantile(adjacency.data[sample(adjacency.nnz, 16 * SAMPLE)], QUANTILES), return_inverse=True
    )
    spans = np.diff(QUANTILES, append=1)
    return np.interp(weights, knots, np.bincount(tied, strengths * spans) / np.bincount(tied, spans))


def _weights(adjacency: sp.csr_matrix, pairs: np.ndarray) -> np.ndarray:
    return np.asarray(adjacency[pairs[:, 0], pairs[:, 1]]).ravel() if len(pairs) else np.empty(0)
