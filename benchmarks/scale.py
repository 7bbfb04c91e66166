"""Time and memory on `dataset=large`, each case in a process of its own.

python benchmarks/scale.py run method=auto dataset.nodes=10000,100000,1000000 [--report]
PYTHONPATH=$PWD/.peers python benchmarks/scale.py ssgc [--nodes 1000000] [--repeats 3]

`run` makes a whole run for each combination of the values. "Peak" is the resident memory. "Held" leaves out the
pages of mapped files, which the system takes back when it needs them; it is sampled twenty times a second.
`ssgc` fits `auto` in Python beside PyAGC's SSGC with k-means. Both peaks include making the graph.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from spread import spread

BIN = Path(sys.executable).parent


def measured(*words: object) -> tuple[str, float, float, float]:
    """A command's output, its seconds, and its peak and held memory in GB."""
    began, held = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, words)), stdout=output, stderr=subprocess.STDOUT)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            memory = process.memory_info()
            held = max(held, memory.rss - memory.shared)
            time.sleep(0.05)
        output.seek(0)
        if ended[1]:
            raise SystemExit(output.read())
        return output.read(), time.perf_counter() - began, ended[2].ru_maxrss * 1024 / 1e9, held / 1e9


def run(keys: list[str], report: bool) -> None:
    print("| keys | score | fit, s | run, s | peak, GB | held, GB | files, GB | report, s |\n|" + "---|" * 8)
    axes = [[f"{key}={value}" for value in values.split(",")] for key, values in (word.split("=") for word in keys)]
    for case in itertools.product(*axes):
        with tempfile.TemporaryDirectory() as folder:
            log, *cost = measured(BIN / "pointspectrum", "dataset=large", *case, f"hydra.run.dir={folder}")
            print(log, file=sys.stderr)
            result = json.loads(Path(folder, "result.json").read_text())
            score = next(result["metrics"][name] for name in ("nmi", "auc", "accuracy") if name in result["metrics"])
            size = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e9
            reporting = [measured(BIN / "pointspectrum-report", folder)[1]] if report else []
        figures = [100 * score, result["seconds"]["fit"], *cost, size, *reporting]
        print(f"| {' '.join(case)} |", " | ".join(f"{figure:.2f}" for figure in figures), "|", flush=True)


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
        peaks = [peak for _, _, peak, _ in runs]
        print(f"{side}: {spread(seconds[side])} s, NMI {spread(100 * scores)}, {spread(peaks, 2)} GB", flush=True)
    print("ratio", spread(seconds["ssgc"] / seconds["auto"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["run", "ssgc", "fit"])
    parser.add_argument("keys", nargs="*")
    parser.add_argument("--report", action="store_true")
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    os.environ["WANDB_MODE"] = "offline"
    if args.what == "run":
        run(args.keys, args.report)
    elif args.what == "ssgc":
        beside_ssgc(args.nodes, args.repeats)
    else:
        fit(args.keys[0], args.nodes, int(args.keys[1]))
