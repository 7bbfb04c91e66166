"""`auto` at its defaults beside Leiden: on real graphs, on planted ones, and on many uneven communities.

python benchmarks/clusters.py field FOLDER [--seeds 5]    FOLDER has a folder for each graph, with two .csv.gz files
python benchmarks/clusters.py planted [--seeds 10]
python benchmarks/clusters.py uneven [--seeds 3]          also times both

The seeds start at 1001, and no tuning has seen them.
"""

import argparse
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from spread import spread

import pointspectrum as ps
from pointspectrum.clustering.communities import leiden
from pointspectrum.metrics import agreement

FIELD = [
    *("cora_text", "facebook_pages", "fb100_reed", "fb100_amherst"),
    *("primary_school", "cora_two_types", "acm_three_types"),
]
Case = tuple[pd.DataFrame, pd.DataFrame, np.ndarray]


def field(folder: Path, seeds: range) -> None:
    print("| graph | `auto` | best level | Leiden | clusters | ARI between seeds |\n|" + "---|" * 6)
    table = []
    for name in FIELD:
        data = ps.read_dataset(folder / name / "edges.csv.gz", nodes=folder / name / "nodes.csv.gz", label="class")
        models = [ps.AutoPointSpectrum(random_state=seed).fit(data.graph) for seed in seeds]
        found = [
            [[model.labels_], model.hierarchy_.T, [leiden(data.graph, model.seed_, iterations=2)]] for model in models
        ]
        scores = [[max(100 * agreement(data.labels, one)["ami"] for one in some) for some in run] for run in found]
        stability = np.mean([adjusted_rand_score(a.labels_, b.labels_) for a, b in combinations(models, 2)])
        table.append((scores, stability))
        counts = spread(model.n_clusters_ for model in models)
        print(f"| {name} |", *(f"{spread(each)} |" for each in np.transpose(scores)), f"{counts} | {stability:.2f} |")
    scores, stability = (np.mean(part, 0) for part in zip(*table, strict=True))
    print("| mean |", *(f"{spread(each)} |" for each in scores.T), f"| {stability:.2f} |")


