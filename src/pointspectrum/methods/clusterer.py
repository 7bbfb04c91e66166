"""Base of the methods that learn without labels."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from pointspectrum import clustering, hierarchy
from pointspectrum.blocks import likeliest
from pointspectrum.data.structure import carry_over
from pointspectrum.errors import InputError
from pointspectrum.graph import Graph, positions
from pointspectrum.methods.base import Method
from pointspectrum.sparse import as_tensor, pair_dots
from pointspectrum.training.runtime import Runtime


class Clusterer(ClusterMixin, Method):
    """A method that embeds the nodes and clusters them.

    A subclass writes `_fit`, which sets `embedding_`, and `_embed` if it can encode new nodes. By default the clusters
    come from k-means on the embedding and a pair's score is its inner product; the other hooks change that.

    Attributes
    ----------
    labels_ : (n,) the cluster of each node.
    confidence_ : (n,) its membership of that cluster, from 0 to 1.
    n_clusters_ : the number of clusters.
    """

    def fit(self, graph: Graph, y: Any = None, *, runtime: Runtime | None = None) -> Self:
        """Learn from the graph. `y` is ignored."""
        if runtime and runtime.distributed and self.random_state is None:
            raise InputError("A distributed fit needs a random_state, the same in every process.")
        with self._fitting(graph) as graph:
            wanted = self.settings_.get("n_clusters", "auto")
            if wanted != "auto" and wanted > graph.n_nodes:
                raise InputError(f"n_clusters is {wanted:,}, but the graph has only {graph.n_nodes:,} nodes.")
            self._fit(graph, runtime or Runtime())
            self._fit_clusters(graph)
            self.labels_, self.confidence_ = self.assign(self.embedding_)
            self.n_clusters_ = self.settings_["n_clusters"] = len(self.centres_)
        return self

    def transform(self, graph: Graph) -> np.ndarray:
        """The embedding of each node of `graph`, which may have new nodes and edges."""
        with self._applying(graph) as graph:
            self.require_embedding()
            return self._embed(graph)

    def fit_transform(self, graph: Graph, y: Any = None) -> np.ndarray:
        self.fit(graph).require_embedding()
        return self.embedding_

    def predict_proba(self, graph: Graph) -> np.ndarray:
        """The (n, c) memberships of the nodes of `graph` in the fitted clusters."""
        return self._memberships(self.transform(graph))

    def predict(self, graph: Graph) -> np.ndarray:
        """The fitted cluster that each node of `graph` falls in."""
        return self.predict_proba(graph).argmax(1)

    def score_edges(self, pairs: ArrayLike) -> np.ndarray:
        """A score for each row of an (m, 2) array of the fitted graph's node ids. The higher, the likelier an edge."""
        check_is_fitted(self)
        named = np.asarray(pairs)
        if named.size and (named.ndim != 2 or named.shape[1] != 2):
            raise InputError(f"pairs must be an (m, 2) array of node ids; its shape is {named.shape}.")
        found = positions(self.ids_, named.ravel())
        if (found < 0).any():
            raise InputError(f"The fitted graph has no node {named.ravel()[found < 0].tolist()[0]!r}.")
        return self.score_positions(found.reshape(-1, 2))

    def score_positions(self, pairs: np.ndarray) -> np.ndarray:
        """`score_edges` for an (m, 2) array of node positions."""
        self.require_embedding()
        return pair_dots(self.embedding_, self.embedding_, pairs)

    def prepare_links(self, runtime: Runtime | None = None) -> Self:
        """Do now whatever fitting `score_edges` needs beyond `fit`."""
        self.require_embedding()
        return self

    def _fit(self, graph: Graph, runtime: Runtime) -> None:
        raise NotImplementedError

    def _embed(self, graph: Graph) -> np.ndarray:
        """For a method with no encoder: known nodes keep their vectors, and new ones take their neighbours' mean."""
        return carry_over(self.embedding_, self.ids_, graph)

    def _cluster_space(self, embedding: np.ndarray) -> Tensor:
        """The points that k-means sees."""
        return as_tensor(embedding).float()

    def _fit_clusters(self, graph: Graph) -> None:
        """After `_fit`, set what `_memberships` needs."""
        points, count = self._cluster_space(self.embedding_), self.settings_["n_clusters"]
        if count == "auto":
            count = hierarchy.choose_n_clusters(points, self.seed_)
        centres = clustering.kmeans(points, count, self.seed_)
        self.centres_, self.temperature_ = centres.numpy(), clustering.spread(points, centres)

    def assign(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cluster and the confidence of each row of an embedding from `transform`."""
        return likeliest(lambda span: self._memberships(embedding[span]), len(embedding))

    def _memberships(self, embedding: np.ndarray) -> np.ndarray:
        points = self._cluster_space(embedding)
        return clustering.memberships(points, torch.tensor(self.centres_), self.temperature_).numpy()

    def require_embedding(self) -> None:
        if self.embedding_ is None:
            raise InputError(f"{type(self).__name__} gives no embeddings. Choose a method that does, such as auto.")
