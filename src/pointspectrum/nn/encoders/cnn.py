"""The convolutional network that the paper compares with: an encoder that depends on the order of the nodes."""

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
        before, after = self.neighbours(len(x), x.device)
        mixed = (x * self.kernel[1]).addcmul_(x.index_select(0, before), self.kernel[0])
        return self.mix(mixed.addcmul_(x.index_select(0, after), self.kernel[2]))


class Encoder(nn.Sequential):
    """The MLP, with a convolution along the nodes in place of each layer after the first."""

    def __init__(self, n_features: int, dim: int, depth: int) -> None:
        super().__init__(*with_relu([Pointwise(n_features, dim), *(NodeConvolution(dim) for _ in range(depth))]))
