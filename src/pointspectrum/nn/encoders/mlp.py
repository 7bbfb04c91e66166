"""The multilayer perceptron that the paper compares with."""

from torch import nn

from pointspectrum.nn.layers import Pointwise, with_relu


class Encoder(nn.Sequential):
    """`depth` hidden layers as wide as the embedding, then a linear one. Each node is encoded alone."""

    def __init__(self, n_features: int, dim: int, depth: int) -> None:
        super().__init__(*with_relu(Pointwise(n_in, dim) for n_in in [n_features] + [dim] * depth))
