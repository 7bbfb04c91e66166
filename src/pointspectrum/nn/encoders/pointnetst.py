"""PointNetST (Segol and Lipman, 2019), the paper's encoder."""

from torch import nn

from pointspectrum.nn.layers import Pointwise, Transmission, with_relu


class Encoder(nn.Sequential):
    """`depth` layers (Eq. 3), of which only the middle one is a transmission layer (Eq. 4)."""

    def __init__(self, n_features: int, dim: int, depth: int) -> None:
        kinds = [Transmission if index == depth // 2 else Pointwise for index in range(depth)]
        super().__init__(*with_relu(kind(dim if index else n_features, dim) for index, kind in enumerate(kinds)))
