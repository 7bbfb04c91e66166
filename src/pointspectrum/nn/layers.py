"""The layers that encoders are made of, with He initialisation."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.nn.precision import lowered

Features = Tensor | FilteredFeatures


def he_weight(n_in: int, n_out: int) -> nn.Parameter:
    """An (n_in, n_out) weight drawn from N(0, 2 / n_in), after He et al. (2015)."""
    return nn.Parameter(torch.randn(n_in, n_out) * (2 / n_in) ** 0.5)


class Pointwise(nn.Module):
    """XW + 1w: the same affine map for every node."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.weight = he_weight(n_in, n_out)
        self.bias = nn.Parameter(torch.zeros(n_out))

    def forward(self, x: Features) -> Tensor:
        return (x @ lowered(self.weight)).add_(lowered(self.bias))


class Transmission(Pointwise):
    """XW₁ + (1/n)11ᵀXW₂ + 1w (Eq. 4): the layer that adds the mean over all nodes to each one."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__(n_in, n_out)
        # Stored as W₂ᵀ, so that its gradient is a plain outer product.
        self.set_weight = nn.Parameter(he_weight(n_in, n_out).detach().T.contiguous())

    def forward(self, x: Features, mean: Tensor | None = None) -> Tensor:
        """Where x has only some of the nodes, `mean` is that of all."""
        return (x @ self.weight).add_(torch.addmv(self.bias, self.set_weight, x.mean(0) if mean is None else mean))


def with_relu(layers: Iterable[nn.Module]) -> list[nn.Module]:
    """The layers with a ReLU between each two (Eq. 3)."""
    return [part for layer in layers for part in (nn.ReLU(inplace=True), layer)][1:]


def unit_rows(x: Tensor) -> Tensor:
    """The rows at unit length, as from `F.normalize`, whose gradient is slower. A row of zeros stays zero."""
    return x * (torch.linalg.vecdot(x, x)[:, None] + 1e-20).rsqrt()


def shifted_unit_rows(x: Tensor) -> Tensor:
    """`unit_rows(x − the minimum of each row)`, so that no cosine between two rows is negative."""
    return _ShiftedUnitRows.apply(x)


class _ShiftedUnitRows(torch.autograd.Function):
    """Autograd would make ten arrays as large as x for this, which takes a third of a wide encoder's epoch."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        lowest, column = x.min(1, keepdim=True)
        shifted = x - lowest
        length = torch.linalg.vector_norm(shifted, dim=1, keepdim=True).clamp_(min=1e-10)
        ctx.save_for_backward(shifted.div_(length), length, column)
        return shifted

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        unit, length, column = ctx.saved_tensors
        # Scaling to unit length removes the part of the gradient along the row itself.
        to_shifted = grad.addcmul(unit, torch.linalg.vecdot(grad, unit)[:, None], value=-1).div_(length)
        return to_shifted.scatter_add_(1, column, -to_shifted.sum(1, keepdim=True))
