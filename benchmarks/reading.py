"""Time `read_graph` on a CSV file of edges with text ids, beside the usual pandas recipe.

python benchmarks/reading.py [--edges 10000000] [--nodes 1000000] [--repeats 3] [--no-peer]

Each reading runs in a fresh process, so its peak memory is its own. Imports are not timed.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.sparse as sp
from spread import spread

from pointspectrum.data.reading import read_graph


def write_edges(path: Path, n_edges: int, n_nodes: int) -> None:
    """Uniformly random pairs in random order, the worst case for looking ids up."""
    rng = np.random.default_rng(0)
    ids = pa.array([f"user_{number:08x}" for number in rng.choice(2**32, n_nodes, replace=False)])
    table = pa.table({end: ids.take(rng.integers(n_nodes, size=n_edges)) for end in ("source", "target")})
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def with_pointspectrum(path: Path) -> int:
    return read_graph(path).n_edges


def with_pandas(path: Path) -> int:
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    codes, ids = pd.factorize(pd.concat([frame["source"], frame["target"]]))
    source, target = codes.reshape(2, -1)
    kept = source != target
    matrix = sp.csr_matrix((np.ones(kept.sum(), np.float32), (source[kept], target[kept])), (len(ids), len(ids)))
    return matrix.maximum(matrix.T).nnz // 2


def measured(read: Callable[[Path], int], path: Path) -> tuple[float, float, int]:
    began = time.perf_counter()
    n_edges = read(path)
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, n_edges


def in_fresh_process(function: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    settings = parser.parse_args()
    readers = {"read_graph": with_pointspectrum} | ({} if settings.no_peer else {"pandas and SciPy": with_pandas})
    means = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        in_fresh_process(write_edges, path, settings.edges, settings.nodes)
        print(f"{settings.edges:,} rows, {settings.nodes:,} ids, {path.stat().st_size / 1e6:.0f} MB")
        for name, read in readers.items():
            seconds, memory, edges = np.array(
                [in_fresh_process(measured, read, path) for _ in range(settings.repeats)]
            ).T
            means.append(seconds.mean())
            print(f"{name:18} {spread(seconds)} s  {memory.max():.2f} GB  {edges[0]:,.0f} edges")
    if len(means) == 2:
        print(f"read_graph is {means[1] / means[0]:.1f} times as fast")


if __name__ == "__main__":
    main()
