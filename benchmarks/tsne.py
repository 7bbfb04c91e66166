"""Time the report's t-SNE beside scikit-learn's, on the embedding of the paper's model.

python benchmarks/tsne.py [--dataset cora] [--repeats 3]
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.manifold import TSNE, trustworthiness
from spread import spread

import pointspectrum as ps
from pointspectrum.report.tsne import tsne


def timed(name: str, work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    print(f"{name:14} {spread(seconds, 2)} s", flush=True)
    return float(np.mean(seconds)), result


def beside_scikit_learn(name: str, repeats: int) -> None:
    dataset = ps.load_dataset(name)
    vectors = ps.PointSpectrum(dataset.n_classes, epochs=100, random_state=0).fit(dataset.graph).embedding_
    ours, plane = timed("PointSpectrum", lambda: tsne(vectors), repeats)
    theirs, their_plane = timed("scikit-learn", lambda: TSNE(random_state=0).fit_transform(vectors), repeats)
    kept = [trustworthiness(vectors, points, n_neighbors=10) for points in (plane, their_plane)]
    print(f"{theirs / ours:.1f} times as fast; trustworthiness {kept[0]:.3f} against {kept[1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dataset", default="cora")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    beside_scikit_learn(options.dataset, options.repeats)
