"""Arrays with a row for each node of a large graph: the blocks they are walked in, and where they live."""

import math
import mmap
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import BinaryIO, TypeAlias

import numpy as np
import psutil
import scipy.sparse as sp
from numpy.typing import DTypeLike

from pointspectrum.arrays.allowance import data_limit, memory_allowance
from pointspectrum.errors import InputError
from pointspectrum.files import cache_folder

Matrix: TypeAlias = np.ndarray | sp.csr_matrix

LARGE = 1 << 16  # up to this many rows are handled in one piece
ROWS = 1 << 14  # the rows in a block of a larger array: few enough to stay in the processor's cache
CACHE_LINE = 64

_files_preferred = ContextVar("files preferred", default=False)


def is_large(n_rows: int) -> bool:
    return n_rows > LARGE


def spans(n_rows: int) -> list[slice]:
    """The blocks that cover the rows, in order.

    Examples
    --------
    >>> spans(10), spans(70_000)[-1]
    ([slice(0, 10, None)], slice(65536, 70000, None))
    """
    step = ROWS if is_large(n_rows) else LARGE
    return [slice(start, min(start + step, n_rows)) for start in range(0, max(n_rows, 1), step)]


@lru_cache(4)
def sample(n_rows: int, count: int) -> slice | np.ndarray:
    """All the rows, or a fixed random `count` of them in order. Every n-th row could be biased by periodic data."""
    return slice(0, n_rows) if n_rows <= count else np.sort(np.random.default_rng(0).choice(n_rows, count, False))


def taken(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`array[rows]` for valid row numbers, in a place that `allocate` chooses."""
    # In its default mode, `take` would first make the whole result in memory.
    return array.take(rows, 0, allocate((len(rows), *array.shape[1:]), array.dtype), "clip")


def likeliest(shares: Callable[[slice], np.ndarray], n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's argmax and maximum, where `shares` gives the probabilities of one block of rows at a time."""
    columns, values = zip(*((block.argmax(1), block.max(1)) for block in map(shares, spans(n_rows))), strict=True)
    return np.concatenate(columns), np.concatenate(values)


def allocate(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """An uninitialised array. One that would take over half the free memory is mapped from a nameless file.

    Otherwise NumPy allocates it, on huge pages, and it is aligned to a cache line. Both speed up random reads.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size and (2 * size > free_memory() or (_files_preferred.get() and is_large(shape[0]))):
        with scratch_file(size) as file:
            return np.asarray(mapping(file, shape, dtype))
    raw = np.empty(size + CACHE_LINE, np.uint8)
    # SciPy would take a plain view for a small part of `raw`, which has more elements, and copy it.
    return np.frombuffer(raw[-raw.ctypes.data % CACHE_LINE :][:size].data, dtype).reshape(shape)


def mapping(file: BinaryIO, shape: tuple[int, ...], dtype: DTypeLike) -> np.memmap:
    """The file as an array. It asks for huge pages unless it is so large that reading a row may go to the disk.

    Whenever the system has saved a page, the next write to it is a fault. On small pages, those take a fourth of a fit.
    """
    array = np.memmap(file, dtype, "r+", shape=shape)
    if 2 * array.nbytes < min(psutil.virtual_memory().available, memory_allowance()):
        with suppress(AttributeError, OSError):  # only Linux has them, and not every build
            array.base.madvise(mmap.MADV_HUGEPAGE)  # type: ignore[union-attr]
    return array


@contextmanager
def preferring_files() -> Iterator[None]:
    """Within the block, `allocate` maps every array of many rows, however much memory is free."""
    before = _files_preferred.set(True)
    try:
        yield
    finally:
        _files_preferred.reset(before)


def free_memory() -> float:
    """The bytes that this process can still take, within the limit of its user, SLURM job or container."""
    held = psutil.Process().memory_info()
    # Pages of mapped files do not count: the system takes them back when it needs them.
    left = memory_allowance() - held.rss + getattr(held, "shared", 0)
    return max(0, min(psutil.virtual_memory().available, left, data_limit() - getattr(held, "data", 0)))


@contextmanager
def scratch_file(size: int) -> Iterator[BinaryIO]:
    """A nameless file to map an array from. It lasts until the last process has let go of the array."""
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            # Room is claimed now, because a mapped write to a full disk kills the process.
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
            yield file
    except OSError as error:
        raise InputError(
            f"An array of {size / 1e9:,.1f} GB has to go to disk, but {folder} cannot take it ({error.strerror}). "
            "Set POINTSPECTRUM_CACHE to a folder with room."
        ) from error
