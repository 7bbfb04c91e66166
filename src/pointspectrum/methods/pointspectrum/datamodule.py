"""The paper's DataModule: a graph's features, filtered once before training (Eq. 2)."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pointspectrum.arrays.rows import rows_device, stacked
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.arrays.team import teamwork
from pointspectrum.errors import InputError
from pointspectrum.features.axes import leading_directions
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.features.scaling import Scaling, fit_scaling, scaled
from pointspectrum.filters import laplacian_radius
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.filters.polynomial import Filter, Progress
from pointspectrum.graph import Graph
from pointspectrum.training.datamodule import FilteredGraph, cheapest_features

# Filtering shrinks the differences between rows. X̄ is scaled until its rows lie this far from their mean, in root
# mean square, so that one learning rate suits every k and graph.
DEVIATION = 1.25
# Mini-batches need dense rows. Sparse features of more than MOST_CELLS cells are projected on RANK principal axes.
MOST_CELLS, RANK = 1 << 29, 256


class Preprocessing(NamedTuple):
    """What was learnt from the training graph's features: X̄ = gain · Hᵏ scaled(X) basis."""

    scaling: Scaling
    basis: np.ndarray | None
    gain: float


class PointSpectrumData(FilteredGraph):
    """Filters the features to X̄ = HᵏX in `setup`, and serves X̄ as the one batch of every epoch.

    Parameters
    ----------
    graph : Graph
    k : int
        The filter order.
    cache : path, optional
        A folder that keeps X̄ for later fits with the same edges, features and k.
    dense : bool
        Multiply X̄ out, which mini-batches need. It is then not cached.
    balanced : bool, optional
        Whether the columns are on one scale already. By default they are if a reader encoded them.
    preprocessing : Preprocessing, optional
        That of the training graph's DataModule, to apply a trained model to another graph.
    progress : callable, optional
        Called with (steps done, steps in all) while a large graph is filtered.

    Attributes
    ----------
    features : X̄, after `setup`.
    """

    def __init__(
        self,
        graph: Graph,
        k: int = 5,
        *,
        cache: str | Path | None = None,
        dense: bool = False,
        balanced: bool | None = None,
        preprocessing: Preprocessing | None = None,
        progress: Progress = lambda done, total: None,
    ) -> None:
        super().__init__()
        if graph.features is None:
            raise InputError("The graph has no features to filter. PointSpectrum().fit derives some from the edges.")
        self.graph, self.k, self.dense, self.progress = graph, k, dense, progress
        self.cache = Path(cache) if cache else None
        self.preprocessing = preprocessing
        balanced = graph.encoding is not None if balanced is None else balanced
        self.scaling = (
            preprocessing.scaling if preprocessing else fit_scaling(graph.features, idf=False, balanced=balanced)
        )

    @property
    def n_features(self) -> int:
        """The width of X̄, which is known before `setup`."""
        return RANK if self._too_wide() else self.graph.n_features

    def setup(self, stage: str = "fit") -> None:
        if not hasattr(self, "features"):
            self.features, basis = self._multiplied_out() if self.dense else (self._factored(), None)
            if self.preprocessing is None:
                gain = DEVIATION / max(self.features.deviation(), 1e-3)
                self.preprocessing = Preprocessing(self.scaling, basis, gain)
            self.features.rescale(self.preprocessing.gain)
        super().setup(stage)

    def _factored(self) -> FilteredFeatures:
        # A step on the whole graph needs all of X̄ in every process, and only some may find it in the cache.
        with teamwork(False):
            return cheapest_features(
                self.graph.adjacency, scaled(self.graph.features, self.scaling), self.k, self.cache
            )

    def _multiplied_out(self) -> tuple[FilteredFeatures, np.ndarray | None]:
        """Dense X̄, and the basis that its features were projected on, if any."""
        graph, device = self.graph, self.trainer.strategy.root_device if self.trainer else torch.device("cpu")
        device = rows_device(graph.n_nodes, device)
        values = ScaledFeatures(graph.features, self.scaling, device)
        basis = self.preprocessing.basis if self.preprocessing else None
        if self._too_wide() and basis is None:
            operator = Filter(graph.adjacency, device, exact=False) if self.k and graph.n_edges else None
            basis = leading_directions(values, RANK, operator).cpu().numpy()
        x = stacked(values.dense, len(values)) if basis is None else values @ as_tensor(basis).to(device)
        if self.k:
            radius = laplacian_radius(graph.adjacency)
            Filter(graph.adjacency, device, radius, progress=self.progress).power(x, self.k, out=x)
        return FilteredFeatures(x), basis

    def _too_wide(self) -> bool:
        if self.preprocessing:
            return self.preprocessing.basis is not None
        sparse = "offset" not in self.scaling  # only centring makes scaled features dense
        width = self.graph.n_features
        return self.dense and sparse and width > RANK and self.graph.n_nodes * width > MOST_CELLS
