"""Scaling of features by what they are: counts, other sparse weights, or measurements."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from pointspectrum.arrays.blocks import Matrix, sample, spans
from pointspectrum.graph import Graph

MEASURED = ("number", "date", "vector")  # the kinds of column whose empty cells the reader fills in
Scaling = dict[str, Any]
SAMPLE = 100_000  # rows that the statistics of measurements come from


def fit_scaling(features: Matrix, *, idf: bool, balanced: bool) -> Scaling:
    """Plain data for `scaled`. The values decide the kind, not whether they are stored as dense or sparse.

    - "tf-idf": with `idf`, mostly zeros and otherwise positive whole numbers. Logged, weighted, then unit rows.
    - "unit length": mostly zeros and otherwise positive. Rows get unit length.
    - "standardised": anything else. Columns are centred and, unless they are `balanced` already, given equal
      variance; rows have a mean squared length of 1. Mostly zero columns stay uncentred, and so sparse.
    """
    n_nodes, n_features = features.shape
    values = features.data if isinstance(features, sp.csr_matrix) else features
    sparse = 2 * np.count_nonzero(values) <= n_nodes * n_features
    if sparse and n_features > 1 and values.min(initial=0) >= 0:
        if idf and all((values[span] == values[span].round()).all() for span in spans(len(values))):
            blocks = [features] if sp.issparse(features) else (features[span] for span in spans(n_nodes))
            used_by = np.ravel(sum((block > 0).sum(axis=0) for block in blocks))
            return {"kind": "tf-idf", "weight": inverse_frequency(used_by, n_nodes).astype(np.float32)}
        return {"kind": "unit length", "weight": np.ones(n_features, np.float32)}
    rows = features[sample(n_nodes, SAMPLE)].astype(float)
    if sparse:
        rows = sp.csr_matrix(rows)
        variance = np.asarray(rows.power(2).mean(axis=0) - np.square(rows.mean(axis=0))).ravel()
    else:
        rows = _dense(rows)
        variance = rows.var(axis=0)
    varies = variance > 0
    weight = varies / np.sqrt(np.where(varies, variance.sum() if balanced else variance * varies.sum(), 1))
    scaling = {"kind": "standardised", "weight": weight.astype(np.float32)}
    return scaling if sparse else {**scaling, "offset": rows.mean(axis=0).astype(np.float32)}


def inverse_frequency(used_by: np.ndarray, n_nodes: int) -> np.ndarray:
    """TF-IDF's smoothed weight, 1 + ln((1 + n) / (1 + df)), for terms that `used_by` of the nodes have."""
    return 1 + np.log((1 + n_nodes) / (1 + used_by))


def scaled(features: Matrix, scaling: Scaling) -> Matrix:
    """A scaled copy, which is dense if it was centred and CSR otherwise."""
    if "offset" in scaling:
        centred = _dense(features) - scaling["offset"]
        centred *= scaling["weight"]
        return centred
    source = sp.csr_matrix(features)
    values = np.log1p(source.data.clip(0)) if scaling["kind"] == "tf-idf" else source.data
    weighted = sp.csr_matrix((values * scaling["weight"][source.indices], source.indices, source.indptr), source.shape)
    return weighted if scaling["kind"] == "standardised" else normalize(weighted, copy=False)


def _dense(features: Matrix) -> np.ndarray:
    return features if isinstance(features, np.ndarray) else features.toarray()


def has_columns(graph: Graph) -> np.ndarray:
    """Which nodes have any value in their columns. A row of zeros has none, unless the features are measurements."""
    features = graph.features
    assert features is not None
    if graph.attributes is not None and graph.encoding is not None:
        measured = [
            name for block in graph.encoding["blocks"] if block["kind"] in MEASURED for name in block["columns"]
        ]
        given = graph.attributes[graph.attributes.columns.intersection(measured)].notna().any(axis=1).to_numpy()
        others = [
            np.arange(block["start"], block["stop"])
            for block in graph.encoding["blocks"]
            if block["kind"] not in MEASURED
        ]
        return given | (
            _any_nonzero(features[:, np.concatenate(others)] if measured else features) if others else False
        )
    if fit_scaling(features[sample(graph.n_nodes, SAMPLE // 100)], idf=False, balanced=True)["kind"] == "standardised":
        return np.ones(graph.n_nodes, bool)
    return _any_nonzero(features)


def _any_nonzero(features: Matrix) -> np.ndarray:
    return np.asarray(features.any(1)) if isinstance(features, np.ndarray) else np.diff(features.indptr) > 0
