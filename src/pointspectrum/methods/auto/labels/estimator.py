"""AutoClassifier: fills in missing labels from whatever predicts the given ones."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from pointspectrum.arrays.blocks import Matrix, allocate, is_large, sample
from pointspectrum.errors import InputError
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.features.scaling import fit_scaling
from pointspectrum.features.structure import carry_over, structural_features
from pointspectrum.filters.polynomial import Filter
from pointspectrum.graph import Graph
from pointspectrum.methods.auto.labels.columns import fit_columns
from pointspectrum.methods.auto.labels.crossvalidation import CrossValidation
from pointspectrum.methods.auto.labels.embedding import embed, fit_embedding, smoothed
from pointspectrum.methods.auto.labels.ensemble import Ensemble
from pointspectrum.methods.auto.labels.importance import importances, shuffled
from pointspectrum.methods.auto.labels.inputs import Inputs
from pointspectrum.methods.auto.labels.neighbours import has_direction, tamed_weights
from pointspectrum.methods.auto.labels.recognition import fingerprint, recognise, remember
from pointspectrum.methods.base.classifier import Classifier
from pointspectrum.methods.base.rules import Rule, one_of, whole
from pointspectrum.training.runtime import Runtime

HOPS = 7  # of the embedding, unless `k` says otherwise: one before the encoder and six after it
POSITION_HOPS = 3
MOST_CLASSES = 1000  # time and memory grow with nodes × classes
REEMBEDDED_NODES = 500_000  # the most nodes × columns for which each column's effect on the embedding is measured


class AutoClassifier(Classifier):
    """A blend of logistic regressions, boosted trees and label spreading, weighed by cross-validation.

    The learners see a node's columns, its neighbours' columns, the labels around it, an embedding, and the types and
    the edges' direction where the graph has them. For a node that was given a label, `labels_`, `confidence_` and
    `predict_proba` hold the answer of a fit that did not see this label, so they can be scored against `y`.

    Parameters
    ----------
    k : int or "auto"
        The hops of the embedding. 0 leaves the edges out.
    dim : int
        The embedding's width.
    epochs : int or "auto"
        Of the embedding's encoder. By default, training stops when the loss levels off.
    use_edges : bool, optional
        False leaves the edges out, and so learns from the columns alone.
    device : "auto", "cpu" or "cuda"
        Where the encoder trains. The learners run on the CPU.
    random_state : int, optional

    Attributes
    ----------
    probabilities_ : (n, classes) for the nodes of the fitted graph.
    given_ : (n,) the labels that `fit` was given, -1 for none.
    importances_ : dict
        `columns`, `neighbour_columns` and the kinds of `inputs`, each as {name: weight from 0 to 1}.
    settings_ : dict
        Among them `blend`, the weight of each learner that has any.

    Examples
    --------
    >>> from pointspectrum import load_dataset
    >>> demo = load_dataset("demo")
    >>> y = np.where(np.arange(600) < 40, demo.labels, -1)
    >>> bool((AutoClassifier(random_state=0).fit(demo.graph, y).labels_ == demo.labels).mean() > 0.9)
    True
    """

    rules: ClassVar[dict[str, Rule]] = {
        "k": whole(0) | one_of("auto", None),
        "epochs": whole(1) | one_of("auto", None),
        "use_edges": one_of(True, False, None),
    }

    def __init__(
        self,
        *,
        k: int | str | None = "auto",
        dim: int = 64,
        epochs: int | str | None = "auto",
        use_edges: bool | None = None,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.k = k
        self.dim = dim
        self.epochs = epochs
        self.use_edges = use_edges
        self.device = device
        self.random_state = random_state

    def _fit(self, graph: Graph, train: np.ndarray, validation: np.ndarray, runtime: Runtime) -> None:
        assert graph.features is not None
        n_classes, has_columns = len(self.classes_), self.structure_ is None
        with_edges = bool(graph.n_edges) and self.k != 0 and self.use_edges is not False
        self.node_types_: list[str] = [] if graph.types is None else sorted(set(graph.types))
        if not (with_edges or has_columns or self.node_types_):
            raise InputError(
                "There is nothing to learn the labels from: the nodes have no columns, and no edge is used."
            )
        check_class_count(n_classes)

        runtime.progress("preparing the columns", 0, 1)
        self.scaling_ = fit_scaling(graph.features, idf=True, balanced=self.features_balanced)
        self.columns_ = fit_columns(graph) if has_columns else []
        self.edges_: dict[str, Any] | None = None
        values = ScaledFeatures(graph.features, self.scaling_)
        if with_edges:
            self._fit_edges(graph, values, runtime)
        inputs = self._learners_inputs(graph, values, self.embedding_, self.edges_ and self.edges_["position"])

        with _one_thread_each():
            result = CrossValidation(inputs, train, validation, n_classes, self.seed_).run(runtime.progress)
            self.learners_, self.blend_, self.inductive_blend_, self.probabilities_, held_out = result
            runtime.progress("weighing the columns", 0, 1)
            affordable = with_edges and 0 < len(self.columns_) * graph.n_nodes <= REEMBEDDED_NODES
            embed_shuffled = partial(self._embed_shuffled, graph) if affordable else None
            self.importances_ = importances(held_out, self.blend_, inputs.owners, embed_shuffled, self.seed_)
        given = np.maximum(train, validation)
        self.given_, self.trained_on_ = np.where(given >= 0, self.classes_[given], -1), train
        self.memory_ = remember(graph, with_features=has_columns)
        self.settings_["blend"] = {name: round(w, 2) for name, w in self.blend_["weights"].items() if round(w, 2)}

    def _fit_edges(self, graph: Graph, values: ScaledFeatures, runtime: Runtime) -> None:
        """Learn all that comes from the edges without any label."""
        k, epochs = (None if given in (None, "auto") else given for given in map(self.settings_.get, ("k", "epochs")))
        unit = float(np.median(graph.adjacency.data[sample(graph.adjacency.nnz, 100_000)]))
        edges = tamed_weights(graph.adjacency, unit)
        runtime.progress("embedding", 0, 1)
        encoder, self.embedding_, self.history_ = fit_embedding(
            edges, values, dim=self.dim, hops=(k or HOPS) - 1, epochs=epochs, device=self.device, runtime=runtime
        )
        runtime.disband()
        # On a large graph with columns, the eigenvectors would cost as much as the rest of the fit.
        spectrum = self.structure_
        if spectrum is None and not is_large(graph.n_nodes):
            spectrum = structural_features(edges)
        self.edges_ = {
            "unit": unit,
            "directed": has_direction(graph),
            "encoder": encoder,
            "position": None if spectrum is None else smoothed(Filter(edges, exact=False), spectrum, POSITION_HOPS),
        }

    def _learners_inputs(
        self, graph: Graph, values: ScaledFeatures, embedding: np.ndarray | None, position: np.ndarray | None
    ) -> Inputs:
        inputs = Inputs(graph, values if self.columns_ else None, self.columns_, self.node_types_)
        if self.edges_ is not None:
            tables = {name: t for name, t in (("embedding", embedding), ("position", position)) if t is not None}
            inputs.add_neighbours(
                tamed_weights(graph.adjacency, self.edges_["unit"]), self.edges_["directed"], **tables
            )
        return inputs

    def _embed(self, graph: Graph, features: Matrix) -> np.ndarray:
        assert self.edges_ is not None
        edges = tamed_weights(graph.adjacency, self.edges_["unit"])
        return embed(edges, ScaledFeatures(features, self.scaling_), self.edges_["encoder"])

    def _embed_shuffled(self, graph: Graph, mask: np.ndarray) -> np.ndarray:
        donors = np.random.default_rng(self.seed_).permutation(graph.n_nodes)
        return self._embed(graph, shuffled(graph.features, mask, donors))

    def _probabilities(self, graph: Graph) -> np.ndarray:
        if self.was_fitted_on(graph):
            shares = allocate(self.probabilities_.shape)
            shares[:] = self.probabilities_
            return shares
        assert graph.features is not None
        values = ScaledFeatures(graph.features, self.scaling_)
        old, unchanged = recognise(self.memory_, self.nodes, graph)
        if self.structure_ is not None and (old < 0).all():
            raise InputError("This model knows nodes only by their edges, and this is not the graph it was fitted on.")
        embedding = position = None
        if self.edges_ is not None:
            embedding = self._embed(graph, graph.features)
            if self.edges_["position"] is not None:
                position = carry_over(self.edges_["position"], self.nodes, graph, required=False)
        shown = np.where(old >= 0, self.trained_on_[old], -1)
        ensemble = Ensemble(
            self._learners_inputs(graph, values, embedding, position), shown, len(self.classes_), self.learners_
        )

        # The final learners have seen the labelled nodes, which therefore keep their cross-validated answers.
        labelled, probabilities = unchanged & (self.given_[old] >= 0), self.probabilities_[old]
        component = connected_components(graph.adjacency, directed=False)[1]
        attached = np.isin(component, component[old >= 0])
        with _one_thread_each():
            for blend, nodes in ((self.blend_, attached & ~labelled), (self.inductive_blend_, ~attached)):
                probabilities[nodes] = ensemble.predict(blend, np.flatnonzero(nodes))
        return probabilities

    def was_fitted_on(self, graph: Graph) -> bool:
        """Whether this is the graph of the fit, with the same nodes, edges and columns."""
        return fingerprint(graph, with_features=self.structure_ is None) == self.memory_["fingerprint"]

    def old_positions(self, graph: Graph) -> np.ndarray:
        """Each node's position in the fitted graph, or -1 if it is new."""
        with self._applying(graph) as encoded:
            return recognise(self.memory_, self.nodes, encoded)[0]


def check_class_count(n_classes: int) -> None:
    """Refuse more classes than a table of probabilities should have columns."""
    if n_classes > MOST_CLASSES:
        raise InputError(
            f"The labels have {n_classes:,} classes, and the limit is {MOST_CLASSES:,}. If they are ids or "
            "measurements, group them first."
        )


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Surround the learners. Their products are so small that a pool of threads only slows them."""
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # with one or two labels a class
        yield
