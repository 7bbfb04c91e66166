"""The DataModule: a graph's features, filtered once before training."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import scipy.sparse as sp
import torch

from pointspectrum.filtered import FilteredFeatures, cheapest_form
from pointspectrum.filters import laplacian_radius, smoothing_filter
from pointspectrum.graph import Matrix, digest
from pointspectrum.training.cache import Arrays, cached

# Raise this whenever the filter or the layout of an entry changes, so that older entries are not read.
CACHE_VERSION = 1


class FilteredGraph(pl.LightningDataModule):
    """Serves X̄ = HᵏX in its cheapest exact form as the batch of every epoch.

    With a `cache` folder, λ_max and Y are stored under a digest of exactly the edges and features given here, so a
    graph with held-out edges never meets what was filtered with them. `radius` stands in for λ_max.
    """

    def __init__(
        self, adjacency: sp.csr_matrix, features: Matrix, k: int, cache: Path | None = None, radius: float | None = None
    ) -> None:
        super().__init__()

        def compute() -> Arrays:
            largest = radius or (laplacian_radius(adjacency) if k else 1.0)
            base, hops = cheapest_form(smoothing_filter(adjacency, largest), features, k)
            parts = {"dense": base} if isinstance(base, np.ndarray) else {p: getattr(base, p) for p in _CSR_PARTS}
            return {"radius": np.array(largest), "hops": np.array(hops), **parts}

        if cache is None:
            entry = compute()
        else:
            entry = cached(cache, f"v{CACHE_VERSION}-{digest(adjacency, features)}-{k}-{radius}", compute)
        base = entry["dense"] if "dense" in entry else sp.csr_matrix(tuple(map(entry.get, _CSR_PARTS)), features.shape)
        hops = int(entry["hops"])
        self.features = FilteredFeatures(
            base, smoothing_filter(adjacency, float(entry["radius"])) if hops else None, hops
        )

    def setup(self, stage: str) -> None:
        if self.trainer:
            self.features.to(self.trainer.strategy.root_device)

    def train_dataloader(self) -> Iterator[FilteredFeatures]:
        return itertools.repeat(self.features)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        """The batch went to the device once, in `setup`."""
        return batch


_CSR_PARTS = ("data", "indices", "indptr")
