"""The graph that every method takes. It holds no labels, so a method cannot peek."""

import copy
import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike

from pointspectrum.arrays.blocks import Matrix, allocate, is_large, spans
from pointspectrum.errors import InputError
from pointspectrum.nodes import NodeIndex

_SMALLEST_WEIGHT = 1e-30  # float32 still holds its inverse, with room to spare


class EdgeRows(NamedTuple):
    """The rows of an edge table as they were given, repeats included and self-loops left out.

    `source` and `target` are node positions. `time` is in Unix seconds, NaN where a row has none, and None if the
    table has no time column. `weight` is None if the edges are unweighted.
    """

    source: np.ndarray
    target: np.ndarray
    time: np.ndarray | None = None
    weight: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "EdgeRows":
        """The rows that a mask or an array of row numbers picks."""
        time, weight = (None if values is None else values[rows] for values in (self.time, self.weight))
        return EdgeRows(self.source[rows], self.target[rows], time, weight)

    def matrix(self, n_nodes: int) -> sp.csr_matrix:
        """One entry for each ordered pair: the sum of its rows' weights, or True without weights."""
        weights = np.ones(len(self.source), bool) if self.weight is None else self.weight
        return sp.csr_matrix((weights, (self.source, self.target)), (n_nodes, n_nodes))


class Graph:
    """An undirected graph with optional node features.

    Parameters
    ----------
    adjacency : (n, n) SciPy, NumPy or torch array, or a data frame whose index holds the ids
        Non-negative edge weights. Of two directions the larger counts, and self-loops are dropped.
    features : (n, f) or (n,) SciPy, NumPy or torch array, optional
        Without them, methods derive features from the structure.
    ids : n integers or strings, optional
        0..n-1 by default. They are distinct among the nodes of one type.
    types : n strings, optional
        The kind of thing that each node is, such as "user" or "film".
    edge_rows : EdgeRows, optional
        The direction and time of the edges. Links and labels use them; filters see only the symmetric `adjacency`.
    names : n strings, optional
        What people call each node.
    descriptions : data frame of n rows, optional
        Columns that describe the clusters but do not form them.
    feature_names : f strings, optional
    attributes, encoding : optional
        The node columns that `features` were made from, and the fitted encoding as plain data. The readers set
        them, so that a fitted model can encode another graph's columns the way it learnt them.

    Examples
    --------
    >>> Graph([[0, 1, 0], [0, 0, 2], [0, 0, 0]], ids=["a", "b", "c"])
    Graph(3 nodes, 2 edges, 0 features)
    """

    def __init__(
        self,
        adjacency: Any,
        features: Any = None,
        ids: ArrayLike | None = None,
        *,
        types: ArrayLike | None = None,
        edge_rows: EdgeRows | None = None,
        names: ArrayLike | None = None,
        descriptions: pd.DataFrame | None = None,
        feature_names: Sequence[str] | None = None,
        attributes: pd.DataFrame | None = None,
        encoding: dict[str, Any] | None = None,
    ) -> None:
        if isinstance(adjacency, pd.DataFrame):
            adjacency, features = _aligned(adjacency, features)
            ids = adjacency.index if ids is None else ids
        self.adjacency: sp.csr_matrix = _undirected(_matrix(adjacency, "adjacency"))
        self.features: Matrix | None = _checked_features(features, self.n_nodes)
        self.types = _checked_texts(types, self.n_nodes, "types")
        self.ids: np.ndarray = _checked_ids(ids, self.types, self.n_nodes)
        self.names = _checked_texts(names, self.n_nodes, "names")
        self.edge_rows = edge_rows
        self.descriptions = descriptions
        self.feature_names = None if feature_names is None else list(feature_names)
        self.attributes = attributes
        self.encoding = encoding
        if self.feature_names is not None and len(self.feature_names) != self.n_features:
            raise InputError(f"There are {len(self.feature_names)} feature names for {self.n_features} features.")

    @classmethod
    def of_checked(cls, adjacency: sp.csr_matrix) -> "Graph":
        """A graph without features on another graph's `adjacency`, which spares the check of its symmetry."""
        graph = cls(sp.csr_matrix(adjacency.shape, dtype=np.float32))
        graph.adjacency = adjacency
        return graph

    @classmethod
    def from_frames(cls, edges: pd.DataFrame, nodes: pd.DataFrame | None = None, **columns: Any) -> "Graph":
        """A graph from an edge table and a node table; `columns` are those of `read_graph`."""
        from pointspectrum.data.reading import from_frames

        return from_frames(edges, nodes, **columns)

    @classmethod
    def from_networkx(cls, graph: Any, **columns: Any) -> "Graph":
        """A graph whose features are the node attributes; `columns` are those of `read_graph`."""
        from pointspectrum.data.reading import from_networkx

        return from_networkx(graph, **columns)

    @classmethod
    def from_pyg(cls, data: Any) -> "Graph":
        """A graph from the `edge_index`, `x` and `edge_weight` (or `weight`) of a PyG `Data`."""
        index = getattr(data, "edge_index", None)
        if index is None or index.ndim != 2 or index.shape[0] != 2:
            found = "there is none" if index is None else f"its shape is {tuple(index.shape)}"
            raise InputError(f"The edge_index must have the shape (2, m), with one column for each edge; {found}.")
        source, target = index.cpu().numpy()
        # torch_geometric.utils.from_networkx keeps networkx's name, which may also be a node's attribute.
        given = data.weight if data.edge_weight is None and "weight" in data.edge_attrs() else data.edge_weight
        weights = np.ones(len(source)) if given is None else given.detach().cpu().numpy().ravel()
        return cls(sp.coo_matrix((weights, (source, target)), (data.num_nodes, data.num_nodes)), data.x)

    @property
    def nodes(self) -> NodeIndex:
        """The ids together with their types."""
        return NodeIndex(self.ids, self.types)

    @property
    def n_nodes(self) -> int:
        return self.adjacency.shape[0]

    @property
    def n_edges(self) -> int:
        """The number of unique undirected pairs."""
        return self.adjacency.nnz // 2

    @property
    def n_features(self) -> int:
        return 0 if self.features is None else self.features.shape[1]

    def edges(self) -> np.ndarray:
        """Each edge once, as an (m, 2) array of node positions with the smaller first, in sorted order."""
        edges, filled = np.empty((self.n_edges, 2), self.adjacency.indices.dtype), 0
        for rows, columns, _ in entries(self.adjacency):
            upper = np.flatnonzero(rows < columns)
            edges[filled : filled + len(upper)] = np.column_stack([rows[upper], columns[upper]])
            filled += len(upper)
        return edges

    def without_edges(self, pairs: np.ndarray) -> Self:
        """A copy that lacks the edges between these (m, 2) node positions."""
        hidden = pair_matrix(pairs, self.n_nodes).astype(bool)
        other = copy.copy(self)
        other.adjacency = self.adjacency - self.adjacency.multiply(hidden := hidden + hidden.T)
        if (rows := self.edge_rows) is not None and len(rows.source):
            other.edge_rows = rows.take(~np.asarray(hidden[rows.source, rows.target]).ravel())
        return other

    def with_rows(self, keep: np.ndarray) -> Self:
        """A copy whose edges and weights come only from the `edge_rows` that a mask or row numbers pick."""
        if self.edge_rows is None:
            raise InputError("This graph has no edge rows to choose from.")
        other = copy.copy(self)
        other.edge_rows = self.edge_rows.take(keep)
        other.adjacency = _undirected(_matrix(other.edge_rows.matrix(self.n_nodes), "adjacency"))
        return other

    def with_features(self, features: Any) -> Self:
        """A copy with other features, which shares the edges and ids."""
        other = copy.copy(self)
        other.features = _checked_features(features, self.n_nodes)
        other.feature_names = other.attributes = other.encoding = None
        return other

    def sha256(self) -> str:
        """A digest of the edges, weights and features."""
        return digest(self.adjacency, self.features)

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, {self.n_features:,} features)"


