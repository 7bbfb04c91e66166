"""The tables of docs/leaderboard.md, from one or more sweeps of `experiment=leaderboard`.

python benchmarks/leaderboard.py SWEEP...
"""

import sys
from pathlib import Path

import pandas as pd
from quality import SUITE
from spread import spread

from pointspectrum.results.record import read_result

HEADINGS = ["Cora", "Citeseer", "Pubmed", "Wiki", "ACM", "DBLP", "Photo", "Computers", "CS", "BlogCatalog"]


def read_runs(sweeps: list[Path]) -> pd.DataFrame:
    """A row for each method, graph and seed. Of a job that ran twice, the faster run counts."""
    results = (read_result(path.parent) for sweep in sweeps for path in sweep.glob("*/result.json"))
    runs = pd.DataFrame(
        {"method": run["method"], "graph": run["dataset"]["name"], "seed": run["seed"], "fit": run["seconds"]["fit"]}
        | {metric: 100 * run["metrics"][metric] for metric in ("acc", "nmi")}
        for run in results
        if run and run["status"] == "ok"
    )
    return runs.sort_values("fit").drop_duplicates(["method", "graph", "seed"])


def print_table(cells: pd.DataFrame, last: pd.Series, order: pd.Index) -> None:
    print("| `method=` |", " | ".join([*HEADINGS, str(last.name)]), "|\n|" + "---|" * (len(SUITE) + 2))
    for method in order:
        print(f"| `{method}` |", " | ".join([*cells.loc[method, SUITE].fillna(""), last.fillna("")[method]]), "|")


def main(sweeps: list[Path]) -> None:
    jobs = read_runs(sweeps).groupby(["method", "graph"])
    order = jobs.nmi.mean().unstack().mean(axis=1, skipna=False).sort_values(ascending=False).index
    for metric in ("nmi", "acc"):
        means, cells = jobs[metric].mean().unstack(), jobs[metric].agg(spread).unstack()
        print(f"\n## {metric.upper()}\n")
        overall = means.mean(axis=1, skipna=False).map("{:.1f}".format, na_action="ignore")
        print_table(cells.mask(means == means.max(), "**" + cells + "**"), overall.rename("mean"), order)
    seconds = jobs.fit.min().unstack()
    print("\n## Seconds\n")
    rounded = seconds.map(lambda fit: f"{fit:.{1 if fit < 10 else 0}f}" if fit >= 0.05 else "<0.1").mask(seconds.isna())
    total = seconds.sum(axis=1, skipna=False).map("{:.0f}".format, na_action="ignore")
    print_table(rounded, total.rename("sum"), order)


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]])
