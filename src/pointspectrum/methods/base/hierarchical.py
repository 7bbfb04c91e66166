"""The decisions round an embedding that `auto` and the paper's model share: weights, loose nodes and levels."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import stacked, stacked_array
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.arrays.team import team, teamwork
from pointspectrum.clustering.edges import EdgeEvidence, reweighted
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.clustering.hierarchy import fit_levels, hierarchy_of
from pointspectrum.clustering.pieces import Pieces
from pointspectrum.clustering.sources import Sources, weigh_sources
from pointspectrum.errors import InputError
from pointspectrum.features.ranges import fit_ranges, shifted_columns
from pointspectrum.features.scaling import Scaling, fit_scaling, has_columns
from pointspectrum.features.structure import carry_over
from pointspectrum.features.subgraphs import among, with_adjacency
from pointspectrum.graph import Graph
from pointspectrum.methods.clusterer import Clusterer
from pointspectrum.training.runtime import Runtime

# A node is unfamiliar if it is less like its cluster than all but this share of the fitted nodes.
UNUSUAL = 0.05
# Below this share of the usual, a piece is too unfamiliar to join a cluster, or too small to take one of `n_clusters`.
SLIGHT = 0.25


class HierarchicalClusterer(Clusterer):
    """A `Clusterer` that is safe on graphs as people have them.

    - Edge weights count as far as hidden edges show that they should.
    - Small pieces that have no columns to go on are *loose*. `_fit` does not see them. Each becomes a cluster of its
      own, and a lone node gets the cluster -1.
    - The clusters are one level of a hierarchy.
    - The confidence falls for a node that resembles no cluster, and where the graph has no clusters.

    Attributes
    ----------
    hierarchy_ : (n, levels) nested clusters, from coarse to fine. `labels_` is one of its columns.
    judged_ : what was decided: the weights' `strengths`, whether the `columns` count, the trust that there are
        `groups`, the cosine to its centre from which a node is `familiar`, the `ranges` of the columns, and the
        `levels`. It is None for a model of format 1, which has none of this.
    """

    # During a fit: the evidence of the whole graph's edges, and `Pieces.independent` for the nodes that `_fit` sees.
    _edges: EdgeEvidence
    _independent: np.ndarray | None
    judged_: Any

    def fit(self, graph: Graph, y: Any = None, *, runtime: Runtime | None = None) -> Self:
        """Learn from the graph. `y` is ignored. The processes of a distributed fit work as one `team`."""
        runtime = runtime or Runtime()
        if runtime.distributed and self.random_state is None:
            raise InputError("A distributed fit needs a random_state, the same in every process.")
        with teamwork(runtime.distributed):
            super().fit(graph, runtime=runtime)
        runtime.disband()
        return self

    def _shares(self, graph: Graph) -> np.ndarray:
        """The (n, c) memberships. A loose piece belongs wholly to its own cluster, and a node in none to all alike."""
        model = self._placed(graph)
        count, labels = len(self.centres_), model.labels_
        shares = np.pad(self._memberships(model.embedding_), ((0, 0), (0, self.n_clusters_ - count)))
        shares[labels >= count] = labels[labels >= count, None] == np.arange(self.n_clusters_)
        shares[labels < 0] = 1 / self.n_clusters_
        return shares

    def transform(self, graph: Graph) -> np.ndarray:
        check_is_fitted(self)
        return super().transform(graph) if self.judged_ is None else self._placed(graph).embedding_

    def _placed(self, graph: Graph) -> Self:
        check_is_fitted(self)
        if self.judged_ is None:
            return super()._placed(graph)
        with self._applying(graph) as graph:
            pieces, at = Pieces(graph.adjacency), self.nodes.positions(graph.nodes)
            before = np.where(at >= 0, self._own_labels()[at], -1)
            # Without columns, a model can place only what is linked to a node that it has placed before.
            known = (before >= 0) & (before < len(self.centres_))
            anchors = (pieces.linked if self.judged_["columns"] else known) | self._has_columns(graph)
            model = self.standing_for(graph)
            model.embedding_, model.cautions_ = self._embed_apart(graph, self._loose(pieces, anchors)), []
        model.labels_, model.confidence_ = self.assign(model.embedding_)
        familiarity = self._familiarity(model.embedding_, model.labels_)
        loose = self._loose(pieces, anchors, familiarity)
        kept = np.full(len(pieces.sizes), -1)
        np.maximum.at(kept, pieces.of_node, np.where(before >= len(self.centres_), before, -1))
        model._settle(loose, kept[pieces.of_node], familiarity)
        for name, outside in shifted_columns(graph, self.judged_["ranges"]).items():
            model.confidence_[outside] *= 1 - getattr(self, "column_weights_", {}).get(name, 1)
            model.cautions_.append(
                f"{outside.mean():.0%} of the nodes lie outside the range that {name} had in the fit. "
                "If its unit has changed, convert it back; otherwise fit a new model."
            )
        return model

    def _fit_inputs(self, graph: Graph) -> Graph:
        self._edges = EdgeEvidence(graph, self.seed_)
        self.judged_ = {
            "strengths": self._edges.strengths,
            "columns": graph.features is not None,
            "groups": 1.0,
            "ranges": fit_ranges(graph),
        }
        self.structure_ = self._edges.structure if graph.features is None else None
        graph = with_adjacency(graph, self._edges.adjacency)
        return graph if self.structure_ is None else graph.with_features(self.structure_)

    def _inputs(self, graph: Graph) -> Graph:
        if self.judged_ is not None:
            graph = with_adjacency(graph, reweighted(graph.adjacency, self.judged_["strengths"]))
        return super()._inputs(graph)

    def _weigh(self, graph: Graph, scaling: Scaling, use_edges: bool | None = None) -> Sources:
        """Weigh the evidence of the whole graph. Where it has no clusters, "auto" becomes one cluster."""
        sources = team().agreed(
            weigh_sources(graph, scaling if self.structure_ is None else None, self._edges, use_edges)
        )
        self.judged_["groups"] = sources.groups
        if sources.groups == 0 and self.settings_["n_clusters"] == "auto":
            self.settings_["n_clusters"] = 1
        return sources

    def _judge(self, graph: Graph) -> None:
        """Decide, on the whole graph, what `_fit` needs to know."""
        if self.settings_["n_clusters"] == "auto":
            self._weigh(graph, fit_scaling(graph.features, idf=True, balanced=self.features_balanced))

    def _partition(self, graph: Graph, runtime: Runtime) -> None:
        wanted, pieces = self.settings_["n_clusters"], self._edges.pieces
        runtime.progress("weighing the evidence", 0, 1)
        self._judge(graph)
        anchors = pieces.linked | self._has_columns(graph)
        loose = self._loose(pieces, anchors)
        own = _numbered(pieces, loose, wanted)
        fitted = ~loose if anchors.any() else pieces.main
        if wanted != "auto":
            self.settings_["n_clusters"] = min(wanted - int(own.max()) - 1, int(fitted.sum()))
        self._independent = None if pieces.main[fitted].all() else pieces.independent()[fitted]
        self._find_centres(graph if fitted.all() else among(graph, fitted), runtime)
        del self._edges, self._independent

        labels, self.confidence_ = self._assigned()
        self.judged_["origin"] = self._origin()
        picked = sample(len(labels), SAMPLE)
        self.judged_["familiar"] = float(np.quantile(self._cosines(self.embedding_[picked], labels[picked]), UNUSUAL))
        centres = self._directions(self.centres_)
        self.judged_["levels"] = team().agreed(fit_levels(self._points, torch.from_numpy(labels), centres, self.seed_))
        self.labels_ = labels
        if not fitted.all():
            with torch.no_grad():
                self.embedding_ = self._embed_apart(graph, ~fitted, self.embedding_)
            self.labels_, self.confidence_ = (_spread(part, fitted) for part in (labels, self.confidence_))

        familiarity = self._familiarity(self.embedding_, self.labels_)
        loose = self._loose(pieces, anchors, familiarity)
        own = _numbered(pieces, loose, wanted) if wanted == "auto" else own
        self.n_clusters_ += int(own.max()) + 1
        self._settle(loose, np.where(own < 0, -1, own + len(self.centres_)), familiarity)
        self.cautions_ += self._doubts(wanted)

    def _assigned(self) -> tuple[np.ndarray, np.ndarray]:
        """`assign` for the fitted embedding, a block at a time."""
        pairs = stacked_array(lambda span: np.column_stack(self.assign(self.embedding_[span])), len(self.embedding_))
        return pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.float32)

    def _doubts(self, wanted: int | str) -> Iterator[str]:
        trust, has_pieces = self.judged_["groups"], self.n_clusters_ > len(self.centres_)
        if wanted not in ("auto", self.n_clusters_):
            yield f"Too few nodes have anything to go on to fill {wanted:,} clusters."
        if trust == 0:
            yield (
                ("Apart from the detached pieces, there" if has_pieces else "There")
                + " are no clusters here: the edges show no communities beyond chance"
                + (", and the columns no groups." if self.structure_ is None else ".")
                + (" The clusters that were asked for are arbitrary." if len(self.centres_) > 1 else "")
            )
        elif trust < 1:
            yield "The evidence for any clusters at all is weak. They may be due to chance."

    def _embed_apart(self, graph: Graph, loose: np.ndarray, rest: np.ndarray | None = None) -> np.ndarray:
        """Embed the `loose` nodes apart from the `rest`, so that they cannot move it through a mean over all nodes."""
        if loose.all() or not loose.any():
            return self._embed(graph)
        fitted = self._embed(among(graph, ~loose)) if rest is None else rest
        apart = self._embed(among(graph, loose))
        fitted_row, loose_row = (~loose).cumsum() - 1, loose.cumsum() - 1
        return stacked_array(
            lambda span: np.where(loose[span, None], apart[loose_row[span]], fitted[fitted_row[span]]), len(loose)
        )

    def _relabel(self, own: np.ndarray, numbers: np.ndarray) -> None:
        before = self.labels_
        super()._relabel(own, numbers)
        if self.judged_ is not None:
            self.hierarchy_[:, (before == self.hierarchy_.T).all(1)] = self.labels_[:, None]

    def _settle(self, loose: np.ndarray, own: np.ndarray, familiarity: np.ndarray) -> None:
        """Give the `loose` nodes their `own` labels, lower the confidence where it is due, and add the hierarchy."""
        chance, trust = 1 / len(self.centres_), self.judged_["groups"]
        confidence = (trust * self.confidence_ + (1 - trust) * chance) * familiarity
        self.labels_ = np.where(loose, own, self.labels_)
        self.confidence_ = np.where(loose, own >= 0, confidence).astype(np.float32)
        self.hierarchy_ = hierarchy_of(self.judged_["levels"], self._points, self.labels_)

    def _loose(self, pieces: Pieces, anchors: np.ndarray, familiarity: np.ndarray | None = None) -> np.ndarray:
        """The nodes of pieces that have no anchor, or that are small and resemble no cluster.

        A pair or a triple does not count as such, since the columns of so few nodes often look unfamiliar by chance.
        """
        loose = pieces.mean(anchors) == 0
        if familiarity is None:
            return loose
        return loose | (~pieces.main & (pieces.sizes[pieces.of_node] > 3) & (pieces.mean(familiarity) < SLIGHT))

    def _has_columns(self, graph: Graph) -> np.ndarray:
        return has_columns(graph) if self.judged_["columns"] else np.zeros(graph.n_nodes, bool)

    def _rows_of(self, structure: np.ndarray, graph: Graph) -> np.ndarray:
        """The rows of a fitted `structure` for the nodes of `graph`."""
        return structure if graph.ids is self.ids_ else carry_over(structure, self.nodes, graph, required=False)

    def _cosines(self, embedding: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The cosine between each node and its cluster's centre."""
        centres = self._directions(self.centres_)
        return stacked(
            lambda span: (self._directions(embedding[span]) * centres[labels[span]]).sum(1), len(labels)
        ).numpy()

    def _familiarity(self, embedding: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """1 for a node that is as like its cluster as most fitted nodes are, and falling to 0 for an unrelated one."""
        usual = self.judged_["familiar"]
        if len(self.centres_) == 1 or usual <= 0:
            return np.ones(len(labels))
        return np.clip(self._cosines(embedding, labels) / usual, 0, 1) ** 2

    def _origin(self) -> np.ndarray:
        """The point from which the embedding's directions are taken. Columns beyond its length are left out."""
        return self.embedding_[sample(len(self.embedding_), SAMPLE)].mean(0)

    def _directions(self, rows: np.ndarray) -> Tensor:
        return F.normalize(as_tensor(rows[:, : len(self.judged_["origin"])] - self.judged_["origin"]))

    def _points(self, rows: Any) -> Tensor:
        return self._directions(self.embedding_[rows])

    def _upgrade(self) -> None:
        super()._upgrade()
        self.__dict__.setdefault("judged_", None)


def _spread(rows: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The `rows` at the places that a mask keeps, and zeros elsewhere."""
    spread = np.zeros((len(kept), *rows.shape[1:]), rows.dtype)
    spread[kept] = rows
    return spread


def _numbered(pieces: Pieces, loose: np.ndarray, wanted: int | str) -> np.ndarray:
    """For each node, the number of its loose piece, from the largest, or -1 if that piece gets no cluster.

    A lone node gets none. Of a `wanted` number of clusters, only pieces of a fair size take any.
    """
    sizes = np.bincount(pieces.of_node[loose], minlength=len(pieces.sizes))
    rank = np.argsort(-sizes, kind="stable").argsort()
    clustered = sizes > 1
    if not isinstance(wanted, str):
        clustered &= (sizes >= SLIGHT * len(loose) / wanted) & (rank < wanted - 1)
    return np.where(clustered, rank, -1)[pieces.of_node]
