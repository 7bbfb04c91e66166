"""Graph convolutions (Kipf and Welling, 2017): each is Σ Tₖ(S) X Wₖ for some sparse operator S."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from pointspectrum.arrays.blocks import Matrix
from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.filters import largest_eigenvalue, normalised, renormalised
from pointspectrum.filters.factored import DENSE_COST
from pointspectrum.filters.spectral import chebyshev_sum
from pointspectrum.nn.dropout import Dropout
from pointspectrum.nn.precision import lowered


class Support(NamedTuple):
    """The symmetric operator S, and how many weight matrices go with it.

    One matrix means SXW. More mean the Chebyshev series XW₀ + SXW₁ + T₂(S)XW₂ + ….
    """

    operator: sp.csr_matrix
    terms: int = 1

    def within_reach(self, nodes: np.ndarray, layers: int) -> np.ndarray:
        """The sorted nodes on which the output at `nodes` depends after so many layers."""
        reached = np.zeros(self.operator.shape[0], bool)
        reached[nodes] = True
        for _ in range(layers * max(self.terms - 1, 1)):
            reached[self.operator[reached].indices] = True
        return np.flatnonzero(reached)

    def among(self, nodes: np.ndarray) -> "Support":
        return Support(self.operator[nodes][:, nodes], self.terms)


def _identity(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    return sp.identity(adjacency.shape[0], np.float32, "csr")


# The propagation rules of Kipf and Welling's Table 3, except Chebyshev's. N is D^-½ A D^-½.
RULES = {
    "renormalised": lambda adjacency: Support(renormalised(adjacency)),
    "first_order": lambda adjacency: Support(normalised(adjacency), 2),  # XW₀ + NXW₁
    "single_parameter": lambda adjacency: Support(_identity(adjacency) + normalised(adjacency)),
    "first_order_only": lambda adjacency: Support(normalised(adjacency)),
    "mlp": lambda adjacency: Support(_identity(adjacency)),
}


def chebyshev_support(adjacency: sp.csr_matrix, order: int, radius: float) -> Support:
    """The series up to `order` in 2L/λ_max − I, with `radius` for λ_max."""
    identity = _identity(adjacency)
    if order == 0:
        return Support(identity)
    return Support((2 / radius - 1) * identity - 2 / radius * normalised(adjacency), order + 1)


def spectral_radius(adjacency: sp.csr_matrix) -> float:
    """λ_max of L = I − D^-½ A D^-½."""
    return largest_eigenvalue(_identity(adjacency) - normalised(adjacency))


class Propagation(nn.Module):
    """Applies a `Support` to [XW₀ | XW₁ | …]. Projecting first keeps every sparse product as narrow as the output."""

    def __init__(self, support: Support) -> None:
        super().__init__()
        self.operator = SparseMatrix(support.operator, symmetric=True)
        self.terms = support.terms

    def forward(self, projected: Tensor) -> Tensor:
        if self.terms == 1:
            return self.operator @ projected
        return chebyshev_sum(self.operator, projected.chunk(self.terms, 1).__getitem__, self.terms - 1)


class NodeFeatures(nn.Module):
    """The input X, for `X @ W`. It is kept sparse where that is cheaper, and dropout then masks only stored values."""

    matrix: Tensor | SparseMatrix

    def __init__(self, features: Matrix, dropout: float = 0.0) -> None:
        super().__init__()
        size = features.shape[0] * features.shape[1]
        stored = np.count_nonzero(features) if isinstance(features, np.ndarray) else features.nnz
        if stored < size * DENSE_COST or not isinstance(features, np.ndarray):
            self.matrix, size = SparseMatrix(features), stored
        else:
            self.register_buffer("matrix", as_tensor(features), persistent=False)
        self.dropout = Dropout(dropout, size)

    def __matmul__(self, weight: Tensor) -> Tensor:
        if isinstance(self.matrix, Tensor):
            return self.dropout(self.matrix) @ weight
        if self.training and self.dropout.rate:
            return self.matrix(lowered(weight), self.dropout(self.matrix.values))
        return self.matrix @ lowered(weight)


def glorot_weight(n_in: int, n_out: int, terms: int = 1) -> nn.Parameter:
    """`terms` (n_in, n_out) weights side by side, uniform within ±√(6 / (n_in + n_out)) (Glorot and Bengio, 2010)."""
    bound = (6 / (n_in + n_out)) ** 0.5
    return nn.Parameter(torch.empty(n_in, terms * n_out).uniform_(-bound, bound))


class GraphConvolution(nn.Module):
    """Σ Tₖ(S) X Wₖ, with no bias, as in the paper."""

    def __init__(self, n_in: int, n_out: int, terms: int = 1) -> None:
        super().__init__()
        self.weight = glorot_weight(n_in, n_out, terms)

    def forward(self, x: Tensor | NodeFeatures, propagation: Propagation) -> Tensor:
        return propagation(x @ self.weight)


class TwoLayers(nn.Module):
    """S ReLU(S X W⁰) W¹. `between` acts on the hidden layer, as dropout does."""

    def __init__(self, n_in: int, hidden: int, n_out: int, terms: int = 1, between: nn.Module | None = None) -> None:
        super().__init__()
        self.first = GraphConvolution(n_in, hidden, terms)
        self.between = between or nn.Identity()
        self.second = GraphConvolution(hidden, n_out, terms)

    def forward(self, x: Tensor | NodeFeatures, propagation: Propagation) -> Tensor:
        return self.second(self.between(self.first(x, propagation).relu()), propagation)


class BiasedLayers(nn.Module):
    """`depth` convolutions SXW + b, all but the last `hidden` wide. `between` acts on each hidden layer."""

    def __init__(self, n_in: int, hidden: int, n_out: int, depth: int, between: nn.Module) -> None:
        super().__init__()
        widths = [n_in, *[hidden] * (depth - 1), n_out]
        self.weights = nn.ParameterList(glorot_weight(*shape) for shape in pairwise(widths))
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths[1:])
        self.between = between

    def forward(self, x: Any, propagation: Callable[[Tensor], Tensor], dropout: nn.Module | None = None) -> Tensor:
        """`x` needs only `x @ W`, so it may be `NodeFeatures` or a view of them. `dropout` follows `between`."""
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if layer:
                x = dropout(self.between(x)) if dropout else self.between(x)
            x = propagation(x @ weight) + lowered(bias)
        return x
