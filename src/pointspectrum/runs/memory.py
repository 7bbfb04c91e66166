"""Memory settings for the command's own process. The Python API leaves its host's alone."""

import ctypes
import gc
import platform
from functools import cache

# The parameters of mallopt(3).
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MIB = 1 << 20


@cache
def reuse_freed_arrays() -> None:
    """glibc hands an epoch's arrays back to the system, and the page faults of the next cost up to a fifth of a fit."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 * MIB)
        libc.mallopt(M_TRIM_THRESHOLD, 128 * MIB)


def free_finished_job() -> None:
    """Lightning's objects refer to each other, so a job's arrays would outlive it by many jobs."""
    gc.collect()


@cache
def spare_modules_from_collection() -> None:
    """Call once torch and Lightning are loaded: their objects would make each full collection take 0.2 s."""
    gc.freeze()
