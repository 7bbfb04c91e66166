"""Two real processes on the CPU, against one."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from pointspectrum.results.manifest import read_sweep
from pointspectrum.results.record import read_result
from pointspectrum.runs.processes.launched import Peers, started_peers

RUN = Path(__file__).resolve().parents[3] / "run.py"
DDP = ["trainer=ddp", "trainer.device=cpu"]
PAPER = ["epochs=12", "method.warmup=4", "method.update_interval=3"]


def assert_close(one, other):
    assert {path.name for path in one.iterdir()} == {path.name for path in other.iterdir()}
    pd.testing.assert_frame_equal(*(pd.read_csv(folder / "history.csv") for folder in (one, other)), atol=1e-4)
    embeddings = (np.stack(pd.read_parquet(folder / "embeddings.parquet").embedding) for folder in (one, other))
    np.testing.assert_allclose(*embeddings, atol=2e-3)


def followers():
    return [child for child in psutil.Process().children() if "pointspectrum.runs.processes.ddp" in child.cmdline()]


def test_a_sweep_gives_the_results_of_one_process_and_outlives_a_failed_job(command):
    sweep = ["-m", *PAPER, "method.batch_size=full,65", "n_clusters=4"]
    alone = command(*sweep, "trainer=cpu", folder="alone").folder
    assert command(*sweep[:-2], "n_clusters=999", *DDP).code == 1
    ended = command(*sweep, *DDP)
    assert ended.code == 0
    failed, *jobs = read_sweep(ended.folder).jobs
    assert "only 600 nodes" in failed.result["error"]
    for job, single in zip(jobs, read_sweep(alone).jobs, strict=True):
        assert_close(job.folder, single.folder)
    assert not followers()


def test_auto_under_torchrun_stops_at_the_same_epoch_and_only_rank_zero_writes(command, tmp_path):
    alone = command("method=auto", "trainer=cpu").folder
    starter = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    words = [*starter, "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", RUN, "method=auto", "logger=none", *DDP]
    ended = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("Results are in") == 1
    [folder] = (tmp_path / "logs").iterdir()
    assert_close(folder, alone)


def test_sigterm_ends_every_process_and_the_run_resumes(command, tmp_path):
    arguments = ["dataset=karate", "epochs=150", "method.batch_size=33", "method.clusternet=wilder", "logger=csv", *DDP]
    words = [sys.executable, RUN, *arguments, "trainer.checkpoint_seconds=0", "hydra.run.dir=out"]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        while process.poll() is None and not any(tmp_path.glob("out/checkpoints/**/training.ckpt")):
            time.sleep(0.005)
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, len(children), psutil.wait_procs(children, 5)[1]) == (143, 1, [])
    resumed = command(*arguments)
    assert (resumed.folder / "metrics.csv").read_text().count("\n1,") == 1, "training started over"
    assert_close(resumed.folder, command(*arguments[:-2], folder="alone").folder)


def test_a_killed_rank_fails_the_job_with_a_short_message(tmp_path):
    words = [sys.executable, RUN, "dataset=karate", "epochs=100000", "logger=none", *DDP, "hydra.run.dir=out"]
    with psutil.Popen([*words, "trainer.checkpoint_seconds=0"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.glob("out/checkpoints/**/training.ckpt")):
            time.sleep(0.05)
        process.children()[0].kill()
        errors = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 1 and "Rank 1 was lost" in errors and len(errors.splitlines()) < 4, errors
    assert "Rank 1 was lost" in read_result(tmp_path / "out")["error"]


@pytest.mark.parametrize(
    ("variables", "peers"),
    [
        ({"SLURM_NTASKS": "4", "SLURM_PROCID": "0"}, None),
        ({"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0", "SLURM_LOCALID": "0"}, None),
        ({"SLURM_STEP_NUM_TASKS": "8", "SLURM_PROCID": "5", "SLURM_LOCALID": "1"}, Peers(5, 8, 1)),
    ],
)
def test_only_the_tasks_of_srun_count_as_started(monkeypatch, variables, peers):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert started_peers() == peers


def test_a_sweep_that_srun_started_twice_over_is_refused(command, monkeypatch):
    for name, value in {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "1", "SLURM_LOCALID": "1"}.items():
        monkeypatch.setenv(name, value)
    ended = command("-m", "k=1,2", *DDP)
    assert ended.code == 1 and "Start a sweep once" in ended.err
    assert not list(ended.folder.glob("*"))
