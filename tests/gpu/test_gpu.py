"""Every method and task in `conf/` on a pretend GPU, and on a real one where there is one (`make test-gpu`)."""

import inspect
import socket
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import torch
import torch.distributed as dist
from hydra.utils import get_object
from omegaconf import OmegaConf
from sklearn.base import is_classifier

import pointspectrum as ps
from pointspectrum.files import CONF
from pointspectrum.results.manifest import read_sweep
from pointspectrum.results.record import read_result
from pointspectrum.runs.cli import main

METHODS = {path.stem: OmegaConf.load(path) for path in sorted((CONF / "method").glob("*.yaml"))}
TASKS = sorted(path.stem for path in (CONF / "task").glob("*.yaml"))
CLASSES = {name: get_object(keys["_target_"]) for name, keys in METHODS.items()}
JOBS = [(name, task) for name in METHODS for task in TASKS if task == "classify" or not is_classifier(CLASSES[name]())]
JOBS = [(name, task) for name, task in JOBS if name != "leiden" or task == "cluster"]  # It has no embedding.
SMALL_GRAPH = ["dataset=large", "dataset.nodes=150", "dataset.groups=3", "dataset.features=12", "dataset.degree=8"]
# Few epochs, but enough for each stage of a training to begin.
BRIEF = {"epochs": 4, "warmup": 2, "update_interval": 1, "walks": 1}


def run(folder, method, *arguments):
    brief = [f"method.{key}={value}" for key, value in BRIEF.items() if key in METHODS[method]]
    code = main(["logger=none", f"hydra.run.dir={folder}", f"method={method}", *brief, *arguments])
    result = read_result(folder)
    assert code == 0, [result["error"], *(path.read_text() for path in folder.glob("error.log"))][-1]
    return result


def embedding(folder):
    return np.stack(pd.read_parquet(folder / "embeddings.parquet")["embedding"])


@pytest.mark.parametrize(("method", "task"), JOBS)
def test_a_job_uses_the_device_that_it_records(gpu, tmp_path, method, task):
    if method == "deepwalk" and not find_spec("gensim"):
        pytest.skip("needs gensim")
    with gpu() as was_used:
        result = run(tmp_path, method, f"task={task}", *(["dataset=demo"] if task == "cluster" else SMALL_GRAPH))
    assert result["device"] == ("cuda" if was_used() else "cpu")
    assert was_used() == ("device" in inspect.signature(CLASSES[method]).parameters)
    assert result["metrics"] and all(value is not None for value in result["metrics"].values())


@pytest.mark.parametrize(
    ("method", "keys"),
    [
        ("pointspectrum", "encoder=mlp method.permute=rows"),
        ("pointspectrum", "encoder=cnn method.permute=graph method.snapshots=2"),
        ("pointspectrum", "method.clusternet=wilder"),
        ("pointspectrum", "method.batch_size=64 callbacks=early_stopping trainer.checkpoint_seconds=0"),
        ("pointspectrum", "large"),
        ("auto", "large"),
    ],
)
def test_a_model_from_the_gpu_gives_its_embedding_again_on_the_cpu(gpu, demo, enlarge, tmp_path, method, keys):
    if keys == "large":
        enlarge()
    with gpu() as was_used:
        run(tmp_path, method, "trainer=gpu", *keys.removesuffix("large").split())
    assert was_used()
    np.testing.assert_allclose(ps.load(tmp_path / "model").transform(demo.graph), embedding(tmp_path), atol=0.02)


@pytest.mark.parametrize("model", [ps.AutoPointSpectrum(4, epochs=4), ps.PointSpectrum(4, epochs=4, warmup=2, depth=2)])
def test_a_team_keeps_its_rows_on_the_host_and_trains_on_the_gpu(gpu, demo, enlarge, monkeypatch, model):
    enlarge()
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    try:
        with gpu() as was_used:
            model.set_params(device="cuda", random_state=0).fit(demo.graph, runtime=ps.Runtime(distributed=True))
    finally:
        dist.destroy_process_group()
    assert was_used()
    np.testing.assert_allclose(model.transform(demo.graph), model.embedding_, atol=0.02)


@pytest.mark.parametrize("gpu", ["pretend"], indirect=True)
def test_the_pretence_refuses_what_cuda_refuses(gpu):
    with gpu():
        there = torch.ones(3, device="cuda")
        with pytest.raises(RuntimeError, match="same device"):
            there + torch.ones(3)
        with pytest.raises(TypeError, match="numpy"):
            (2 * there).numpy()
        with pytest.raises(RuntimeError, match="generator"):
            there.normal_(generator=torch.Generator())
        assert (2 * there).cpu().numpy().tolist() == [2, 2, 2]


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two CUDA devices")
@pytest.mark.parametrize(
    "spread", [["trainer=ddp"], ["trainer=gpu", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]]
)
def test_two_real_gpus_find_the_planted_clusters(tmp_path, spread):
    assert main(["-m", "seed=0,1", "logger=none", *spread, f"hydra.sweep.dir={tmp_path}"]) == 0
    for job in read_sweep(tmp_path).jobs:
        assert job.result["device"] == "cuda" and job.result["metrics"]["acc"] > 0.9
