"""The convolutional network that the paper compares with: an encoder that depends on the order of the nodes."""

from typing import Any

import torch
from torch import Tensor, nn

from pointspectrum.nn.layers import Pointwise, he_weight, with_relu

KERNEL = 3


class NodeConvolution(nn.Module):
    """A circular convolution along the nodes, in an order shuffled by the seed because files are often sorted by class.

    It is depthwise separable: a kernel for each channel, then an affine map across channels.
    """

    seed: Tensor

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.kernel = he_weight(KERNEL, dim)
        self.mix = Pointwise(dim, dim)
        self.register_buffer("seed", torch.randint(1 << 62, ()))
        self._neighbours = torch.empty(2, 0)

    def neighbours(self, n_nodes: int, device: torch.device) -> Tensor:
        """The nodes before and after each node in the shuffled order, as (2, n) positions."""
        if self._neighbours.shape[1] != n_nodes or self._neighbours.device != device:
            order = torch.randperm(n_nodes, generator=torch.Generator().manual_seed(int(self.seed)))
            self._neighbours = torch.stack([order.roll(1), order.roll(-1)])[:, order.argsort()].to(device)
        return self._neighbours

    def forward(self, x: Tensor) -> Tensor:
        return self.mix(_Convolved.apply(x, self.kernel, *self.neighbours(len(x), x.device)))

    def combine(self, own: Tensor, before: Tensor, after: Tensor) -> Tensor:
        """The output for some nodes, from their rows and those of their neighbours."""
        return self.mix(_weighted(self.kernel, before, own, after))


def _weighted(kernel: Tensor, before: Tensor, own: Tensor, after: Tensor) -> Tensor:
    return (own * kernel[1]).addcmul_(before, kernel[0]).addcmul_(after, kernel[2])


class _Convolved(torch.autograd.Function):
    """`before` and `after` undo each other, so the gradient is the same convolution the other way round."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kernel: Tensor, before: Tensor, after: Tensor) -> Tensor:
        ctx.save_for_backward(x, kernel, before, after)
        return _weighted(kernel, x.index_select(0, before), x, x.index_select(0, after))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        x, kernel, before, after = ctx.saved_tensors
        from_after, from_before = grad.index_select(0, after), grad.index_select(0, before)
        to_x = _weighted(kernel, from_after, grad, from_before)
        to_kernel = [from_after.mul_(x).sum(0), torch.mul(grad, x, out=from_after).sum(0), from_before.mul_(x).sum(0)]
        return to_x, torch.stack(to_kernel), None, None


class Encoder(nn.Sequential):
    """The MLP, with a convolution along the nodes in place of each layer after the first."""

    def __init__(self, n_features: int, dim: int, depth: int) -> None:
        super().__init__(*with_relu([Pointwise(n_features, dim), *(NodeConvolution(dim) for _ in range(depth))]))
