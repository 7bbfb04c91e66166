"""Time the report of a large run, or its t-SNE beside scikit-learn's.

python benchmarks/report.py large [--nodes 1000000] [--repeats 3] [--keep FOLDER]
python benchmarks/report.py tsne [--dataset cora] [--repeats 3]

The large run is not fitted: its clusters are the planted groups, and its embedding is noise round their centres.
The report's cost does not depend on which method made them.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

import pointspectrum as ps
from pointspectrum.data.generated import planted
from pointspectrum.report.tsne import tsne
from pointspectrum.runs.outputs import write_embeddings
from pointspectrum.runs.results import FORMAT, RESULT, write_json
from pointspectrum.runs.summary import write_summary
from pointspectrum.tasks.outcome import Outcome


def timed(name: str, work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    print(f"{name:14} {np.mean(seconds):6.2f} ± {np.std(seconds):.2f} s", flush=True)
    return float(np.mean(seconds)), result


def large(folder: Path, n_nodes: int, repeats: int) -> None:
    rng, dataset = np.random.default_rng(0), planted(n_nodes)
    graph, groups = dataset.graph, dataset.labels
    graph.ids = np.array([f"user_{node:08x}" for node in range(n_nodes)], object)
    graph.attributes = pd.DataFrame({f"column {column}": graph.features[:, column] for column in range(12)})
    centres = rng.standard_normal((dataset.n_classes, 64), np.float32)
    embedding = centres[groups] + rng.standard_normal((n_nodes, 64), np.float32)
    write_embeddings(folder / "embeddings.parquet", graph.ids, embedding)
    counts = {"name": "large", "nodes": n_nodes, "edges": graph.n_edges, "features": graph.n_features}
    result = {"format": FORMAT, "status": "ok", "method": "planted", "task": "cluster", "seed": 0, "dataset": counts}
    write_json(folder / RESULT, {**result, "params": {}, "metrics": {}, "seconds": {"fit": 0}, "versions": {}})

    outcome = Outcome(SimpleNamespace(labels_=groups, confidence_=rng.random(n_nodes)), {}, 0, {})
    timed("summary", lambda: write_summary(folder, dataset, outcome), repeats)
    command = [Path(sys.executable).with_name("pointspectrum-report"), folder]
    timed("report", lambda: subprocess.run(command, check=True, capture_output=True), repeats)
    print(f"{graph}: report.html has {(folder / 'report.html').stat().st_size / 1e6:.1f} MB")


def beside_scikit_learn(name: str, repeats: int) -> None:
    from sklearn.manifold import TSNE, trustworthiness

    dataset = ps.load_dataset(name)
    vectors = ps.PointSpectrum(dataset.n_classes, epochs=100, random_state=0).fit(dataset.graph).embedding_
    ours, plane = timed("PointSpectrum", lambda: tsne(vectors), repeats)
    theirs, their_plane = timed("scikit-learn", lambda: TSNE(random_state=0).fit_transform(vectors), repeats)
    kept = [trustworthiness(vectors, points, n_neighbors=10) for points in (plane, their_plane)]
    print(f"{theirs / ours:.1f} times as fast; trustworthiness {kept[0]:.3f} against {kept[1]:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["large", "tsne"])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--dataset", default="cora")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="write the large run here, and leave it")
    options = parser.parse_args()
    if options.what == "tsne":
        beside_scikit_learn(options.dataset, options.repeats)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            large(options.keep or Path(scratch), options.nodes, options.repeats)


if __name__ == "__main__":
    main()
