"""Time every method, `auto`'s other calls, reading, saving and start-up, and print the table of docs/speed.md.

make -s bench [ROWS="gae link"]
PYTHONPATH=$PWD/.peers python benchmarks/table.py [gae link ...] [--sizes small large] [--only python command peer]

The small graph is Cora. The large one is `dataset=large` with 70,000 nodes, where the baselines and their peers
train for two epochs. A row's command is a whole run with a cold cache: imports, the fit, wandb and every file.
"""

import argparse
import inspect
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
import yaml
from baselines import score
from hydra.utils import get_object
from peers import PEERS, SMALL_ONLY, as_data
from sklearn.base import is_classifier

import pointspectrum as ps
from pointspectrum.data.generated import planted
from pointspectrum.data.splits import split_nodes
from pointspectrum.files import CONF
from pointspectrum.metrics import agreement

RUN, REPORT = (Path(sys.executable).parent / name for name in ("pointspectrum", "pointspectrum-report"))
NODES, ASKED = 70_000, 1000  # the large graph's nodes, and those that `recommend` and `similar` are asked about
OURS = ("pointspectrum", "auto")
METHODS = {path.stem: yaml.safe_load(path.read_text("utf-8"))["_target_"] for path in sorted(CONF.glob("method/*"))}
# On the small graph, these peers would take minutes for all their epochs, so both sides train for fewer.
FEWER_EPOCHS = {"chebnet": 50, "magi": 50}

Job = Callable[[], Any]


class Row(NamedTuple):
    """A job in each of the forms that it has. A float that `python` or `peer` returns is its score.

    `needs` makes what the job starts from, and is not timed.
    """

    name: str
    python: Job | None = None
    command: list[Any] | None = None
    peer: tuple[str, Job] | None = None
    needs: tuple[Job, ...] = ()


def run(*words: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"POINTSPECTRUM_CACHE": folder, "WANDB_MODE": "offline"}
        subprocess.run(list(map(str, words)), cwd=folder, env=environment, check=True, capture_output=True)


def clustered(model: Any, dataset: ps.Dataset) -> float:
    return agreement(dataset.labels, model.fit(dataset.graph).labels_)["nmi"]


def classified(model: Any, dataset: ps.Dataset) -> float:
    """The fit and its test accuracy. The task would also run simple rivals, which no peer does."""
    labels, (train, validation, test) = dataset.labels, dataset.split or split_nodes(dataset.labels, 0)
    shown = np.full(len(labels), -1)
    shown[train], shown[validation] = labels[train], labels[validation]
    return float(np.mean(model.fit(dataset.graph, shown, validation=validation).labels_[test] == labels[test]))


def shortened(name: str, model: Any, large: bool) -> dict[str, int]:
    if not large:
        return {"epochs": FEWER_EPOCHS[name]} if name in FEWER_EPOCHS else {}
    if name == "deepwalk":
        return {"walks": 1, "length": 10}
    return {"epochs": 2} if name not in OURS and "epochs" in model.get_params() else {}


def fit_rows(dataset: ps.Dataset, keys: list[str], large: bool) -> Iterator[Row]:
    """Only our own two methods are also run as commands: a baseline's would add the same start-up again."""
    data = as_data(dataset)
    # A peer that stands in two rows is one job, which is timed once.
    peer_job = cache(lambda theirs, **settings: partial(theirs, data, **settings))
    for name in (*OURS, *(name for name in METHODS if name not in OURS)):
        model = get_object(METHODS[name])(random_state=0)
        fewer = shortened(name, model, large)
        model.set_params(**fewer, **{key: dataset.n_classes for key in model.get_params() if key == "n_clusters"})
        task, job = ("classify", classified) if is_classifier(model) else ("cluster", clustered)
        peer = None
        if name in PEERS and not (large and name in SMALL_ONLY):
            library, theirs = PEERS[name]
            settings = fewer if "epochs" in inspect.signature(theirs).parameters else {}
            peer = library, peer_job(theirs, **settings)
        note = f", {fewer['epochs']} epochs" if fewer and not large else ""
        command = [RUN, *keys, f"method={name}"] if name in OURS else None
        yield Row(f"`{name}`, {task}{note}", partial(job, model, dataset), command, peer)


