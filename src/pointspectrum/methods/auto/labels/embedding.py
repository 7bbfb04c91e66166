"""The classifier's embedding: the encoder of `auto` between two mild filters."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from pointspectrum.arrays.rows import normalise_
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.features.axes import leading_directions
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters.polynomial import Filter
from pointspectrum.methods.auto.encoder import EncoderInput, fit_encoder
from pointspectrum.methods.auto.smoothing import mild_weights
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.trainer import History, resolve_device

RANK = 128  # directions of the features that the encoder sees
WINDOW = 20  # epochs whose mean loss shows the plateau
THRESHOLD = 0.1  # the cosine below which two random nodes count as apart

Encoder = dict[str, Any]


def fit_embedding(
    adjacency: sp.csr_matrix,
    values: ScaledFeatures,
    *,
    dim: int,
    hops: int,
    epochs: int | None,
    device: str,
    runtime: Runtime,
) -> tuple[Encoder, np.ndarray, History]:
    """The encoder as plain data, the embedding that it gives these nodes, and its losses. No label is used."""
    operator = Filter(adjacency, exact=False)
    basis = leading_directions(values, RANK, operator)
    data = EncoderInput(values @ basis, operator)
    data.rows = data.rows.to(resolve_device(device))
    weight, history = fit_encoder(adjacency, data, dim, THRESHOLD, epochs, runtime, window=WINDOW)
    encoder = {"basis": basis.numpy(), "centre": data.centre.numpy(), "weight": weight.cpu().numpy(), "hops": hops}
    encoded = data.encoded(weight).cpu().numpy()
    del data
    return encoder, smoothed(operator, encoded, hops), history


def embed(adjacency: sp.csr_matrix, values: ScaledFeatures, encoder: Encoder) -> np.ndarray:
    """The embedding that a fitted encoder gives the nodes of any graph."""
    operator = Filter(adjacency, exact=False)
    data = EncoderInput(values @ as_tensor(encoder["basis"]), operator, as_tensor(encoder["centre"]))
    return smoothed(operator, data.encoded(as_tensor(encoder["weight"])).numpy(), encoder["hops"])


def smoothed(operator: Filter, rows: np.ndarray, hops: int) -> np.ndarray:
    """The rows after the mild filter, with unit length."""
    return normalise_(operator.apply(as_tensor(rows), mild_weights(hops))).numpy()
