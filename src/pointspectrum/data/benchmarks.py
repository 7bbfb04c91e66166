"""The benchmark graphs, each read from the format it was published in.

Some of the files hold pickles. Only bytes that matched their pinned SHA-256 reach the readers here.
"""

import io
import pickle
import warnings
import zipfile
from pathlib import PurePath
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from pointspectrum.data import generated
from pointspectrum.data.dataset import Dataset, NodeSplit
from pointspectrum.data.downloads import sources, verified_files
from pointspectrum.errors import InputError
from pointspectrum.graph import Graph, pair_matrix

GENERATED = {"demo": generated.demo, "karate": generated.karate}


def load_dataset(name: str) -> Dataset:
    """A benchmark graph with its labels. Edges are unweighted, as in the published comparisons.

    Examples
    --------
    >>> load_dataset("karate").graph
    Graph(34 nodes, 78 edges, 0 features)
    """
    if name in GENERATED:
        return GENERATED[name]()
    wanted = [source for source in sources() if source.name == name]
    if not wanted:
        known = ", ".join([*GENERATED, *dict.fromkeys(source.name for source in sources())])
        raise InputError(f"There is no data set {name!r}. Choose from {known}.")
    files = verified_files(wanted)
    with warnings.catch_warnings(action="ignore"):  # old pickles name NumPy and SciPy modules that have moved
        if len(files) > 1:
            adjacency, features, labels, split = _planetoid({file.split(".", 2)[2]: files[file] for file in files})
        else:
            read = {".mat": _matlab, ".zip": _zipped, ".npz": _npz}[PurePath(wanted[0].file).suffix]
            (adjacency, features, labels), split = read(io.BytesIO(files[wanted[0].file])), None
    features = sp.csr_matrix(features)
    if features.nnz > features.shape[0] * features.shape[1] / 2:
        features = features.toarray()
    codes = np.unique(np.ravel(labels), return_inverse=True)[1]
    return Dataset(name, Graph(sp.csr_matrix(adjacency) != 0, features), codes, split=split)


def _planetoid(files: dict[str, bytes]) -> tuple[Any, Any, Any, NodeSplit]:
    """Yang et al. (2016). Nodes missing from the test index get no features and class 0, as in published scores."""
    allx, ally, tx, ty, y, neighbours = (
        pickle.loads(files[part], encoding="latin1") for part in ("allx", "ally", "tx", "ty", "y", "graph")
    )
    n_nodes = len(neighbours)
    test = np.array(files["test.index"].split(), int)
    rows = np.r_[np.arange(allx.shape[0]), test]
    stacked = sp.vstack([allx, tx]).tocoo()
    features = sp.coo_matrix((stacked.data, (rows[stacked.row], stacked.col)), (n_nodes, stacked.shape[1]))
    labels = np.zeros(n_nodes, int)
    labels[rows] = np.vstack([ally, ty]).argmax(1)
    pairs = np.array([(node, other) for node, others in neighbours.items() for other in others])
    split = NodeSplit(np.arange(len(y)), np.arange(len(y), len(y) + 500), np.sort(test))
    return pair_matrix(pairs, n_nodes), features, labels, split


def _matlab(file: io.BytesIO) -> list[Any]:
    stored = scipy.io.loadmat(file)
    return [stored[key] for key in (("W", "fea", "gnd") if "W" in stored else ("Network", "Attributes", "Label"))]


def _zipped(file: io.BytesIO) -> list[Any]:
    with zipfile.ZipFile(file) as archive:
        members = {name.rpartition("_")[2]: name for name in archive.namelist() if "__MACOSX" not in name}
        return [np.load(archive.open(members[f"{part}.npy"])) for part in ("adj", "feat", "label")]


def _npz(file: io.BytesIO) -> list[Any]:
    stored = np.load(file, allow_pickle=True)
    if "edges" in stored:
        labels = stored["node_labels"]
        return [pair_matrix(stored["edges"], len(labels)), stored["node_features"], labels]
    if "node_attr" in stored:
        return [stored["adj_matrix"].item(), stored["node_attr"].item(), stored["node_label"]]
    matrices = [
        sp.csr_matrix(tuple(stored[f"{key}.{part}"] for part in ("data", "indices", "indptr")), stored[f"{key}.shape"])
        for key in ("adj_matrix", "attr_matrix")
    ]
    return [*matrices, stored["labels"]]