def entries(matrix: sp.csr_matrix) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The rows, columns and values of the stored entries, a block of rows at a time."""
    for span in spans(matrix.shape[0]):
        offsets = matrix.indptr[span.start : span.stop + 1]
        rows = np.arange(span.start, span.stop, dtype=matrix.indices.dtype).repeat(np.diff(offsets))
        yield rows, matrix.indices[offsets[0] : offsets[-1]], matrix.data[offsets[0] : offsets[-1]]


def entry_ends(matrix: sp.csr_matrix, slots: np.ndarray) -> np.ndarray:
    """The row and the column of the entries stored at these `slots`, as (m, 2)."""
    return np.column_stack([matrix.indptr.searchsorted(slots, "right") - 1, matrix.indices[slots]])


def pair_matrix(pairs: np.ndarray, n_nodes: int) -> sp.csr_matrix:
    """The (n, n) matrix that counts each of the (m, 2) pairs, in the direction given."""
    return sp.csr_matrix((np.ones(len(pairs), np.float32), (pairs[:, 0], pairs[:, 1])), (n_nodes, n_nodes))


def float32_weights(weights: np.ndarray) -> np.ndarray:
    """Weights as float32, with no positive one rounded to zero. If all are tiny, the largest becomes 1."""
    tiny = (weights > 0) & (weights < _SMALLEST_WEIGHT)
    if tiny.any():
        scale = weights.max() if weights.max() < _SMALLEST_WEIGHT else 1
        weights = np.where(tiny, np.maximum(weights / scale, _SMALLEST_WEIGHT), weights)
    with np.errstate(over="ignore"):
        return weights.astype(np.float32, copy=False)


def digest(*matrices: Matrix | None) -> str:
    """The SHA-256 of the shapes and contents of dense or sparse arrays."""
    state = hashlib.sha256()
    for matrix in matrices:
        if matrix is not None:
            state.update(repr(matrix.shape).encode())
            for part in (matrix,) if isinstance(matrix, np.ndarray) else (matrix.indptr, matrix.indices, matrix.data):
                state.update(np.ascontiguousarray(part).data)
    return state.hexdigest()


def _matrix(values: Any, what: str) -> Matrix:
    """Any array as float32, dense or canonical CSR. The caller's array is never changed."""
    if hasattr(values, "is_multigraph"):
        raise InputError(f"The {what} is a networkx graph. Convert it with Graph.from_networkx.")
    if hasattr(values, "to_sparse_coo"):
        values = values.detach().cpu()
        if not str(values.layout).endswith("strided"):
            values = values.to_sparse_coo().coalesce()
            values = sp.coo_matrix((values.values().numpy(), tuple(values.indices().numpy())), tuple(values.shape))
    narrow = what == "adjacency" and getattr(values, "dtype", np.float64) == np.float64
    try:
        with np.errstate(over="ignore"):
            if not sp.issparse(values):
                return float32_weights(np.asarray(values, float)) if narrow else np.asarray(values, np.float32)
            matrix = sp.csr_matrix(values, dtype=None if narrow else np.float32)
            if narrow:
                matrix = sp.csr_matrix((float32_weights(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be an array of numbers: {error}") from error
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


def _aligned(adjacency: pd.DataFrame, features: Any) -> tuple[pd.DataFrame, Any]:
    """Put the adjacency's columns, and the features' rows, in the order of its rows where they have the same names."""

    def order(names: pd.Index) -> np.ndarray | None:
        rows, names = adjacency.index.astype(str), names.astype(str)
        return names.get_indexer(rows) if names.is_unique and sorted(names) == sorted(rows) else None

    if (columns := order(adjacency.columns)) is not None:
        adjacency = adjacency.iloc[:, columns]
    elif isinstance(adjacency.index, pd.RangeIndex) and adjacency.shape[0] == adjacency.shape[1]:
        adjacency = adjacency.set_axis(adjacency.columns)
    if isinstance(features, pd.DataFrame | pd.Series) and (rows := order(features.index)) is not None:
        features = features.iloc[rows]
    return adjacency, features


def _all_finite(values: np.ndarray) -> bool:
    return values.size == 0 or bool(np.isfinite(values.min()) and np.isfinite(values.max()))


def _undirected(matrix: Matrix) -> sp.csr_matrix:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise InputError(f"The adjacency must be a square matrix of at least one node; its shape is {matrix.shape}.")
    adjacency = sp.csr_matrix(matrix)
    if not _all_finite(adjacency.data) or (adjacency.data < 0).any():
        raise InputError("Edge weights must be finite and not negative.")
    if (loops := adjacency.diagonal()).any():
        adjacency = adjacency - sp.diags(loops, format="csr")
    mirror = adjacency.T.tocsr()
    if all(np.array_equal(getattr(adjacency, part), getattr(mirror, part)) for part in ("indptr", "indices", "data")):
        return adjacency
    return _maximum(adjacency, mirror)


def _maximum(one: sp.csr_matrix, other: sp.csr_matrix) -> sp.csr_matrix:
    """`one.maximum(other)`. On a large graph it is made a block at a time, in a place that `allocate` chooses."""
    if not is_large(n_rows := one.shape[0]):
        return one.maximum(other)
    most = one.nnz + other.nnz
    offsets = np.zeros(n_rows + 1, np.int32 if most < 1 << 31 else np.int64)
    values, columns = allocate((most,)), allocate((most,), offsets.dtype)
    for span in spans(n_rows):
        block, start = one[span].maximum(other[span]), offsets[span.start]
        values[start : start + block.nnz], columns[start : start + block.nnz] = block.data, block.indices
        offsets[span.start : span.stop + 1] = start + block.indptr
    return sp.csr_matrix((values[: offsets[-1]], columns[: offsets[-1]], offsets), one.shape)


def _checked_features(values: Any, n_nodes: int) -> Matrix | None:
    if values is None:
        return None
    features = _matrix(values, "features")
    if features.ndim == 1:
        features = features[:, None]
    if features.ndim != 2 or features.shape[0] != n_nodes:
        raise InputError(
            f"The features need one row for each of the {n_nodes:,} nodes; their shape is {features.shape}."
        )
    if not _all_finite(features if isinstance(features, np.ndarray) else features.data):
        raise InputError("The features hold NaN, infinity or a number beyond float32. Fill or drop those values.")
    return features if features.shape[1] else None


def _checked_texts(values: ArrayLike | None, n_nodes: int, what: str) -> np.ndarray | None:
    if values is None:
        return None
    texts = np.asarray(values, object)
    if texts.shape != (n_nodes,):
        raise InputError(f"There are {texts.size:,} {what} for {n_nodes:,} nodes.")
    return texts


def _checked_ids(values: ArrayLike | None, types: np.ndarray | None, n_nodes: int) -> np.ndarray:
    if values is None:
        return np.arange(n_nodes)
    index = pd.Index(values, tupleize_cols=False)
    if not pd.api.types.is_integer_dtype(index):
        index = index.astype(str)
    if len(index) != n_nodes:
        raise InputError(f"There are {len(index):,} ids for {n_nodes:,} nodes.")
    keys = index if types is None else pd.MultiIndex.from_arrays([types, index])
    if keys.has_duplicates:
        raise InputError(f"The node id {index[keys.duplicated()][0]!r} is used twice.")
    return index.to_numpy()
