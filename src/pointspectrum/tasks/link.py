"""task=link: hide some edges, fit on the rest, score the hidden ones, and list the likeliest missing edges."""

import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pointspectrum.data.dataset import Dataset
from pointspectrum.data.splits import HeldOut, split_edges
from pointspectrum.graph import Graph
from pointspectrum.metrics import ranking
from pointspectrum.tasks.candidates import candidate_pairs
from pointspectrum.tasks.cluster import require_unsupervised
from pointspectrum.tasks.outcome import Outcome
from pointspectrum.training.runtime import Runtime

LINKS = 1000


def link(model: Any, dataset: Dataset, runtime: Runtime, val: float = 0.2, test: float = 0.1, seed: int = 0) -> Outcome:
    require_unsupervised(model)
    split = split_edges(dataset.graph, val, test, seed)
    began = time.perf_counter()
    model.fit(split.train, runtime=runtime).prepare_links(runtime)
    seconds = time.perf_counter() - began
    metrics = _scores(model, split.test)
    validation = _scores(model, split.val) if len(split.val.edges) else {}
    if dataset.own:
        refit = runtime.within("refit")
        model = clone(model).fit(dataset.graph, runtime=refit).prepare_links(refit)
    return Outcome(model, metrics, seconds, {"links": missing_links(model, dataset.graph, seed)}, validation)


def missing_links(model: Any, graph: Graph, seed: int = 0, count: int = LINKS) -> pd.DataFrame:
    """The `count` best-scoring candidate pairs that are not edges of `graph`, best first."""
    pairs = candidate_pairs(graph, model.embedding_, seed)
    scores = model.score_positions(pairs)
    best = np.argsort(-scores, kind="stable")[:count]
    return pd.DataFrame(
        {"source": graph.ids[pairs[best, 0]], "target": graph.ids[pairs[best, 1]], "score": scores[best]}
    )


def _scores(model: Any, held_out: HeldOut) -> dict[str, float]:
    return ranking(*np.split(model.score_positions(np.concatenate(held_out)), 2))
