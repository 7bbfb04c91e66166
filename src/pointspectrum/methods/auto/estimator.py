"""AutoPointSpectrum: filter, encode, filter again and cluster, with the settings taken from the graph."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import Rows, normalise_, rows_device, stacked, stacked_array
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.clustering import kmeans
from pointspectrum.clustering.count import first_clusters
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.clustering.sources import Sources
from pointspectrum.features.axes import leading_directions
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.features.scaling import Scaling, fit_scaling, has_columns
from pointspectrum.features.structure import require_known
from pointspectrum.filters.polynomial import Filter
from pointspectrum.graph import Graph
from pointspectrum.methods.auto.encoder import THRESHOLD, EncoderInput, fit_encoder
from pointspectrum.methods.auto.links.estimator import LearntPairScorer
from pointspectrum.methods.auto.mixing import (
    RANK,
    Mix,
    across_types,
    column_scores,
    mixed,
    richness,
    structure_worth,
    type_centres,
)
from pointspectrum.methods.auto.selftraining import Ballot, cast_votes, self_trained, widened
from pointspectrum.methods.auto.smoothing import MILD_HOPS, MOST_HOPS, Smoother, flatten_, flattening
from pointspectrum.methods.auto.starts import best_start
from pointspectrum.methods.base.hierarchical import HierarchicalClusterer
from pointspectrum.methods.base.rules import Rule, one_of, whole
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.trainer import resolve_device


class AutoPointSpectrum(LearntPairScorer, HierarchicalClusterer):
    """PointSpectrum that sets itself up, without labels.

    It weighs the edges and each column by the evidence for them, trains a linear encoder on short walks, smooths the
    result with a filter fitted to the graph, and clusters it with self-training. docs/auto.md has the steps.

    Parameters
    ----------
    n_clusters : int or "auto"
    k : int or "auto"
        The most hops in all. 0 leaves the edges out.
    encoder : "pointnetst"
        One layer of it is the only encoder that can start from the principal axes.
    dim : int
        The encoder's width. For up to `dim` clusters, `embedding_` has a further column of votes for each.
    epochs : int or "auto"
        By default, training stops when the loss levels off.
    use_edges : bool, optional
        By default, the edges count as far as they hold communities or link similar nodes.
    device : "auto", "cpu" or "cuda"
    random_state : int, optional

    Attributes
    ----------
    source_weights_ : dict
        From 0 to 1, the trust in the `edges`, and the share of the encoder's input that the `columns` make up.
    column_weights_ : dict
        From 0 to 1, the weight of each of the reader's columns beside the others.
    settings_ : dict
        Among them what was chosen: `sources`, `scaling`, `k`, `hop_weights`, `epochs` and `n_clusters`.

    Examples
    --------
    >>> from pointspectrum import load_dataset
    >>> AutoPointSpectrum(random_state=0).fit(load_dataset("demo").graph).n_clusters_
    4
    """

    unit_ = 1.0  # a model of format 1 divides the edge weights by their mean in its fit

    rules: ClassVar[dict[str, Rule]] = {
        "k": whole(0) | one_of("auto", None),
        "encoder": one_of("pointnetst"),
        "epochs": whole(1) | one_of("auto", None),
        "use_edges": one_of(True, False, None),
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        k: int | str | None = "auto",
        encoder: str = "pointnetst",
        dim: int = 64,
        epochs: int | str | None = "auto",
        use_edges: bool | None = None,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.encoder = encoder
        self.dim = dim
        self.epochs = epochs
        self.use_edges = use_edges
        self.device = device
        self.random_state = random_state

    def _inputs(self, graph: Graph) -> Graph:
        # Columns that count can place the nodes of a wholly new graph without the structure that was learnt.
        if self.spectrum_ is not None and not self.source_weights_["columns"]:
            require_known(self.nodes, graph)
        return super()._inputs(graph)

    def _judge(self, graph: Graph) -> None:
        # The pair scorer is fitted on first use, and needs the graph then.
        self.graph_ = {"adjacency": graph.adjacency, "features": graph.features if self.structure_ is None else None}
        self.scorer_ = None
        # Eigenvectors have no rare values that a sample could miss.
        rows = graph.features if self.structure_ is None else self.structure_[sample(graph.n_nodes, SAMPLE)]
        self.scaling_ = fit_scaling(rows, idf=True, balanced=self.features_balanced)
        self._sources = sources = self._weigh(graph, self.scaling_, False if self.k == 0 else self.use_edges)
        self.judged_["columns"] = sources.relevance > 0
        self.column_weights_: dict[str, float] = sources.columns
        weights = sources.weights if sources.weights.any() else 1
        self.weighted_: Scaling = {**self.scaling_, "weight": (self.scaling_["weight"] * weights).astype(np.float32)}

    def _fit(self, graph: Graph, runtime: Runtime) -> np.ndarray:
        assert graph.features is not None
        sources, device = self.__dict__.pop("_sources"), rows_device(graph.n_nodes, resolve_device(self.device))
        k, epochs = (None if given in (None, "auto") else given for given in map(self.settings_.get, ("k", "epochs")))
        trust = 0.0 if k == 0 else sources.edges
        operator = Filter(graph.adjacency, device, exact=False)

        def begin(stage: str) -> None:
            operator.progress = partial(runtime.progress, stage)
            operator.progress(0, 1)

        begin("reducing the features")
        values = ScaledFeatures(graph.features, self.weighted_, device)
        # Between types, neighbours have no columns in common, so directions cannot be chosen by their agreement.
        basis = leading_directions(values, RANK, operator if sources.alike and trust and graph.types is None else None)
        scores = self._fit_mix(column_scores(values, basis), graph, operator, sources, trust)

        data = EncoderInput(stacked(scores, graph.n_nodes), operator if trust else None, trust=trust)
        # Eigenvectors fit the edges already, and training them in full would merge the finer groups.
        pace = trust * (1 + self.source_weights_["columns"]) / 2
        weight, self.history_ = fit_encoder(
            graph.adjacency, data, self.dim, THRESHOLD, epochs, runtime, pace, self.device
        )
        encoded, self.input_centre_ = data.encoded(weight), data.centre.cpu().numpy()
        del data

        begin("fitting the filter")
        # Between types, it takes two hops to reach a node of the same type.
        stride = 1 if graph.types is None else 2
        most = MOST_HOPS if k is None else k - (trust > 0)
        smoother = Smoother.mild(operator, min(stride * MILD_HOPS, most), trust)
        if sources.alike and sources.divisible and most and graph.types is None:
            z = smoother.fit(encoded, most, values, basis @ weight[: basis.shape[1]])
        else:
            z = smoother.embedding(encoded)
        del encoded, values

        begin("clustering")
        count = None if self.settings_["n_clusters"] == "auto" else self.settings_["n_clusters"]
        start = first_clusters(z, count, self.seed_, graph.adjacency if trust == 1 else None, self._independent)
        # Votes would make made-up clusters look real, and for very many clusters they would outgrow the embedding.
        votes = team().agreed(len(start) if sources.groups and 1 < len(start) <= self.dim else 0)
        features = _unit_rows(scores)
        self.ballot_ = Ballot()._asdict()
        self.flattening_: np.ndarray | None = None
        if votes:
            start = self._prepare_votes(z, features, start)
        z = widened(z, votes)
        clusters = self_trained(z, features, team().agreed(start), smoother.fitted)

        self.filter_ = smoother.state
        self.basis_, self.weight_, self.embedding_ = (part.cpu().numpy() for part in (basis, weight, z))
        self.score_centre_: Any = None if clusters.mean is None else clusters.mean.cpu().numpy()
        self.coefficients_: Any = None if clusters.coefficients is None else clusters.coefficients.cpu().numpy()
        self.bonus_ = clusters.bonus.cpu().numpy()
        self.settings_.update(
            label_free_dim=weight.shape[1],
            scaling=self.scaling_["kind"],
            k=int(trust > 0) + smoother.depth if k is None else k,
            hop_weights=[round(share, 2) for share in smoother.state["fitted"]],
            epochs=len(self.history_.get("loss", ())),
        )
        return clusters.centres.cpu().numpy()

    def _prepare_votes(self, z: Tensor, features: Rows, start: Tensor) -> Tensor:
        """Flatten z in place, and return the centres of the best start in it."""
        picked = sample(len(z), kmeans.SAMPLE)
        points, x = z[picked], features(picked)
        labels = kmeans.nearest(points, start)
        if self.source_weights_["edges"]:  # otherwise the features are no second opinion
            labels = best_start(points, x - x.mean(0), labels, len(start), self.seed_)
        by = team().agreed(flattening(z))
        self.flattening_ = by.cpu().numpy()
        centres, sizes = kmeans.means(flatten_(z, by)[picked], labels, len(start))
        return torch.where(sizes[:, None] > 0, centres, F.normalize(start @ by))

    def _fit_mix(self, scores: Rows, graph: Graph, operator: Filter, sources: Sources, trust: float) -> Rows:
        """Give the columns their share of the encoder's input, and the graph's eigenvectors the rest."""
        self.mix_: Mix = {"columns": 1.0, "structure": 0.0, "constant": 0.0, "trust": trust, "type_centres": None}
        self.spectrum_: np.ndarray | None = None
        share = 0.0
        if self.structure_ is None:
            if graph.types is not None:
                self.mix_["type_centres"] = type_centres(scores, graph, has_columns(graph))
                scores = self._across_types(scores, graph, operator)
            filled, variance = richness(scores, graph.n_nodes)
            share = 1 - trust * (1 - sources.relevance * filled)
            if 0 < share < 1:
                share /= share + (1 - share) * structure_worth(self._edges, sources)
            if share < 1:
                # A small piece has no place among the main part's eigenvectors, so its columns alone must place it.
                structure, kept = self._edges.structure, self._edges.pieces.main[:, None] | (share == 0)
                self.spectrum_ = stacked_array(lambda span: structure[span] * kept[span], len(kept))
                self.mix_.update(columns=(share / variance) ** 0.5, structure=(1 - share) ** 0.5)
            if self.scaling_["kind"] == "standardised":
                self.mix_["constant"] = 1 - trust
        self.source_weights_ = {"edges": trust, "columns": share}
        self.settings_["sources"] = _in_words(trust, share)
        return self._mixed(scores, graph)

    def _across_types(self, scores: Rows, graph: Graph, operator: Filter) -> Rows:
        centres = self.mix_["type_centres"]
        return scores if centres is None else across_types(scores, graph, has_columns(graph), centres, operator)

    def _mixed(self, scores: Rows, graph: Graph) -> Rows:
        structure = None if self.spectrum_ is None else self._rows_of(self.spectrum_, graph)
        return mixed(scores, structure, self.mix_)

    def _embed(self, graph: Graph) -> np.ndarray:
        assert graph.features is not None
        operator = Filter(
            graph.adjacency * np.float32(1 / self.unit_) if self.unit_ != 1 else graph.adjacency, exact=False
        )
        scores = column_scores(ScaledFeatures(graph.features, self.weighted_), as_tensor(self.basis_))
        scores = self._mixed(self._across_types(scores, graph, operator), graph)
        smoother, trust = Smoother(operator, self.filter_), self.mix_["trust"]
        data = EncoderInput(
            stacked(scores, graph.n_nodes), operator if trust else None, as_tensor(self.input_centre_), trust
        )
        z = smoother.embedding(data.encoded(as_tensor(self.weight_)))
        if self.flattening_ is not None:
            flatten_(z, as_tensor(self.flattening_))
        if self.coefficients_ is not None:
            z = widened(z, self.coefficients_.shape[1])
            mean, coefficients = as_tensor(self.score_centre_), as_tensor(self.coefficients_)
            cast_votes(z, _unit_rows(scores), mean, coefficients, smoother.fitted, Ballot(**self.ballot_))
        return z.numpy()

    def assign(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points, centres, bonus = map(as_tensor, (embedding, self.centres_, self.bonus_))
        labels, shares = kmeans.likeliest(points, centres, self.temperature_, bonus)
        return labels.numpy(), shares.numpy()

    def _memberships(self, embedding: np.ndarray) -> np.ndarray:
        points, centres, bonus = map(as_tensor, (embedding, self.centres_, self.bonus_))
        return kmeans.memberships(points, centres, self.temperature_, bonus).numpy()

    def _origin(self) -> np.ndarray:
        """The embedding is made of directions already. Its votes are left out: they always favour some cluster."""
        return np.zeros(self.settings_["label_free_dim"], np.float32)

    def _upgrade(self) -> None:
        """Format 1 stored one of five verdicts on the sources, which each stand for a mix."""
        super()._upgrade()
        if hasattr(self, "mix_"):
            return
        verdict, trust = self.__dict__.pop("sources_"), float(self.__dict__.pop("first_hops_"))
        stray, alone = verdict == "mostly edges", verdict == "features alone"
        self.mix_ = {
            "columns": 0.25 if stray else 1.0,
            "structure": 1.0,
            "constant": float(alone and self.scaling_["kind"] == "standardised"),
            "trust": trust,
            "type_centres": None,
        }
        self.weighted_, self.column_weights_ = self.scaling_, {}
        self.flattening_, self.ballot_ = None, Ballot(against=True, length=0.55)._asdict()
        self.source_weights_ = {"edges": trust, "columns": float(not stray and self.structure_ is None)}


def _unit_rows(scores: Rows) -> Rows:
    return lambda rows: normalise_(scores(rows))


def _in_words(edges: float, columns: float) -> str:
    edges, columns = round(edges, 2), round(columns, 2)
    return "features and edges" if edges and columns else "edges alone" if edges else "features alone"
