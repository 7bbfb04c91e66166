"""task=cluster: group the nodes, and only then look at the labels."""

import time
from typing import Any

import pandas as pd
from sklearn.base import is_clusterer

from pointspectrum.data.dataset import Dataset
from pointspectrum.errors import InputError
from pointspectrum.metrics import agreement, cohesion
from pointspectrum.tasks.outcome import Outcome
from pointspectrum.training.runtime import Runtime


def cluster(model: Any, dataset: Dataset, runtime: Runtime) -> Outcome:
    if not is_clusterer(model):
        raise InputError(f"{type(model).__name__} learns from labels. Use it with task=classify.")
    graph = dataset.graph
    began = time.perf_counter()
    model.fit(graph, runtime=runtime)
    seconds = time.perf_counter() - began
    metrics = agreement(dataset.labels, model.labels_) if dataset.labels is not None and dataset.n_classes else {}
    table = pd.DataFrame({"node": graph.ids, "cluster": model.labels_, "confidence": model.confidence_})
    return Outcome(model, metrics | cohesion(graph.adjacency, model.labels_), seconds, {"clusters": table})
