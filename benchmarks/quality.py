"""Scores of `auto`, in percent, as mean ± deviation over seeds.

python benchmarks/quality.py suite | count | misleading | ablation  [SEEDS]
python benchmarks/quality.py featureless SEEDS FOLDER   FOLDER holds lastfm_asia, snap_email_eu_core and gml_football
"""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from spread import spread

import pointspectrum as ps
from pointspectrum.methods.auto import estimator, selftraining, smoothing, starts
from pointspectrum.metrics import agreement

CITATION = ["cora", "citeseer", "pubmed"]
SUITE = [*CITATION, "wiki", "acm", "dblp", "amazon_photo", "amazon_computers", "coauthor_cs", "blogcatalog"]
load = cache(ps.load_dataset)


def fresh(seeds: int) -> range:
    """Seeds that no tuning has seen."""
    return range(1001, 1001 + seeds)


def row(name: str, runs: np.ndarray) -> None:
    print(f"| {name} |", " | ".join(map(spread, runs.T)), "|", flush=True)


def table(columns: str, names: list[str], seeds: int, measure: Callable[[ps.Dataset, int], list[float]]) -> None:
    print(f"| graph | {columns} |")
    runs = []
    for name in names:
        runs.append(100 * np.array([measure(load(name), seed) for seed in fresh(seeds)]))
        row(name, runs[-1])
    row("mean", np.mean(runs, 0))


def nmi(dataset: ps.Dataset, clusters: np.ndarray) -> float:
    return agreement(dataset.labels, clusters)["nmi"]


def auto(dataset: ps.Dataset, seed: int) -> estimator.AutoPointSpectrum:
    return ps.AutoPointSpectrum(dataset.n_classes, random_state=seed).fit(dataset.graph)


def suite(seeds: int) -> None:
    def measure(dataset: ps.Dataset, seed: int) -> list[float]:
        model = auto(dataset, seed)
        counts = contingency_matrix(model.labels_, dataset.labels)
        classes = dict(zip(*linear_sum_assignment(counts, maximize=True), strict=True))
        right = (
            np.array([classes.get(c, -1) for c in np.unique(model.labels_, return_inverse=True)[1]]) == dataset.labels
        )
        return [model.confidence_.mean(), roc_auc_score(right, model.confidence_)]

    table("mean confidence | AUC of confidence", SUITE, seeds, measure)


def count(seeds: int) -> None:
    def measure(dataset: ps.Dataset, seed: int) -> list[float]:
        model = ps.AutoPointSpectrum(random_state=seed).fit(dataset.graph)
        return [nmi(dataset, model.labels_), model.n_clusters_ / 100]

    table("NMI | clusters", SUITE, seeds, measure)


def misleading(seeds: int) -> None:
    def measure(dataset: ps.Dataset, seed: int) -> list[float]:
        plain = KMeans(dataset.n_classes, n_init=10, random_state=seed).fit_predict(normalize(dataset.graph.features))
        return [nmi(dataset, auto(dataset, seed).labels_), nmi(dataset, plain)]

    table("auto | k-means", ["cornell", "chameleon_filtered", "tolokers"], seeds, measure)


def featureless(seeds: int, folder: str) -> None:
    print("| graph | auto | auto, choosing the number | Leiden |")
    for name, label in {"lastfm_asia": "target", "snap_email_eu_core": -1, "gml_football": "value"}.items():
        files = sorted(Path(folder, name).iterdir(), key=lambda path: -path.stat().st_size)
        dataset = ps.read_dataset(*files, label=label)
        runs = []
        for seed in fresh(seeds):
            others = (method(random_state=seed).fit(dataset.graph) for method in (ps.AutoPointSpectrum, ps.Leiden))
            runs.append([nmi(dataset, model.labels_) for model in (auto(dataset, seed), *others)])
        row(name, 100 * np.array(runs))


def ablation(seeds: int) -> None:
    scaling, directions, encoder = estimator.fit_scaling, estimator.leading_directions, estimator.fit_encoder
    ballot = selftraining.Ballot
    parts = {
        "nothing": nullcontext(),
        "TF-IDF": patch.object(estimator, "fit_scaling", lambda x, **given: scaling(x, **given | {"idf": False})),
        "graph-aware directions": patch.object(estimator, "leading_directions", lambda *given: directions(*given[:2])),
        "training": patch.object(estimator, "fit_encoder", lambda *given: encoder(*given[:-2], 0)),
        "the filter after the encoder": patch.object(estimator, "MOST_HOPS", 0),
        "rival starts": patch.object(starts, "TREES", 0),
        "flattening": patch.object(smoothing, "FLATTENING", 0),
        "votes": patch.object(selftraining, "Ballot", lambda: ballot(length=0)),
    }

    def measure(seed: int) -> list[float]:
        scores = [agreement(load(name).labels, auto(load(name), seed).labels_) for name in SUITE]
        return [np.mean([score[metric] for score in scores]) for metric in ("acc", "nmi")]

    print("| left out | suite ACC | suite NMI |")
    for name, without in parts.items():
        with without:
            row(name, 100 * np.array([measure(seed) for seed in fresh(seeds)]))


if __name__ == "__main__":
    commands = {each.__name__: each for each in (suite, count, misleading, featureless, ablation)}
    commands[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 10, *sys.argv[3:])
