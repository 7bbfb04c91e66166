import errno
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp

from pointspectrum import InputError
from pointspectrum.arrays import blocks


def is_mapped(array):
    while isinstance(array, np.ndarray) and not isinstance(array, np.memmap):
        array = array.base
    return isinstance(array, np.memmap)


@pytest.mark.parametrize("rows", [0, 1, 20, 21, 256, 257])
def test_the_spans_cover_each_row_once(enlarge, rows):
    enlarge()
    assert [row for span in blocks.spans(rows) for row in range(span.start, span.stop)] == list(range(rows))


def test_a_sample_does_not_follow_a_period_in_the_rows():
    counts = np.bincount(np.arange(40_000)[blocks.sample(40_000, 10_000)] % 4)
    np.testing.assert_allclose(counts, 2500, rtol=0.05)


def test_an_array_that_fits_is_in_memory_on_a_cache_line():
    array = blocks.allocate((1000, 3))
    assert (array.shape, array.ctypes.data % 64, is_mapped(array)) == ((1000, 3), 0, False)


@pytest.mark.parametrize(("variable", "value"), [("POINTSPECTRUM_MEMORY", "0.001"), ("SLURM_MEM_PER_NODE", "1")])
def test_an_array_beyond_the_limit_is_mapped_from_a_file_that_leaves_no_trace(monkeypatch, tmp_path, variable, value):
    monkeypatch.setenv(variable, value)
    monkeypatch.setenv("POINTSPECTRUM_CACHE", str(tmp_path))
    array = blocks.allocate((1000, 3))
    array[:] = 2
    assert is_mapped(array) and array.sum() == 6000
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts all private memory against ulimit -d")
def test_an_array_beyond_a_hard_limit_on_private_memory_is_mapped():
    code = """
import resource, psutil
from pointspectrum.arrays.blocks import allocate
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + (1 << 25),) * 2)
allocate((1 << 20, 16))[:] = 1
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_scipy_takes_an_allocated_array_without_a_copy():
    values = blocks.allocate((4,))
    assert np.shares_memory(sp.csr_matrix((values[:3], [0, 1, 2], [0, 3])).data, values)


def test_a_full_disk_and_a_mistyped_limit_are_named(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "posix_fallocate", full, raising=False)
    with pytest.raises(InputError, match=r"4,000,000\.0 GB has to go to disk.*No space left.*POINTSPECTRUM_CACHE"):
        blocks.allocate((10**9, 10**6))
    monkeypatch.setenv("POINTSPECTRUM_MEMORY", "8GB")
    with pytest.raises(InputError, match="plain number"):
        blocks.allocate((1,))
