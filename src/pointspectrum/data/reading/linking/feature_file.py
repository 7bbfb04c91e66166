"""Match the rows of a features file to the nodes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from pointspectrum.arrays.blocks import Matrix, allocate, spans
from pointspectrum.data.reading import cells, limits
from pointspectrum.data.reading.formats import matrices
from pointspectrum.data.reading.formats.contents import FilePath, load
from pointspectrum.data.reading.linking import node_ids
from pointspectrum.data.reading.linking.node_tables import Nodes
from pointspectrum.errors import InputError


def with_feature_file(nodes: Nodes, path: FilePath) -> tuple[Nodes, Matrix]:
    """The matrix with a row for each node. Without a node table, ids are its row numbers, and every row is a node."""
    file = load(path)
    if file.format not in matrices.FORMATS:
        raise InputError(f"dataset.features takes .npy, .npz or .mtx. If {file.name} is a table, it is dataset.nodes.")
    matrix = _finite(file.name, matrices.read_matrix(file))
    limits.check(file.name, matrix.shape[1], limits.FEATURES, "features")
    n_rows, edges = matrix.shape[0], nodes.edges
    if nodes.listed is None:
        numbers = node_ids.as_integers(edges.ids)
        first = int(numbers is not None and numbers.max() == n_rows)
        if numbers is None or numbers.min() < first or numbers.max() >= n_rows + first or edges.ids_repeat():
            raise InputError(
                f"The ids in the edges are not row numbers of {file.name}, which has {n_rows:,} rows. "
                "Give dataset.nodes: a table with the id of each row, in order."
            )
        if not file.path:
            limits.check(file.name, n_rows, limits.NODES, "nodes")
        ids = pa.array(np.arange(first, n_rows + first)).cast(cells.TEXT)
        edges = edges.renumbered(ids, numbers - first)
        order = f"ids {first} to {n_rows + first - 1}"
    elif n_rows != len(nodes.listed):
        raise InputError(
            f"{file.name} has {n_rows:,} rows for the {len(nodes.listed):,} nodes of {nodes.table.source}."
        )
    else:
        order = f"the order of {nodes.table.source}"
    if extra := len(edges.ids) - n_rows:
        if isinstance(matrix, np.ndarray):
            matrix = np.pad(matrix, ((0, extra), (0, 0)))
        else:
            matrix.resize(len(edges.ids), matrix.shape[1])
    if nodes.listed is not None and (nodes.listed != np.arange(n_rows)).any():
        rows = np.full(len(edges.ids), n_rows)  # the first of the rows of zeros that were just added
        rows[nodes.listed] = np.arange(n_rows)
        matrix = matrix[rows]
    notes = [*edges.notes, f"Features of {file.name}: {matrix.shape[1]:,} a node, with rows in {order}."]
    return replace(nodes, edges=replace(edges, notes=notes)), matrix


def _finite(name: str, matrix: matrices.Array) -> Matrix:
    with np.errstate(over="ignore"):
        if not isinstance(matrix, np.ndarray):
            matrix = matrix.astype(np.float32, copy=False)
        elif matrix.dtype != np.float32 or not matrix.flags.c_contiguous:
            matrix, typed = allocate(matrix.shape), matrix
            matrix[:] = typed
    if isinstance(matrix, np.ndarray):
        found = (np.argwhere(~np.isfinite(matrix[span])) + np.array([span.start, 0]) for span in spans(len(matrix)))
        bad = next(filter(len, found), np.empty(0))
    else:
        bad = np.column_stack(matrix.coords)[~np.isfinite(matrix.data)]
    if len(bad):
        raise InputError(f"{name}, row {bad[0, 0]}, column {bad[0, 1]} (counting from 0), is infinite or NaN.")
    return matrix if isinstance(matrix, np.ndarray) else sp.csr_matrix(matrix)
