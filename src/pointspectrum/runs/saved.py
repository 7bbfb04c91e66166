"""`model=`: a saved model applied to another graph, with no training."""

import copy
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import OmegaConf
from sklearn.base import is_classifier

from pointspectrum.data.dataset import Dataset
from pointspectrum.errors import InputError
from pointspectrum.files import CONF
from pointspectrum.graph import positions
from pointspectrum.methods.base import load
from pointspectrum.runs.results import read_json, write_json
from pointspectrum.tasks.cluster import scored_clusters
from pointspectrum.tasks.outcome import Outcome

# An estimator knows its classes by number. The next graph may have no labels, or number them otherwise.
CLASSES = "classes.json"


def save_model(folder: Path, model: Any, dataset: Dataset) -> None:
    model.save(folder)
    if is_classifier(model) and dataset.class_names:
        write_json(folder / CLASSES, {"names": dataset.class_names})


def apply_saved(folder: Path, dataset: Dataset, task: str) -> Outcome:
    """The clusters, or a classifier's labels, of the nodes of `dataset`. The outcome's model describes these nodes."""
    saved, graph = load(folder), dataset.graph
    if task == "link" or (task == "classify" and not is_classifier(saved)):
        gives = "labels" if is_classifier(saved) else "clusters and embeddings"
        raise InputError(f"This saved model gives {gives}. task={task} needs a fit on this graph: leave out model=.")
    began = time.perf_counter()
    model = copy.copy(saved)
    model.ids_, model.history_, model.embedding_ = graph.ids, {}, None
    if saved.embedding_ is not None and not is_classifier(saved):
        model.embedding_ = saved.transform(graph)
        model.labels_, model.confidence_ = saved.assign(model.embedding_)
    else:
        shares = saved.predict_proba(graph)
        model.labels_ = saved.classes_[shares.argmax(1)] if is_classifier(saved) else shares.argmax(1)
        model.confidence_ = shares.max(1)
    seconds = time.perf_counter() - began

    if is_classifier(saved):
        names = (read_json(folder / CLASSES) or {}).get("names")
        labels = np.array(names, object)[model.labels_] if names else model.labels_
        table = pd.DataFrame({"node": graph.ids, "label": labels, "confidence": model.confidence_})
        return Outcome(model, _accuracy_on_new_nodes(labels, dataset, saved.ids_), seconds, {"predictions": table})
    return scored_clusters(model, dataset, seconds)


def identify(model: Any) -> dict[str, str]:
    """The `method` and `task` that stand for a saved model in `result.json`."""
    target = f"{type(model).__module__}.{type(model).__name__}"
    paths = sorted((CONF / "method").glob("*.yaml"))
    method = next(path.stem for path in paths if OmegaConf.select(OmegaConf.load(path), "_target_") == target)
    return {"method": method, "task": "classify" if is_classifier(model) else "cluster"}


def _accuracy_on_new_nodes(predicted: np.ndarray, dataset: Dataset, seen: np.ndarray) -> dict[str, float]:
    """Nodes of the fitted graph are left out: the model may have been shown their labels."""
    if dataset.labels is None:
        return {}
    new = (dataset.labels >= 0) & (positions(seen, dataset.graph.ids) < 0)
    truth = np.array(dataset.class_names)[dataset.labels[new]] if dataset.class_names else dataset.labels[new]
    return {"accuracy": float((predicted[new].astype(str) == truth.astype(str)).mean())} if new.any() else {}
