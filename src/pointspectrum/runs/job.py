"""Hydra's task function: take a folder, run the job unless it is finished, and record how it ended."""

import platform
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from hydra.utils import instantiate
from omegaconf import DictConfig

from pointspectrum.errors import InputError
from pointspectrum.files import cache_folder
from pointspectrum.runs import console
from pointspectrum.runs.folder import CHECKPOINTS, TRACEBACK, claim, locked, remove
from pointspectrum.runs.loggers import Logger
from pointspectrum.runs.manifest import Job
from pointspectrum.runs.mistakes import FORESEEN, explain
from pointspectrum.runs.results import FORMAT, RESULT, write_json
from pointspectrum.runs.settings import Settings, read_settings

_UNSET = {"k": None, "encoder": None, "n_clusters": None}
LIBRARIES = ("pointspectrum", "torch", "pytorch-lightning", "numpy", "scipy", "scikit-learn")


def run_job(config: DictConfig) -> None:
    """Run the job that `config` describes. In a sweep, a failure is recorded and the next job goes ahead."""
    hydra: Any = HydraConfig.get()
    folder = Path(hydra.runtime.output_dir)
    try:
        result = _result(config, hydra, folder)
    except Exception as error:
        result = {"status": "left no result", "error": explain(error)}
    if hydra.mode == RunMode.MULTIRUN:
        detail = f" in {result['seconds']['total']:.1f} s" if result["status"] == "ok" else f": {result['error']}"
        console.say(f"Job {folder.name} {result['status']}{detail}")
    elif result["status"] == "ok":
        console.show_result(result, folder)
    else:
        # Hydra would add lines of its own to any other exception.
        raise SystemExit(result["error"])


def _result(config: DictConfig, hydra: Any, folder: Path) -> dict[str, Any]:
    parsed = OverridesParser.create().parse_overrides(list(hydra.overrides.task))
    overrides = {override.key_or_group: override.value() for override in parsed}
    try:
        settings = read_settings(config, hydra.runtime.choices, overrides)
    except InputError:
        if not any(override.startswith("hydra.run.dir=") for override in hydra.overrides.hydra):
            with suppress(OSError):
                folder.rmdir()
        raise

    with locked(folder):
        result = Job.read(folder, settings.key, overrides).result
        if result and result["status"] == "ok":
            console.say(f"{console.short(folder)} is already finished.")
        else:
            claim(folder, settings)
            result = _blank_result(settings, overrides)
            _attempt(config, hydra, settings, folder, result)
    return result


def _attempt(config: DictConfig, hydra: Any, settings: Settings, folder: Path, result: dict[str, Any]) -> None:
    """Do the work, filling in `result` on the way, and write it."""
    # These import torch, which takes seconds: by now, everything that can be refused without it has been.
    from pointspectrum.runs.outputs import write_outputs
    from pointspectrum.runs.saved import identify
    from pointspectrum.runs.work import describe_choices, load_data, perform
    from pointspectrum.training.runtime import Runtime

    started, alone = time.perf_counter(), hydra.mode == RunMode.RUN
    logger: Logger = instantiate(config.logger)
    try:
        dataset = load_data(settings, announce=console.say)
        graph = dataset.graph
        result["dataset"].update(nodes=graph.n_nodes, edges=graph.n_edges, features=graph.n_features)
        result["dataset"].update(sha256=graph.sha256())
        logger.start(folder, result, sweep=None if alone else Path(hydra.sweep.dir))
        with _progress(hydra, folder) as progress:
            runtime = Runtime(
                progress=progress,
                log=logger.log,
                cache=cache_folder(),
                checkpoints=folder / CHECKPOINTS,
                checkpoint_seconds=config.trainer.checkpoint_seconds,
            )
            outcome = perform(settings, dataset, runtime)
        if alone and not settings.model and (choices := describe_choices(outcome.model)):
            console.say(choices)
        write_outputs(folder, dataset, outcome, settings)
        if settings.model:
            result.update(identify(outcome.model), params=dict(_UNSET))
        result["params"].update(outcome.model.settings_)
        result.update(status="ok", metrics=outcome.metrics, validation=outcome.validation)
        result["seconds"].update(fit=outcome.fit_seconds)
    except Exception as error:
        result.update(error=explain(error))
        if not isinstance(error, FORESEEN):
            (folder / TRACEBACK).write_text(traceback.format_exc(), "utf-8")
            result["error"] += f" (traceback in {console.short(folder / TRACEBACK)})"
    finally:
        logger.finish(result)

    result["seconds"].update(total=time.perf_counter() - started)
    write_json(folder / RESULT, result)
    with suppress(OSError):
        (remove if result["status"] == "ok" else Path.rmdir)(folder / CHECKPOINTS)


def _progress(hydra: Any, folder: Path) -> AbstractContextManager[Callable[[str, int, int], None]]:
    if hydra.mode == RunMode.RUN:
        return console.progress_bar(keep=True)
    if hydra.runtime.choices["hydra/launcher"] == "basic":
        return console.progress_bar(f"Job {folder.name}", keep=False)
    return nullcontext(lambda *_: None)  # Parallel jobs would draw over each other.


def _blank_result(settings: Settings, overrides: dict[str, Any]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "status": "failed",
        "error": None,
        "method": settings.method.name,
        "task": settings.task.name,
        "seed": settings.seed,
        "dataset": {"name": settings.dataset.name, "nodes": None, "edges": None, "features": None, "sha256": None},
        "params": {**_UNSET, **settings.method.arguments},
        "metrics": {},
        "validation": {},
        "seconds": {"fit": None, "total": None},
        "versions": _versions(),
        "model": settings.model is not None,
        "overrides": overrides,
        "key": settings.key,
    }


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