def communities(
    sizes: np.ndarray, rng: np.random.Generator, degree: int = 12, hubs: bool = False
) -> tuple[pd.DataFrame, np.ndarray]:
    """An edge table and each node's group. A fifth of the edges ignores the groups."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    count = len(groups) * degree // 2
    reach = np.r_[0, np.cumsum(np.minimum(rng.pareto(1.5, len(groups)) + 1, 60) if hubs else np.ones(len(groups)))]
    bounds = reach[np.r_[0, np.cumsum(sizes)]]
    source = np.searchsorted(reach, rng.random(count) * reach[-1]) - 1
    inside = rng.uniform(bounds[groups[source]], bounds[groups[source] + 1])
    target = np.searchsorted(reach, np.where(rng.random(count) < 0.2, rng.random(count) * reach[-1], inside)) - 1
    pairs = np.unique(np.sort(np.c_[source, target][source != target], 1), axis=0)
    return pd.DataFrame(pairs, columns=["source", "target"]), groups


def nodes(size: int, **columns: object) -> pd.DataFrame:
    return pd.DataFrame({"id": np.arange(size), **columns})


def uneven_case(size: int, least: int, rng: np.random.Generator) -> Case:
    """Groups of `least` to 1,000 nodes, with Pareto-distributed sizes and degrees."""
    sizes = np.minimum((rng.pareto(1, size) + 1) * least, 1000).astype(int)
    edges, truth = communities(sizes[: np.searchsorted(sizes.cumsum(), size)], rng, degree=10, hubs=True)
    return edges, nodes(len(truth)), truth


def cases(rng: np.random.Generator) -> dict[str, Case]:
    """Edges, nodes and truth. Nodes beyond the truth are not scored."""
    edges, truth = communities(np.full(8, 200), rng)
    n, city = len(truth), rng.integers(30, size=len(truth))
    places = {"city": [f"city{code}" for code in city], "country": [f"country{code}" for code in city // 6]}
    people = {"age": rng.integers(18, 80, n), "gender": rng.choice(["f", "m"], n), "city": places["city"]}
    corners = n + 3 * np.arange(1000)
    triangles = np.r_[corners, corners, corners + 1], np.r_[corners + 1, corners + 2, corners + 2]
    pieces = pd.concat([edges, pd.DataFrame(np.transpose(triangles), columns=edges.columns)])
    pairs = pd.DataFrame(np.transpose(np.triu_indices(240, 1)), columns=edges.columns)
    pairs["weight"] = rng.lognormal(1.5 * (pairs.source // 40 == pairs.target // 40), 0.5)
    measured = {f"x{i}": 4 * rng.normal(size=8)[truth] + rng.normal(size=n) for i in range(6)}
    random = communities(np.array([n]), rng)[0]
    return {
        "unrelated columns": (edges, nodes(n, **people), truth),
        "columns that repeat each other": (edges, nodes(n, **places), truth),
        "the same, beside the answer": (edges, nodes(n, team=[f"team{code}" for code in truth], **places), truth),
        "70% without edges": (edges, nodes(int(n / 0.3)), truth),
        "a thousand small pieces": (pieces, nodes(n + 3000), truth),
        "one huge weight": (edges.assign(weight=np.r_[999_999, np.ones(len(edges) - 1)]), nodes(n), truth),
        "weights like money": (edges.assign(weight=rng.lognormal(3, 2, len(edges))), nodes(n), truth),
        "groups only in the weights": (pairs, nodes(240), np.arange(240) // 40),
        "groups only in the columns": (random, nodes(n, **measured), truth),
        "many uneven groups, with hubs": uneven_case(20_000, 30, rng),
        "no groups at all": (random, nodes(n), np.zeros(n, int)),
    }


def compared(case: Case, seed: int) -> list[float]:
    """`auto`'s ARI and seconds, then Leiden's."""
    edges, table, truth = case
    graph = ps.Graph.from_frames(edges, table)
    scored, results = np.argsort(graph.ids.astype(int))[: len(truth)], []
    for fit in (
        lambda: ps.AutoPointSpectrum(random_state=seed).fit(graph).labels_,
        lambda: leiden(graph, seed, iterations=2),
    ):
        began = time.perf_counter()
        clusters, seconds = fit(), time.perf_counter() - began
        results += [adjusted_rand_score(truth, clusters[scored]), seconds]
    return results


def planted(seeds: range) -> None:
    """Each seed draws its own graphs."""
    runs = [{name: compared(case, seed) for name, case in cases(np.random.default_rng(seed)).items()} for seed in seeds]
    print("| graph | `auto`, worst | Leiden, worst |\n|---|---|---|")
    for name in runs[0]:
        ours, _, theirs, _ = np.min([run[name] for run in runs], 0)
        print(f"| {name} | {ours:.2f} | {theirs:.2f} |")


def uneven(seeds: range) -> None:
    compared(uneven_case(2000, 30, np.random.default_rng(0)), 0)  # so that neither side pays for imports
    runs = np.array([compared(uneven_case(200_000, 55, np.random.default_rng(seed)), seed) for seed in seeds]).T
    print(f"auto: ARI {spread(runs[0], 2)} in {spread(runs[1])} s")
    print(f"Leiden: ARI {spread(runs[2], 2)} in {spread(runs[3])} s")
    print("auto's time over Leiden's:", spread(runs[1] / runs[3], 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["field", "planted", "uneven"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int)
    args = parser.parse_args()
    chosen = range(1001, 1001 + (args.seeds or {"field": 5, "planted": 10, "uneven": 3}[args.what]))
    if args.what == "field":
        field(args.folder, chosen)
    else:
        {"planted": planted, "uneven": uneven}[args.what](chosen)