def auto_rows(dataset: ps.Dataset, keys: list[str], folder: Path) -> Iterator[Row]:
    graph, saved, auto = dataset.graph, folder / "run", [RUN, *keys, "method=auto"]
    new = partial(ps.AutoPointSpectrum, dataset.n_classes, random_state=0)
    fitted = cache(lambda: new().fit(graph))
    linking = cache(lambda: new().fit(graph).prepare_links())
    finished = cache(partial(run, *auto, f"hydra.run.dir={saved}"))
    asked = graph.ids[:ASKED]

    def report() -> None:
        ps.make_report(fitted(), graph, folder / "page.html", suggestions=False)

    def save_and_load() -> None:
        fitted().save(folder / "model")
        ps.load(folder / "model")

    labels = partial(classified, ps.AutoClassifier(random_state=0), dataset)
    yield Row("`auto`, classify", labels, [*auto, "task=classify"])
    yield Row("`auto`, link", lambda: score("link", new(), dataset, 0)["auc"], [*auto, "task=link"])
    yield Row(f"`auto`, recommend for {ASKED:,} nodes", lambda: linking().recommend(asked), needs=(linking,))
    yield Row(f"`auto`, similar to {ASKED:,} nodes", lambda: fitted().similar(asked), needs=(fitted,))
    yield Row("`auto`, report", report, [REPORT, saved], needs=(fitted, finished))
    yield Row("`auto`, save and load", save_and_load, needs=(fitted,))
    applying = [RUN, *keys, f"model={saved}"]
    yield Row("`auto`, apply", lambda: fitted().predict(graph), applying, needs=(fitted, finished))


def file_rows(graph: ps.Graph, folder: Path) -> Iterator[Row]:
    edges, nodes = folder / "edges.csv", folder / "nodes.csv"

    @cache
    def write() -> None:
        names = np.char.add("node", graph.ids.astype(str))
        pd.DataFrame(names[graph.edges()], columns=["source", "target"]).to_csv(edges, index=False)
        features = graph.features if isinstance(graph.features, np.ndarray) else graph.features.toarray().astype(int)
        pd.DataFrame(features, pd.Index(names, name="id")).add_prefix("column ").to_csv(nodes)

    def with_pandas() -> None:
        table, pairs = pd.read_csv(nodes, index_col="id"), pd.read_csv(edges)
        torch.from_numpy(np.stack([table.index.get_indexer(pairs[end]) for end in pairs]))
        torch.from_numpy(table.to_numpy(np.float32, copy=True))

    read = partial(ps.read_graph, edges, nodes=nodes)
    yield Row("read two CSV files", read, peer=("pandas", with_pandas), needs=(write,))
    files = ["dataset=files", f"dataset.edges={edges}", f"dataset.nodes={nodes}"]
    yield Row("`auto` on two CSV files", command=[RUN, *files], needs=(write,))


def start_rows() -> Iterator[Row]:
    yield Row("`--help`", command=[RUN, "--help"])
    importing = partial(partial, run, sys.executable, "-c")
    yield Row(
        "import an estimator",
        importing("from pointspectrum import AutoPointSpectrum"),
        peer=("PyAGC", importing("from pyagc.models import SSGC; from pyagc.clusters import KMeansClusterHead")),
    )
    yield Row("the default run", command=[RUN])


def timed(job: Job | None) -> tuple[float | None, float | None]:
    """The seconds and the score. A quick job is repeated, so that its first-call costs do not count."""
    if job is None:
        return None, None
    for _ in range(2):
        torch.manual_seed(0)
        began = time.perf_counter()
        result = job()
        if (seconds := time.perf_counter() - began) > 2:
            break
    return seconds, result if isinstance(result, float) else None


timed_once = cache(timed)


def cells(row: Row, only: list[str]) -> list[str]:
    for make in row.needs:
        make()
    ours, our_score = timed(row.python if "python" in only else None)
    whole = timed(partial(run, *row.command) if row.command and "command" in only else None)[0]
    library, job = row.peer if row.peer and "peer" in only else ("", None)
    theirs, their_score = timed_once(job)
    seconds = [
        "" if value is None else f"{value:.2f}" if value < 10 else f"{value:.0f}" for value in (whole, ours, theirs)
    ]
    scores = ["" if value is None else f"{100 * value:.1f}" for value in (our_score, their_score)]
    ratio = f"{theirs / ours:.1f}" if ours and theirs else ""
    return [seconds[0], seconds[1], scores[0], library, seconds[2], scores[1], ratio]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="keep the rows whose names hold one of these")
    parser.add_argument("--sizes", nargs="+", default=["small", "large"], choices=["small", "large"])
    parser.add_argument("--only", nargs="+", default=["python", "command", "peer"])
    args = parser.parse_args()

    def show(size: str, rows: Iterator[Row]) -> None:
        for row in rows:
            if not args.words or any(word in row.name for word in args.words):
                with redirect_stdout(None):
                    found = cells(row, args.only)
                print("|", " | ".join([size, row.name, *found]), "|", flush=True)

    ps.PointSpectrum(2, epochs=2).fit(ps.load_dataset("demo").graph)  # imports are timed in their own row
    print("| graph | job | command, s | Python, s | score | peer | its s | its score | ratio |\n|" + "---|" * 9)
    show("", start_rows())
    for size in args.sizes:
        large = size == "large"
        dataset = planted(NODES) if large else ps.load_dataset("cora")
        keys = ["dataset=large", f"dataset.nodes={NODES}"] if large else ["dataset=cora"]
        show(size, fit_rows(dataset, keys, large))
        with tempfile.TemporaryDirectory() as folder:
            show(size, auto_rows(dataset, keys, Path(folder)))
            show(size, file_rows(dataset.graph, Path(folder)))


if __name__ == "__main__":
    main()
