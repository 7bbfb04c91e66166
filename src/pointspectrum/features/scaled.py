"""Scaled features that a large graph needs no second copy of."""

from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor

from pointspectrum.arrays.blocks import Matrix, is_large
from pointspectrum.arrays.rows import stacked, summed
from pointspectrum.arrays.sparse import SparseMatrix, as_tensor
from pointspectrum.arrays.team import team
from pointspectrum.features.scaling import Scaling, scaled


class ScaledFeatures:
    """The (n, f) `features` under a `scaling`. Those of a large graph are scaled as their rows are read."""

    def __init__(self, features: Matrix, scaling: Scaling | None = None, device: torch.device | str = "cpu") -> None:
        self.shape: tuple[int, int] = features.shape
        self.device = device
        self._whole: Tensor | SparseMatrix | None = None
        self._features, self._scaling = features, scaling
        if scaling and not (is_large(len(self)) and "offset" in scaling):
            self._features, self._scaling = team().once_per_host(lambda: scaled(features, scaling)), None
        self.sparse = isinstance(self._features, sp.csr_matrix) and not self._scaling

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any) -> Matrix:
        return scaled(self._features[rows], self._scaling) if self._scaling else self._features[rows]

    def operand(self, span: slice) -> Tensor | SparseMatrix:
        """One of the `spans` of the rows, on the device and ready to multiply."""
        if self._whole is not None:
            return self._whole
        block = self[span]
        operand = (SparseMatrix(block) if self.sparse else as_tensor(block)).to(self.device)
        self._whole = None if is_large(len(self)) else operand
        return operand

    def dense(self, rows: Any) -> Tensor:
        """A copy of the rows, which the caller may change."""
        block = self[rows]
        block = block.toarray() if isinstance(block, sp.csr_matrix) else block if self._scaling else block.copy()
        return torch.from_numpy(block).contiguous().to(self.device)

    def __matmul__(self, weight: Tensor) -> Tensor:
        return stacked(lambda span: self.operand(span) @ weight, len(self))

    def transposed_times(self, dense: Tensor) -> Tensor:
        def term(span: slice) -> Tensor:
            block = self.operand(span)
            return block.transposed_times(dense[span]) if isinstance(block, SparseMatrix) else block.T @ dense[span]

        return summed(term, len(self))
