"""Hydra's task function: take a folder, run the job unless it is finished, and record how it ended."""

import os
import platform
import time
import traceback
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig

from pointspectrum.errors import InputError
from pointspectrum.files import cache_folder
from pointspectrum.results.manifest import Job
from pointspectrum.results.record import FORMAT, RESULT, missing_outputs, output_names, write_json
from pointspectrum.runs import console
from pointspectrum.runs.folder import CHECKPOINTS, CURVES, claim, remove, set_aside, write_traceback
from pointspectrum.runs.locks import locked
from pointspectrum.runs.loggers.local import GuardedLogger, Logger
from pointspectrum.runs.mistakes import explain, is_foreseen
from pointspectrum.runs.processes.launched import Peers, started_peers
from pointspectrum.runs.processes.memory import free_finished_job, load_libraries, reuse_freed_arrays
from pointspectrum.runs.processes.signals import end_with_sweep
from pointspectrum.runs.scoreboard import show_job, show_result
from pointspectrum.runs.settings import Settings, read_settings
from pointspectrum.training.runtime import Runtime

LIBRARIES = ("pointspectrum", "torch", "pytorch-lightning", "numpy", "scipy", "scikit-learn")
_UNSET = {"k": None, "encoder": None, "n_clusters": None}


def run_job(config: DictConfig) -> bool:
    """Run the job that `config` describes, and return whether it succeeded.

    A single run that fails ends the command. In a sweep, the failure is recorded and the next job goes ahead.
    """
    end_with_sweep()
    job = _Runner(config, HydraConfig.get())
    if job.ddp and (peers := started_peers()) and peers.rank:
        job.follow(peers)
        return True
    try:
        result = job.run()
    except Exception as error:
        result = {"status": "left no result", "error": explain(error)}
    job.dismiss_peers()
    if not job.alone:
        show_job(result, job.folder, job.overrides)
        free_finished_job()
    elif result["status"] == "ok":
        show_result(result, job.folder)
    else:
        # Hydra would add lines of its own to any other exception.
        raise SystemExit(result["error"])
    return result["status"] == "ok"


