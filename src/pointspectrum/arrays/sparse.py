"""The one sparse-times-dense operator, and its gradients."""

import warnings
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from pointspectrum.arrays.blocks import Matrix, spans

BAND = 1024  # the fewest rows in a band of `SparseMatrix.transpose`
PAIRS = 4096  # the pairs that `pair_dots` gathers rows for at a time


class SparseMatrix(nn.Module):
    """A CSR matrix S that multiplies dense tensors.

    It is a module so that it follows its owner to a device; it adds nothing to a `state_dict`.
    Pass `symmetric=True` where S = Sᵀ, to spare the transposed copy that gradients need.

    Examples
    --------
    >>> SparseMatrix(sp.csr_matrix([[0, 2], [1, 1]])) @ torch.tensor([[1.0], [10.0]])
    tensor([[20.],
            [11.]])
    """

    offsets: Tensor
    columns: Tensor
    values: Tensor
    origin: Tensor

    def __init__(self, matrix: sp.spmatrix | sp.sparray, symmetric: bool = False) -> None:
        super().__init__()
        matrix = sp.csr_matrix(matrix, dtype=np.float32)
        self.shape: tuple[int, int] = matrix.shape
        self.symmetric = symmetric
        self._pattern: Tensor | None = None
        self._transpose: SparseMatrix | None = None
        for name, part in (("offsets", matrix.indptr), ("columns", matrix.indices), ("values", matrix.data)):
            self.register_buffer(name, as_tensor(part), persistent=False)

    def forward(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """S @ dense. `values` stand in for the stored ones, as in dropout or attention, and may need a gradient."""
        return _Product.apply(self, dense, values)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense, None)

    def sampled(self, left: Tensor, right: Tensor) -> Tensor:
        """left[i] · right[j] for each stored (i, j), in storage order."""
        return _Sampled.apply(self, left, right)

    def times(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """S @ dense, outside autograd. `embedding_bag` is three times as fast as `torch.sparse` on a CPU."""
        stored: Any = self._buffers
        table = dense.detach().contiguous()
        weights = (stored["values"] if values is None else values.detach().contiguous()).to(table.dtype)
        # Called as F.embedding_bag would call it for mode="sum", whose checks take as long as a small product.
        return torch.embedding_bag(table, stored["columns"], stored["offsets"], False, 0, False, weights, True)[0]

    def transposed_times(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """Sᵀ @ dense, outside autograd."""
        if self.symmetric and values is None:
            return self.times(dense)
        transpose = self.transpose()
        bands = transpose.times(dense, None if values is None else values.index_select(0, transpose.origin))
        return bands if len(bands) == self.shape[1] else bands.view(-1, self.shape[1], bands.shape[1]).sum(0)

    def products(self, left: Tensor, right: Tensor) -> Tensor:
        """`sampled`, outside autograd."""
        if self._pattern is None or (self._pattern.dtype, self._pattern.device) != (left.dtype, left.device):
            parts = (self.offsets, self.columns, torch.zeros_like(self.values, dtype=left.dtype))
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # torch calls CSR "beta"
                self._pattern = torch.sparse_csr_tensor(*parts, self.shape, check_invariants=False)
        return torch.sparse.sampled_addmm(self._pattern, left.detach(), right.detach().T, beta=0).values()

    def transpose(self) -> "SparseMatrix":
        """Sᵀ, built on first use. Its `origin` says where each of its values is stored in S.

        Where S has long columns, this is a stack of the transposes of bands of its rows, whose products add up. The
        dense rows that one band reads then stay in the processor's cache.
        """
        if self._transpose is None:
            (n_rows, n_columns), columns, offsets = self.shape, self.columns.cpu().numpy(), self.offsets.cpu().numpy()
            bands = max(1, min(n_rows // BAND, len(columns) // (BAND // 32 * n_columns + 1)))
            shifts = (np.arange(n_rows) * bands // n_rows * n_columns).astype(columns.dtype)
            parts = (np.arange(len(columns), dtype=offsets.dtype), columns + shifts.repeat(np.diff(offsets)), offsets)
            order = sp.csr_matrix(parts, (n_rows, bands * n_columns)).T.tocsr()
            transpose = SparseMatrix(order).to(self.values.device)
            transpose.register_buffer("origin", torch.from_numpy(order.data).to(self.values.device), persistent=False)
            transpose.values = self.values[transpose.origin]
            self._transpose = transpose
        return self._transpose


class SparseRows:
    """A CSR matrix S that multiplies one of the `spans` of its rows at a time, without gradients.

    It reads the matrix's own arrays, and no values at all if they are all 1.
    """

    def __init__(self, matrix: sp.csr_matrix, device: torch.device | str = "cpu") -> None:
        offsets, columns = (as_tensor(part).to(device) for part in (matrix.indptr, matrix.indices))
        weighted = matrix.nnz and not matrix.data.min() == matrix.data.max() == 1
        values = as_tensor(matrix.data).to(device) if weighted else None
        self.blocks = {}
        for span in spans(matrix.shape[0]):
            stored = slice(*matrix.indptr[[span.start, span.stop]].tolist())
            local = offsets[span.start : span.stop + 1] - stored.start
            self.blocks[span.start] = columns[stored], local, None if values is None else values[stored]

    def times(self, span: slice, dense: Tensor) -> Tensor:
        """S[span] @ dense."""
        columns, offsets, values = self.blocks[span.start]
        weights = None if values is None else values.to(dense.dtype)
        return torch.embedding_bag(dense, columns, offsets, False, 0, False, weights, True)[0]


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor that shares the array's memory, read-only arrays included. It must not be written to."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return torch.from_numpy(np.ascontiguousarray(array))


def pair_dots(left: Matrix, right: Matrix, pairs: np.ndarray) -> np.ndarray:
    """left[i] · right[j] for each pair (i, j)."""
    dots = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), PAIRS):
        one, other = left[pairs[start : start + PAIRS, 0]], right[pairs[start : start + PAIRS, 1]]
        products = np.einsum("ij,ij->i", one, other) if isinstance(one, np.ndarray) else one.multiply(other).sum(axis=1)
        dots[start : start + PAIRS] = np.ravel(products)
    return dots


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, dense: Tensor, values: Tensor | None) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(dense if ctx.needs_input_grad[2] else None, values)
        return matrix.times(dense, values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        dense, values = ctx.saved_tensors
        return (
            None,
            ctx.matrix.transposed_times(grad, values) if ctx.needs_input_grad[1] else None,
            ctx.matrix.products(grad.contiguous(), dense) if ctx.needs_input_grad[2] else None,
        )


class _Sampled(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, left: Tensor, right: Tensor) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(left, right)
        return matrix.products(left, right)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, Tensor]:
        left, right = ctx.saved_tensors
        return None, ctx.matrix.times(right, grad), ctx.matrix.transposed_times(left, grad)
