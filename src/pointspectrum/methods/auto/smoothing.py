"""The filter that `auto` applies after its encoder: a mild fixed one, plus one fitted to the graph."""

from math import comb
from typing import Any

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.filters import FilteredFeatures, polynomial, renormalised
from pointspectrum.methods.auto.components import principal_axes
from pointspectrum.methods.auto.evidence import Sources, halves, hop_weights
from pointspectrum.sparse import SparseMatrix

MILD_HOPS = 6
MOST_HOPS = 8  # of the fitted filter, unless the user allows more
DIRECTIONS = 16


def mild_weights(hops: int) -> list[float]:
    """The mean of H⁰ … Hʰᵒᵖˢ for H = I − ⅔L̄_sym = ⅓I + ⅔S, as weights on the powers of S.

    Examples
    --------
    >>> [round(3 * weight, 6) for weight in mild_weights(1)]
    [2.0, 1.0]
    """
    powers = range(hops + 1)
    return [sum(comb(k, j) * 2**j / 3**k for k in powers) / (hops + 1) for j in powers]


class Smoother:
    """Polynomials in S = I − L̄_sym. `state` holds the weights of the `mild` one, if any, and of the fitted one."""

    def __init__(self, adjacency: sp.csr_matrix, device: torch.device, state: dict[str, Any] | None = None) -> None:
        self.operator = SparseMatrix(renormalised(adjacency), symmetric=True).to(device)
        self.state = state or {}

    @property
    def depth(self) -> int:
        return max(map(len, self.state.values())) - 1

    def fit(
        self, encoded: Tensor, sources: Sources, most: int | None, features: FilteredFeatures, encoder: Tensor
    ) -> Tensor:
        """Fit the filter and return `embedding(encoded)`. `encoder` maps the `features` into the space of `encoded`.

        The filter is fitted along the directions in which the mildly smoothed embedding varies most. Features that
        are few, or absent, cannot be split in halves, and keep the mild filter.
        """
        hops = 0 if sources is Sources.FEATURES else MILD_HOPS if most is None else min(MILD_HOPS, most)
        mild = mild_weights(hops)
        z, fitted = self._apply(encoded, mild), []
        if sources is Sources.BOTH:
            deviations, axes = principal_axes(z, DIRECTIONS)
            scores = halves(features, encoder @ (axes * deviations))
            fitted = hop_weights(self.operator, scores, MOST_HOPS if most is None else most)
        self.state = {"mild": mild if fitted else [], "weights": fitted or mild}
        return F.normalize(z.add_(self.votes(encoded)), out=z) if fitted else z

    def embedding(self, encoded: Tensor) -> Tensor:
        """The unit sum of both filters' unit outputs."""
        z = self.votes(encoded)
        return F.normalize(z.add_(self._apply(encoded, self.state["mild"]))) if self.state["mild"] else z

    def votes(self, x: Tensor) -> Tensor:
        """The fitted filter's unit output."""
        return self._apply(x, self.state["weights"])

    def _apply(self, x: Tensor, weights: list[float]) -> Tensor:
        smoothed = polynomial(self.operator, x, weights)
        return F.normalize(smoothed, out=smoothed)
