"""The filter that `auto` applies after its encoder: a mild fixed one, plus one fitted to the graph."""

from math import comb
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import nnls
from torch import Tensor

from pointspectrum.arrays.rows import normalise_, stacked
from pointspectrum.arrays.team import team
from pointspectrum.clustering.columns import FEW, half_scores
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.features.axes import principal_axes
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters.polynomial import Filter

MILD_HOPS = 6
# The fitted filter tries FIRST_HOPS, and MOST_HOPS only if going deeper promises to explain WORTH times as much.
FIRST_HOPS, MOST_HOPS, WORTH = 8, 32, 1.005
FLATTENING = 0.35  # 1 would whiten the leading directions, and 0 leave them


def mild_weights(hops: int) -> list[float]:
    """The mean of H⁰ … Hʰᵒᵖˢ for H = I − ⅔L̄_sym = ⅓I + ⅔S, as weights on the powers of S.

    Examples
    --------
    >>> [round(3 * weight, 6) for weight in mild_weights(1)]
    [2.0, 1.0]
    """
    powers = range(hops + 1)
    return [sum(comb(k, j) * 2**j / 3**k for k in powers) / (hops + 1) for j in powers]


def trusted(weights: list[float], trust: float) -> list[float]:
    """The filter trust · Σⱼ wⱼSʲ + (1 − trust) · I."""
    return [1 - trust + trust * weights[0], *(trust * weight for weight in weights[1:] if trust)]


class HopWeights(NamedTuple):
    weights: list[float]  # they sum to 1
    share: float  # of what they explain, that the rival weights explain too
    promise: float = 1.0  # how many times as much a deeper filter is likely to explain


def hop_weights(operator: Filter, scores: Tensor, most: int, rival: list[float]) -> HopWeights:
    """The filter Σⱼ wⱼSʲ, over j = 0, 1, 2, 4 … `most`, that best predicts each half of the `scores` from the other.

    This is the graph's Wiener filter, fitted by non-negative least squares. Unrelated halves give back the `rival`.
    """
    rows = torch.randperm(len(scores))[:SAMPLE].to(scores.device)
    columns = [scores[rows].roll(scores.shape[1] // 2, 1), *operator.powers(scores, most, rows)]
    # The triangular factor of a QR decomposition holds the whole regression in a few numbers.
    table = torch.linalg.qr(torch.stack(columns).flatten(1).T.double(), mode="r").R.cpu().numpy()
    target, powers = table[:, 0], table[:, 1:]
    hops = sorted({0, most, *(1 << power for power in range(most.bit_length()))})
    weights = np.zeros(most + 1)
    weights[hops] = nnls(powers[:, hops], target)[0]
    if not weights.any():
        return HopWeights(rival, 1.0)
    guess, explained = powers[:, : len(rival)] @ rival, np.square(powers @ weights).sum()
    share = max(guess @ target, 0) ** 2 / ((guess @ guess) * explained)
    # More hops would go on changing the scores much as the last one did.
    onward = np.c_[powers[:, hops], powers[:, most] - powers[:, most - 1]]
    promise = np.square(onward @ nnls(onward, target)[0]).sum() / explained
    return HopWeights(np.trim_zeros(weights / weights.sum(), "b").tolist(), min(float(share), 1.0), float(promise))


def flattening(z: Tensor) -> Tensor:
    """The (d, d) map that shrinks the directions in which the rows vary more than in the average one.

    Smoothing stretches the few directions that cross the whole graph, and with them the clusters that lie along them.
    """
    deviations, axes = principal_axes(z, z.shape[1])
    variances = deviations.square()
    return axes * (1 + variances / variances.mean().clamp(min=1e-12)) ** (-FLATTENING / 2) @ axes.T


def flatten_(z: Tensor, by: Tensor) -> Tensor:
    """The unit rows of z after a `flattening`, in their place."""
    return stacked(lambda span: normalise_(z[span] @ by), len(z), z)


class Smoother:
    """Polynomials in S = I − L̄_sym. `state` has the `mild` and `fitted` weights, and the mild ones' `share`."""

    def __init__(self, operator: Filter, state: dict[str, Any]) -> None:
        self.operator, self.state = operator, state

    @classmethod
    def mild(cls, operator: Filter, hops: int, trust: float) -> "Smoother":
        """The mild filter alone, as far as the edges are trusted."""
        weights = trusted(mild_weights(hops), trust)
        return cls(operator, {"mild": weights, "fitted": weights, "share": 1.0})

    @property
    def depth(self) -> int:
        return max(len(self.state["mild"]), len(self.state["fitted"])) - 1

    def fit(self, encoded: Tensor, most: int, values: ScaledFeatures, encoder: Tensor) -> Tensor:
        """Fit a filter of at most `most` hops and return `embedding(encoded)`.

        It is fitted along the directions in which the mildly smoothed embedding varies most. `encoder` maps the
        `values` into the space of `encoded`.
        """
        z = self._apply(encoded, self.state["mild"])
        deviations, axes = principal_axes(z, FEW)
        scores = half_scores(values, encoder @ (axes * deviations))
        for hops in sorted({min(FIRST_HOPS, most), most}):
            found = team().agreed(hop_weights(self.operator, scores, hops, self.state["mild"]))
            self.state.update(fitted=found.weights, share=found.share)
            if found.promise < WORTH:
                break
        return self._blend(z, encoded)

    def embedding(self, encoded: Tensor) -> Tensor:
        """share · mild(x) + (1 − share) · fitted(x), with every row L2-normalised. It overwrites x, the `encoded`."""
        return self._blend(self._apply(encoded, self.state["mild"]), encoded)

    def fitted(self, x: Tensor) -> Tensor:
        """The fitted filter's L2-normalised output, in the place of x."""
        return self._apply(x, self.state["fitted"], x)

    def _blend(self, mild: Tensor, encoded: Tensor) -> Tensor:
        if self.state["share"] == 1:
            return mild
        fitted, rest = self.fitted(encoded), 1 - self.state["share"]
        return stacked(lambda span: normalise_(mild[span].lerp_(fitted[span], rest)), len(mild), mild)

    def _apply(self, x: Tensor, weights: list[float], out: Tensor | None = None) -> Tensor:
        return normalise_(self.operator.apply(x, weights, out))
