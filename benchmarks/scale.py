"""Time and memory on `dataset=large`, each case in a process of its own. It needs Linux.

python benchmarks/scale.py run method=auto dataset.nodes=10000,100000,1000000 [--report]
python benchmarks/scale.py run method=auto dataset.nodes=10000000 --limit 5
python benchmarks/scale.py ranks method=auto,pointspectrum dataset.nodes=2000000 [--ranks 2 4]
PYTHONPATH=$PWD/.peers python benchmarks/scale.py ssgc [--nodes 1000000] [--repeats 3]

`run` makes a whole run for each combination of the values. "Peak" is the resident memory. "Private" leaves out the
pages of mapped files, which the system takes back when it needs them, and "scratch" is the size of those files. Both
are the most seen in frequent samples. `--limit` is a hard limit on private memory in GB, as `ulimit -d` sets it.
`ranks` sets `trainer=ddp` against one process, with one thread each. Its speed-up needs a free core for every rank.
`ssgc` fits `auto` in Python beside PyAGC's SSGC with k-means. Both peaks include making the graph.
"""

import argparse
import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from spread import spread

from pointspectrum.files import cache_folder

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    """A command's output and seconds, and its memory in GB. `private` has a figure for each of its processes."""

    output: str
    seconds: float
    peak: float
    private: list[float]
    scratch: float


def measured(*words: object, limit: float | None = None) -> Cost:
    def set_limit() -> None:
        if limit:
            resource.setrlimit(resource.RLIMIT_DATA, (int(limit * 1e9),) * 2)

    began, private, scratch = time.perf_counter(), {}, 0.0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, words)), stdout=output, stderr=subprocess.STDOUT, preexec_fn=set_limit)
        for tick in itertools.count():
            if (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                break
            if tick % 10 == 0:  # these two are too slow for every sample
                ranks = [process, *process.children()]
                scratch = max(scratch, scratch_bytes(process.pid) / 1e9)
            for rank in ranks:
                with suppress(psutil.NoSuchProcess):
                    memory = rank.memory_info()
                    private[rank.pid] = max(private.get(rank.pid, 0), (memory.rss - memory.shared) / 1e9)
            time.sleep(0.05)
        output.seek(0)
        if ended[1]:
            raise SystemExit(output.read())
        return Cost(
            output.read(), time.perf_counter() - began, ended[2].ru_maxrss * 1024 / 1e9, [*private.values()], scratch
        )


def scratch_bytes(pid: int) -> int:
    """The size of the files in the cache folder that a process has mapped."""
    folder, lines = str(cache_folder().resolve()), Path(f"/proc/{pid}/maps").read_text().splitlines()
    ranges = (line.split()[0].split("-") for line in lines if folder in line)
    return sum(int(end, 16) - int(start, 16) for start, end in ranges)


def cases(keys: list[str]) -> Iterator[tuple[str, ...]]:
    axes = [[f"{key}={value}" for value in values.split(",")] for key, values in (word.split("=") for word in keys)]
    return itertools.product(*axes)


def whole_run(folder: str, *keys: str, limit: float | None = None) -> tuple[float, float, Cost]:
    """The score, the seconds of the fit, and the cost of the run."""
    cost = measured(BIN / "pointspectrum", "dataset=large", *keys, f"hydra.run.dir={folder}", limit=limit)
    print(cost.output, file=sys.stderr)
    result = json.loads(Path(folder, "result.json").read_text())
    score = next(result["metrics"][name] for name in ("nmi", "auc", "accuracy") if name in result["metrics"])
    return 100 * score, result["seconds"]["fit"], cost


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    print("|" + "---|" * len(names))


def run(keys: list[str], report: bool, limit: float | None) -> None:
    header("keys", "score", "fit, s", "run, s", "peak, GB", "private, GB", "scratch, GB", "files, GB", "report, s")
    for case in cases(keys):
        with tempfile.TemporaryDirectory() as folder:
            score, seconds, cost = whole_run(folder, *case, limit=limit)
            size = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e9
            reporting = measured(BIN / "pointspectrum-report", folder).seconds if report else ""
        row(" ".join(case), score, seconds, cost.seconds, cost.peak, cost.private[0], cost.scratch, size, reporting)


def against_one_process(keys: list[str], counts: list[int]) -> None:
    """Start-up is the private memory of a whole run on a thousand nodes."""

    def on(count: int, *case: str) -> tuple[float, float, Cost]:
        trainer = ["trainer=ddp", "trainer.device=cpu", f"trainer.devices={count}"] if count > 1 else ["trainer=cpu"]
        with tempfile.TemporaryDirectory() as folder:
            return whole_run(folder, *case, *trainer, "logger=none")

    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    header("keys", "ranks", "score", "fit, s", "speed-up", "GB beyond start-up", "of one process", "scratch, GB")
    for case in cases(keys):
        start_up = on(1, *case, "dataset.nodes=1000", "epochs=1")[2].private[0]
        alone = on(1, *case)
        for count in (1, *counts):
            score, seconds, cost = on(count, *case) if count > 1 else alone
            beyond = np.array(cost.private) - start_up
            share = beyond.max() / (alone[2].private[0] - start_up)
            each = ", ".join(f"{amount:.2f}" for amount in beyond)
            row(" ".join(case), count, score, seconds, alone[1] / seconds, each, f"{share:.0%}", cost.scratch)


def fit(side: str, nodes: int, seed: int) -> None:
    from pointspectrum.data.generated import planted
    from pointspectrum.metrics import agreement

    dataset = planted(nodes, seed=seed)
    if side == "auto":
        from pointspectrum import AutoPointSpectrum

        began = time.perf_counter()
        clusters = AutoPointSpectrum(dataset.n_classes, random_state=seed).fit(dataset.graph).labels_
        print(time.perf_counter() - began, agreement(dataset.labels, clusters)["nmi"])
    else:
        from peers import as_data, ssgc

        data, began = as_data(dataset), time.perf_counter()
        score = ssgc(data)
        print(time.perf_counter() - began, score)


def beside_ssgc(nodes: int, repeats: int) -> None:
    seconds = {}
    for side in ("auto", "ssgc"):
        runs = [measured(sys.executable, __file__, "fit", side, seed, "--nodes", nodes) for seed in range(repeats)]
        seconds[side], scores = np.array([output.split()[-2:] for output, *_ in runs], float).T
        peaks = [cost.peak for cost in runs]
        print(f"{side}: {spread(seconds[side])} s, NMI {spread(100 * scores)}, {spread(peaks, 2)} GB", flush=True)
    print("ratio", spread(seconds["ssgc"] / seconds["auto"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["run", "ranks", "ssgc", "fit"])
    parser.add_argument("keys", nargs="*")
    parser.add_argument("--report", action="store_true")
    parser.add_argument("--limit", type=float)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    os.environ["WANDB_MODE"] = "offline"
    if args.what == "run":
        run(args.keys, args.report, args.limit)
    elif args.what == "ranks":
        against_one_process(args.keys, args.ranks)
    elif args.what == "ssgc":
        beside_ssgc(args.nodes, args.repeats)
    else:
        fit(args.keys[0], args.nodes, int(args.keys[1]))
