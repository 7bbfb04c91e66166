"""Bases of the methods that learn without labels."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import torch
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from pointspectrum.arrays.blocks import likeliest
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.clustering import kmeans
from pointspectrum.clustering.count import choose_n_clusters
from pointspectrum.clustering.renumbering import matched_numbers
from pointspectrum.errors import InputError
from pointspectrum.features.structure import carry_over
from pointspectrum.graph import Graph
from pointspectrum.methods.base.pairs import PairScorer
from pointspectrum.nodes import NodeIndex
from pointspectrum.training.runtime import Runtime


class Partitioner(ClusterMixin, PairScorer):
    """A method that divides the nodes into clusters. A subclass writes `_partition` and `_shares`.

    Attributes
    ----------
    labels_ : (n,) the cluster of each node, or -1 for a node with nothing to go on.
    confidence_ : (n,) how sure that cluster is, from 0 to 1.
    n_clusters_ : the number of clusters.
    numbers_ : the number that `renumber` gave each cluster, or None.
    cautions_ : sentences that say where the result should not be trusted.
    """

    labels_: np.ndarray
    confidence_: np.ndarray
    n_clusters_: int
    numbers_: np.ndarray | None = None

    def fit(self, graph: Graph, y: Any = None, *, runtime: Runtime | None = None) -> Self:
        """Learn from the graph. `y` is ignored."""
        with self._fitting(graph) as graph:
            wanted = self.settings_.get("n_clusters", "auto")
            if wanted != "auto" and wanted > graph.n_nodes:
                raise InputError(f"n_clusters is {wanted:,}, but the graph has only {graph.n_nodes:,} nodes.")
            self.cautions_: list[str] = []
            self._partition(graph, self._own_runtime(runtime, graph))
            self.settings_["n_clusters"] = self.n_clusters_
        return self

    def predict_proba(self, graph: Graph) -> np.ndarray:
        """The memberships of the nodes of `graph`, with a column for each cluster number."""
        shares = self._shares(graph)
        if self.numbers_ is None:
            return shares
        numbered = np.zeros((len(shares), self.numbers_.max() + 1), shares.dtype)
        numbered[:, self.numbers_] = shares
        return numbered

    def predict(self, graph: Graph) -> np.ndarray:
        """The fitted cluster that each node of `graph` falls in."""
        return self.clusters_of(graph).labels_

    def clusters_of(self, graph: Graph) -> Self:
        """A copy whose `labels_`, `confidence_` and other results describe the nodes of `graph`. Nothing is trained."""
        model = self._placed(graph)
        if self.numbers_ is not None:
            model._relabel(model.labels_, self.numbers_)
        return model

    def renumber(self, previous: pd.DataFrame) -> pd.DataFrame:
        """Take over the cluster numbers of an earlier fit, from its `to_frame` or its clusters.csv.

        Returns the nodes of both fits whose cluster has changed, with the columns `before` and `after`.
        """
        check_is_fitted(self)
        at, earlier = NodeIndex.of_table(previous).positions(self.nodes), previous["cluster"].to_numpy()
        if not (shared := at >= 0).any():
            raise InputError("The previous clusters share no node with this graph.")
        own = self._own_labels()
        numbers = matched_numbers(own[shared], earlier[at[shared]], self.n_clusters_, earlier.max() + 1)
        self._relabel(own, numbers)
        moved = np.flatnonzero(shared & (earlier[at] != self.labels_))
        return pd.DataFrame(
            {**self.nodes.columns(at=moved), "before": earlier[at[moved]], "after": self.labels_[moved]}
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each node: `node`, its `type` if the graph has types, `cluster` and `confidence`."""
        check_is_fitted(self)
        return pd.DataFrame({**self.nodes.columns(), "cluster": self.labels_, "confidence": self.confidence_})

    def describe(self, graph: Graph) -> pd.DataFrame:
        """A row for each trait that sets a cluster apart, in the columns and units of `graph`."""
        from pointspectrum.results.profiles import describe_clusters

        check_is_fitted(self)
        return describe_clusters(self, graph)

    def transform(self, graph: Graph) -> np.ndarray:
        """The embedding of each node of `graph`, which may have new nodes and edges."""
        with self._applying(graph) as graph:
            self.require_embedding()
            return self._embed(graph)

    def fit_transform(self, graph: Graph, y: Any = None) -> np.ndarray:
        self.fit(graph).require_embedding()
        return self.embedding_

    def _partition(self, graph: Graph, runtime: Runtime) -> None:
        """Set `labels_`, `confidence_` and `n_clusters_`."""
        raise NotImplementedError

    def _shares(self, graph: Graph) -> np.ndarray:
        """The (n, c) memberships of the nodes of `graph`, with the clusters in the fit's own order."""
        raise NotImplementedError

    def _placed(self, graph: Graph) -> Self:
        """`clusters_of`, with the fit's own cluster numbers."""
        shares = self._shares(graph)
        model = self.standing_for(graph)
        model.labels_, model.confidence_, model.cautions_ = shares.argmax(1), shares.max(1), []
        return model

    def _own_labels(self) -> np.ndarray:
        """`labels_` as they were before `renumber`."""
        return self.labels_ if self.numbers_ is None else pd.Index(self.numbers_).get_indexer(self.labels_)

    def _relabel(self, own: np.ndarray, numbers: np.ndarray) -> None:
        self.labels_, self.numbers_ = np.where(own < 0, -1, numbers[own]), numbers

    def _embed(self, graph: Graph) -> np.ndarray:
        """For a method with no encoder: known nodes keep their vectors, and new ones take their neighbours' mean."""
        return carry_over(self.embedding_, self.nodes, graph)

    def _upgrade(self) -> None:
        super()._upgrade()
        self.__dict__.setdefault("cautions_", [])


