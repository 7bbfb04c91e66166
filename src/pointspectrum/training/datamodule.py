"""Filtered features for training: their cache, and the DataModule that serves them."""

from collections import UserList
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import scipy.sparse as sp
import torch

from pointspectrum.arrays.blocks import Matrix
from pointspectrum.filters import laplacian_radius, smoothing_filter
from pointspectrum.filters.factored import FilteredFeatures, cheapest_form
from pointspectrum.graph import digest
from pointspectrum.training.cache import Arrays, cached

# Raise this whenever the filter or the layout of an entry changes, so that older entries are not read.
CACHE_VERSION = 1
_CSR_PARTS = ("data", "indices", "indptr")


def cheapest_features(
    adjacency: sp.csr_matrix, features: Matrix, k: int, cache: Path | None = None, radius: float | None = None
) -> FilteredFeatures:
    """X̄ = HᵏX in its cheapest exact form, for training on the whole graph. `radius` stands in for λ_max.

    With a `cache` folder, the result is stored under a digest of exactly the edges and features given here, so a
    graph with held-out edges never meets what was filtered with them.
    """

    def compute() -> Arrays:
        used = radius or (laplacian_radius(adjacency) if k else 1.0)
        base, hops = cheapest_form(adjacency, used, features, k)
        parts = {"dense": base} if isinstance(base, np.ndarray) else {p: getattr(base, p) for p in _CSR_PARTS}
        return {"radius": np.array(used), "hops": np.array(hops), **parts}

    if cache:
        entry = cached(cache, f"v{CACHE_VERSION}-{digest(adjacency, features)}-{k}-{radius}", compute)
    else:
        entry = compute()
    base = entry["dense"] if "dense" in entry else sp.csr_matrix(tuple(map(entry.get, _CSR_PARTS)), features.shape)
    hops = int(entry["hops"])
    return FilteredFeatures(base, smoothing_filter(adjacency, float(entry["radius"])) if hops else None, hops)


class FilteredGraph(pl.LightningDataModule):
    """Serves X̄ as the one batch of every epoch. A learner on mini-batches draws their rows itself, on the device.

    A subclass may leave `features` out, and make them in `setup`.
    """

    def __init__(self, features: FilteredFeatures | None = None) -> None:
        super().__init__()
        if features is not None:
            self.features = features

    def setup(self, stage: str) -> None:
        if self.trainer:
            self.features.move(self.trainer.strategy.root_device)

    def release(self) -> None:
        """Let go of X̄ now. Lightning's objects refer to each other, and would keep it until the next collection."""
        del self.features.base

    def train_dataloader(self) -> UserList[FilteredFeatures]:
        """One batch an epoch. Lightning would take a plain list for a list of loaders."""
        return UserList([self.features])

    def predict_dataloader(self) -> UserList[FilteredFeatures]:
        return self.train_dataloader()

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        """The batch went to the device once, in `setup`."""
        return batch