class _Runner:
    def __init__(self, config: DictConfig, hydra: Any) -> None:
        self.config, self.hydra = config, hydra
        self.folder = Path(hydra.runtime.output_dir)
        self.alone = hydra.mode == RunMode.RUN
        self.ddp = hydra.runtime.choices["trainer"] == "ddp"
        self.gathered = False
        if self.ddp:
            # Every rank would print torch's advice on DDP's options, and a C++ stack trace if another is lost.
            os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
        parsed = OverridesParser.create().parse_overrides(list(hydra.overrides.task))
        self.overrides = {override.key_or_group: override.value() for override in parsed}

    def run(self) -> dict[str, Any]:
        """The content of `result.json`, found or made."""
        settings = self._settings()
        with locked(self.folder):
            found = Job.read(self.folder, settings.key, self.overrides).result
            if found and found["status"] == "ok":
                if not (missing := missing_outputs(self.folder, found)):
                    console.say(f"{console.short(self.folder)} is already finished.")
                    return found
                earlier = console.short(set_aside(self.folder, [*output_names(found), CURVES, RESULT]))
                console.say(f"{', '.join(missing)} went missing, so the job runs again. The rest is now in {earlier}")
            claim(self.folder, settings)
            if self.alone:
                console.say(f"Running in {console.short(self.folder)}")
            result = _blank_result(settings, self.overrides)
            logger = GuardedLogger(self.config.logger)
            try:
                self._attempt(settings, result, logger)
                write_json(self.folder / RESULT, result)
            finally:
                logger.finish(result)
            # A failed job keeps its checkpoints: a full disk need not cost it its training.
            if result["status"] == "ok" or not any((self.folder / CHECKPOINTS).rglob("*.ckpt")):
                with suppress(OSError):
                    remove(self.folder / CHECKPOINTS)
            return result

    def _settings(self) -> Settings:
        try:
            return read_settings(self.config, self.hydra.runtime.choices, self.overrides)
        except InputError:
            self._leave_no_folder()
            raise

    def follow(self, peers: Peers) -> None:
        """Help rank zero to fit, as one of the other processes that srun or torchrun started."""
        if self.alone:
            self._leave_no_folder()
        from pointspectrum.runs.processes import ddp

        try:
            ddp.follow(peers)
        except ddp.RankLost as error:
            raise SystemExit(str(error)) from None

    def dismiss_peers(self) -> None:
        """Under srun or torchrun, tell the other ranks to exit if the job ended before they were given any work."""
        if self.ddp and not self.gathered and started_peers():
            from pointspectrum.runs.processes import ddp

            ddp.dismiss()

    def _leave_no_folder(self) -> None:
        """Remove the empty folder that Hydra makes in logs/ before the job starts, unless the user named it."""
        if not any(override.startswith("hydra.run.dir=") for override in self.hydra.overrides.hydra):
            with suppress(OSError):
                self.folder.rmdir()

    def _attempt(self, settings: Settings, result: dict[str, Any], logger: Logger) -> None:
        began = time.perf_counter()
        try:
            self._work(settings, result, logger)
        except Exception as error:
            result["error"] = explain(error)
            if not is_foreseen(error):
                path = write_traceback(self.folder, traceback.format_exc())
                result["error"] += f" (traceback in {console.short(path)})"
        result["seconds"]["total"] = time.perf_counter() - began

    def _work(self, settings: Settings, result: dict[str, Any], logger: Logger) -> None:
        """Load, fit and write the files, filling in `result` on the way."""
        # This imports torch, which takes seconds: by now, everything that can be refused without it has been.
        load_libraries(settings.method.target)
        from pointspectrum.runs.execution import describe_choices, load_data, perform
        from pointspectrum.runs.outputs import write_outputs
        from pointspectrum.runs.saved import identify
        from pointspectrum.runs.training_setup import build_callbacks, take_device

        reuse_freed_arrays()
        result["device"], result["cautions"] = take_device(settings)
        if self.alone:
            console.say(f"Device: {result['device']}")
        callbacks = build_callbacks(settings, self.folder)
        with self._progress() as progress, self._processes(settings) as shared:
            progress("reading the graph", 0, 1)
            dataset = load_data(settings, announce=console.say, distributed=self.ddp)
            graph = dataset.graph
            result["dataset"].update(nodes=graph.n_nodes, edges=graph.n_edges, features=graph.n_features)
            result["dataset"].update(sha256=graph.sha256())
            logger.start(self.folder, result, sweep=None if self.alone else Path(self.hydra.sweep.dir))
            runtime = Runtime(
                progress=progress,
                log=logger.log,
                cache=cache_folder(),
                checkpoints=self.folder / CHECKPOINTS,
                checkpoint_seconds=self.config.trainer.checkpoint_seconds,
                callbacks=callbacks,
                loggers=logger.lightning,
                **shared,
            )
            outcome = perform(settings, dataset, runtime)
            result["files"] = write_outputs(self.folder, dataset, outcome, settings, progress)
        if settings.model:
            result.update(identify(outcome.model), params=dict(_UNSET))
        elif self.alone and (choices := describe_choices(outcome.model)):
            console.say(choices)
        result["params"].update(outcome.model.settings_)
        result["seconds"]["fit"] = outcome.fit_seconds
        result.update(status="ok", metrics=outcome.metrics, validation=outcome.validation)
        result.update(baselines=outcome.baselines, findings=outcome.findings)
        result["cautions"] += outcome.cautions
        for remark in outcome.remarks if self.alone else ():
            console.say(remark)

    def _processes(self, settings: Settings) -> AbstractContextManager[dict[str, Any]]:
        if not self.ddp:
            return nullcontext({})
        from pointspectrum.runs.processes import ddp

        self.gathered = True
        return ddp.leading(settings, self.config.trainer.devices, self.folder / CHECKPOINTS)

    def _progress(self) -> AbstractContextManager[console.Report]:
        if self.alone:
            return console.progress_bar()
        # The bars of parallel jobs would draw over each other.
        serial = self.hydra.runtime.choices["hydra/launcher"] == "basic"
        return console.progress_bar(f"Job {self.folder.name}", drawn=serial)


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
        "baselines": {},
        "cautions": [],
        "findings": {},
        "device": None,
        "files": [],
        "seconds": {"fit": None, "total": None},
        "versions": _versions(),
        "model": settings.model is not None,
        "overrides": overrides,
        "key": settings.key,
    }


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
