"""What the pair scorer knows about a pair of nodes. Every column is the same for (i, j) as for (j, i)."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.filters import polynomial, renormalised, two_step
from pointspectrum.graph import Matrix
from pointspectrum.methods.auto.smoothing import mild_weights
from pointspectrum.sparse import SparseMatrix, pair_dots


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

        yield pair_dots(values, values, forwards)
        smoothed = x
        for hop in range(9):
            smoothed = operator.times(smoothed) if hop else x
            if hop in (0, 1, 2, 4, 8):
                unit = F.normalize(smoothed).numpy()
                yield pair_dots(unit, unit, forwards)
            if hop in (1, 4):  # one end's own features against the other's surroundings
                yield from np.sort([pair_dots(x.numpy(), unit, ends) for ends in (forwards, backwards)], 0)
        for z in (encoded.numpy(), F.normalize(polynomial(operator, encoded, mild_weights(4))).numpy()):
            yield pair_dots(z, z, forwards)

        far = two_step(walk)
        three = pair_dots(far, walk, forwards) + pair_dots(far, walk, backwards)
        for weight in (pair_dots(walk, walk, forwards), three, pair_dots(far, far, forwards)):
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
