"""What the pair scorer knows about a pair of nodes. Every column is the same for (i, j) as for (j, i)."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.filters import polynomial, renormalised, two_step
from pointspectrum.graph import Matrix
from pointspectrum.methods.auto.smoothing import mild_weights
from pointspectrum.sparse import SparseMatrix

BLOCK = 4096


def pair_features(
    adjacency: sp.csr_matrix, values: Matrix, x: Tensor, crowding: np.ndarray, encoded: Tensor, pairs: np.ndarray
) -> np.ndarray:
    """One row for each pair of positions.

    `values` are the scaled features, `x` their unit principal scores, `crowding` each node's similarity to the nodes
    most like it, and `encoded` the unit output of an encoder trained on `adjacency`.
    """
    forwards, backwards = np.sort(pairs, 1), np.sort(pairs, 1)[:, ::-1]
    walk = renormalised(adjacency)
    operator = SparseMatrix(walk)

    def columns() -> Iterator[np.ndarray]:
        for trait in _traits(adjacency, values, x, crowding):
            yield from np.sort(trait[pairs], 1).T

        yield _dots(values, values, forwards)
        smoothed = x
        for hop in range(9):
            smoothed = operator.times(smoothed) if hop else x
            if hop in (0, 1, 2, 4, 8):
                unit = F.normalize(smoothed).numpy()
                yield _dots(unit, unit, forwards)
            if hop in (1, 4):  # one end's own features against the other's surroundings
                yield from np.sort([_dots(x.numpy(), unit, ends) for ends in (forwards, backwards)], 0)
        for z in (encoded.numpy(), F.normalize(polynomial(operator, encoded, mild_weights(4))).numpy()):
            yield _dots(z, z, forwards)

        far = two_step(walk)
        three = _dots(far, walk, forwards) + _dots(far, walk, backwards)
        for weight in (_dots(walk, walk, forwards), three, _dots(far, far, forwards)):
            yield np.log(weight + 1e-5)

    return np.column_stack(list(columns())).astype(np.float32)


def _traits(adjacency: sp.csr_matrix, values: Matrix, x: Tensor, crowding: np.ndarray) -> Iterator[np.ndarray]:
    """Numbers that describe one node."""
    linked = adjacency.sign()
    degree = np.diff(linked.indptr).astype(np.float32)
    share = 1 / np.maximum(degree, 1)
    yield np.log1p(degree)
    yield np.log1p(linked @ degree * share)
    yield np.log1p(linked @ share)
    yield np.einsum("ij,ij->i", x.numpy(), SparseMatrix(linked).times(x).numpy()) * share
    yield crowding
    yield np.log1p(np.diff(values.indptr) if isinstance(values, sp.csr_matrix) else np.linalg.norm(values, axis=1))


def _dots(left: Matrix, right: Matrix, pairs: np.ndarray) -> np.ndarray:
    """left[i] · right[j] for each pair (i, j)."""
    dots = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), BLOCK):
        one, other = left[pairs[start : start + BLOCK, 0]], right[pairs[start : start + BLOCK, 1]]
        products = np.einsum("ij,ij->i", one, other) if isinstance(one, np.ndarray) else one.multiply(other).sum(axis=1)
        dots[start : start + BLOCK] = np.ravel(products)
    return dots
