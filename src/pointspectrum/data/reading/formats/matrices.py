"""Matrices: Matrix Market, .npy and .npz files."""

import io
import math
import re
import zipfile
from tokenize import TokenError
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import scipy.io
import scipy.sparse as sp

from pointspectrum.data.reading import limits
from pointspectrum.data.reading.formats.contents import ARCHIVE_DAMAGE, Contents, parsing
from pointspectrum.data.reading.formats.matrix_tables import matrix_tables
from pointspectrum.data.reading.table import Table, listed
from pointspectrum.errors import InputError

Array: TypeAlias = np.ndarray | sp.coo_matrix
FORMATS = ("matrix market", "npy", "npz")
_DAMAGE = (ValueError, KeyError, TypeError, OverflowError, SyntaxError, TokenError)


def read_matrix(contents: Contents) -> Array:
    """A two-dimensional array of real numbers. Pickled objects are never loaded."""
    name = contents.name
    with parsing(name, "a matrix of numbers", *_DAMAGE, *ARCHIVE_DAMAGE):
        readers = {"matrix market": _matrix_market, "npz": _npz, "npy": _whole_npy}
        matrix = readers[contents.format](contents)
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2) or 0 in matrix.shape:
        raise InputError(f"{name} must hold a matrix of real numbers; it holds {matrix.dtype} of shape {matrix.shape}.")
    if not contents.path:
        limits.check(name, max(matrix.shape), limits.ROWS, "rows or columns")
    return sp.coo_matrix(matrix) if sp.issparse(matrix) else matrix.reshape(len(matrix), -1)


def _matrix_market(contents: Contents) -> Array:
    # Network Repository writes the banner with one percent sign.
    text = re.sub(r"(?i)\A\s*%%?MatrixMarket", "%%MatrixMarket", contents.text("latin-1").removeprefix("ï»¿"))
    # SciPy stops at a decimal comma or at Fortran's exponent, and would read 0,5 as 0 and 1.5D+02 as 1.5.
    text = re.sub(r"[dD](?<=[\d.].)(?=[-+]?\d)", "e", text)
    data = text.replace("\r\n", "\n").replace("\r", "\n").replace(",", ".").encode() + b"\n"
    rows, columns, entries, layout, *_ = scipy.io.mminfo(io.BytesIO(data))
    limits.check(contents.name, max(rows, columns), limits.NODES, "nodes")
    if entries > len(data):
        raise InputError(f"{contents.name} is cut short: it declares {entries:,} entries in {layout} layout.")
    return scipy.io.mmread(io.BytesIO(data))


def _whole_npy(contents: Contents) -> np.ndarray:
    if contents.path:
        return np.asarray(np.load(contents.path, mmap_mode="r", allow_pickle=False))
    return _npy(contents.name, contents.data)


def _npy(name: str, data: bytes) -> np.ndarray:
    stream = io.BytesIO(data)
    first_version = np.lib.format.read_magic(stream) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which could run code and are never loaded. "
            "Save numbers with numpy.save, or a sparse matrix with scipy.sparse.save_npz."
        )
    if math.prod(shape) * dtype.itemsize > len(data):
        raise InputError(f"{name} is cut short: it declares the shape {shape}.")
    return np.load(io.BytesIO(data), allow_pickle=False)


def _npz(contents: Contents) -> Array:
    archive = zipfile.ZipFile(io.BytesIO(contents.data))
    members = {member.removesuffix(".npy"): member for member in archive.namelist()}
    if {"format", "shape", "data"} <= members.keys():
        for member in members.values():
            _npy(contents.name, archive.read(member))
        matrix = sp.load_npz(io.BytesIO(contents.data))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix
    keys = list(members) if len(members) == 1 else [key for key in members if key.lower() in ("x", "features")]
    if len(keys) != 1:
        raise InputError(f"{contents.name} holds the arrays {listed(list(members))}. Save one, or call it features.")
    return _npy(contents.name, archive.read(members[keys[0]]))


def read_graph_matrix(contents: Contents, two_types: bool | None) -> tuple[Table, Table | None]:
    """A matrix, of two types unless it is square, or pairs. Matrix Market counts nodes from 1 and NumPy from 0."""
    name, matrix = contents.name, read_matrix(contents)
    rows, columns = matrix.shape
    if isinstance(matrix, np.ndarray) and rows != columns and not np.isin(matrix, (0, 1)).all():
        if 2 in matrix.shape and (matrix == matrix.round()).all():
            ends = matrix.T if columns == 2 else matrix
            return Table(name, ["source", "target"], [pa.array(end.astype(np.int64)) for end in ends], "edge"), None
        if np.count_nonzero(matrix) > 0.8 * matrix.size:
            raise InputError(
                f"{name} has {rows:,} full rows of {columns:,} numbers, so it is no adjacency matrix, which is square, "
                "and no list of pairs. If it describes the nodes, it is dataset.features."
            )
    limits.check(name, max(rows, columns), limits.NODES, "nodes")
    ids = [pa.array(np.arange(size) + (contents.format == "matrix market")) for size in matrix.shape]
    return matrix_tables(name, matrix, ids[0], ids[1], "row" if rows != columns or two_types else None)