class Clusterer(Partitioner):
    """A method that embeds the nodes and clusters the embedding.

    A subclass must write `_fit`. It may also write `_embed` if it can encode new nodes, `_cluster_space` if its
    clusters lie in another space than its embedding, and `_memberships` if it has a cluster head of its own.
    """

    restarts: ClassVar[int] = 16  # of k-means

    def _shares(self, graph: Graph) -> np.ndarray:
        return self._memberships(self.transform(graph))

    def _placed(self, graph: Graph) -> Self:
        with self._applying(graph) as encoded:
            model = self.standing_for(graph)
            model.embedding_, model.cautions_ = self._embed(encoded), []
            model.labels_, model.confidence_ = self.assign(model.embedding_)
        return model

    def assign(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest cluster of each row of an embedding from `transform`, and its membership of it."""
        return likeliest(lambda span: self._memberships(embedding[span]), len(embedding))

    def _fit(self, graph: Graph, runtime: Runtime) -> np.ndarray | None:
        """Set `embedding_`. Return the (c, d) centres if training has placed them, or None to leave them to k-means."""
        raise NotImplementedError

    def _partition(self, graph: Graph, runtime: Runtime) -> None:
        self._find_centres(graph, runtime)
        self.labels_, self.confidence_ = self.assign(self.embedding_)

    def _find_centres(self, graph: Graph, runtime: Runtime) -> None:
        placed = self._fit(graph, runtime)
        points, count = self._cluster_space(self.embedding_), self.settings_["n_clusters"]
        if placed is None:
            count = choose_n_clusters(points, self.seed_) if count == "auto" else count
            placed = kmeans.kmeans(points, count, self.seed_, self.restarts).numpy()
        self.centres_: np.ndarray = placed
        self.temperature_, self.n_clusters_ = kmeans.spread(points, as_tensor(placed)), len(placed)

    def _cluster_space(self, embedding: np.ndarray) -> Tensor:
        """The points that k-means sees."""
        return as_tensor(embedding).float()

    def _memberships(self, embedding: np.ndarray) -> np.ndarray:
        points = self._cluster_space(embedding)
        return kmeans.memberships(points, torch.tensor(self.centres_), self.temperature_).numpy()
