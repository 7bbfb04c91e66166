"""From a job's settings to its outcome: load the graph, build the estimator, hand both to the task."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from hydra.utils import get_object

from pointspectrum.arrays.rows import stacked_array
from pointspectrum.arrays.team import team, teamwork
from pointspectrum.data.dataset import Dataset
from pointspectrum.errors import InputError
from pointspectrum.graph import digest
from pointspectrum.runs.console import describe
from pointspectrum.runs.saved import apply_saved, saved_encoding
from pointspectrum.runs.settings import Settings
from pointspectrum.runs.tables import read_csv
from pointspectrum.tasks.outcome import Outcome
from pointspectrum.training.runtime import Runtime

_INTERNAL = ("label_free_dim", "hop_weights")  # settings that result.json records, but that mean little to a user
# The last data set read, since neighbouring jobs of a sweep mostly share it.
_loaded: dict[str, Dataset] = {}


def load_data(settings: Settings, announce: Callable[[str], None], distributed: bool = False) -> Dataset:
    """The job's data set. What was read is announced once, not for every job that shares it.

    Of `distributed` processes, one on each host reads it, and the others map its arrays.
    """
    arguments = settings.dataset.arguments
    under_model = settings.model is not None and settings.dataset.name == "files"
    key = settings.key if under_model else settings.data_key
    if fresh := key not in _loaded:
        _loaded.clear()
        if under_model:
            arguments = arguments | {"model_encoding": saved_encoding(Path(str(settings.model)))}
    with teamwork(distributed):
        read = get_object(settings.dataset.target)
        dataset = _loaded[key] = team().once_per_host(lambda: read(**arguments) if fresh else _loaded[key])
        graph = dataset.graph
        # Each host has read for itself. With a stale copy on one, the ranks would wait for each other in vain.
        if distributed and team().agreed(seen := (digest(graph.adjacency), graph.n_features)) != seen:
            raise InputError("Its host has read another graph than rank 0's. Give every host the same files.")
        if fresh:
            size = f"{dataset.name}: {graph.n_nodes:,} nodes, {graph.n_edges:,} edges, {graph.n_features:,} features"
            announce("\n".join(dataset.notes) or size)
        share = settings.feature_share
        return dataset if share is None else _fewer_features(dataset, share, settings.seed)


def perform(settings: Settings, dataset: Dataset, runtime: Runtime) -> Outcome:
    """Fit and score a new model, or apply a saved one."""
    if settings.model:
        return apply_saved(Path(settings.model), dataset, settings.task.name)
    task = get_object(settings.task.target)
    seed = {"seed": settings.seed} if "seed" in inspect.signature(task).parameters else {}
    arguments = dict(settings.task.arguments)
    if "previous" in arguments:
        arguments["previous"] = read_csv(Path(arguments["previous"]))
    return task(_estimator(settings, dataset), dataset, runtime, **arguments, **seed)


def describe_choices(model: Any) -> str:
    """The settings that the fit chose for itself, or nothing if it chose none."""
    given = model.get_params()
    settings = {name: value for name, value in model.settings_.items() if name not in _INTERNAL}
    chosen = {name: value for name, value in settings.items() if given.get(name, "auto") not in (value, None)}
    return f"Chosen from the graph: {describe(chosen, '; ')}" if chosen else ""


def _estimator(settings: Settings, dataset: Dataset) -> Any:
    classifies = (settings.method.name, settings.task.name) == ("auto", "classify")
    method = get_object(settings.method.target)
    accepted = inspect.signature(method).parameters
    if unknown := sorted(settings.method.arguments.keys() - accepted.keys()):
        task = " for task=classify" if classifies else ""
        raise InputError(f"method={settings.method.name} has no setting {', '.join(unknown)}{task}. Leave it out.")
    if settings.device == "cuda" and "device" not in accepted:
        raise InputError(f"method={settings.method.name} runs on the CPU, so it has no use for trainer=gpu.")
    usual = {"random_state": settings.seed, "device": settings.device, "n_clusters": dataset.n_classes or "auto"}
    return method(**{name: value for name, value in usual.items() if name in accepted} | settings.method.arguments)


def _fewer_features(dataset: Dataset, share: float, seed: int) -> Dataset:
    """Under one seed, a smaller share keeps a subset of what a larger one keeps."""
    graph = dataset.graph
    if (features := graph.features) is None:
        raise InputError("dataset.feature_share needs a graph with features.")
    count = max(1, round(share * graph.n_features))
    kept = np.sort(np.random.default_rng(seed).permutation(graph.n_features)[:count])
    dense = isinstance(features, np.ndarray)
    fewer = graph.with_features(
        stacked_array(lambda span: features[span][:, kept], graph.n_nodes) if dense else features[:, kept]
    )
    fewer.feature_names = graph.feature_names and [graph.feature_names[column] for column in kept]
    return replace(dataset, graph=fewer)
