import numpy as np
import pytest
import pytorch_lightning as pl
import torch

import pointspectrum as ps


class Crash(pl.Callback):
    def __init__(self, epoch):
        self.epoch = epoch

    def on_train_batch_start(self, trainer, learner, *_):
        if learner.epoch == self.epoch:
            raise ConnectionAbortedError


@pytest.mark.parametrize(
    "model",
    [
        ps.PointSpectrum(epochs=30, warmup=5, update_interval=4, beta_schedule="exp", snapshots=3, random_state=0),
        ps.PointSpectrum(4, epochs=30, warmup=5, encoder="cnn", clusternet="wilder", random_state=0),
        ps.AutoPointSpectrum(random_state=0),
    ],
)
def test_a_resumed_fit_equals_an_unbroken_one(demo, tmp_path, model):
    model.fit(demo.graph)
    embedding, history, logged = model.embedding_, model.history_, []
    with pytest.raises(ConnectionAbortedError):
        model.fit(demo.graph, runtime=ps.Runtime(callbacks=[Crash(11)], checkpoints=tmp_path, checkpoint_seconds=0))
    model.fit(demo.graph, runtime=ps.Runtime(checkpoints=tmp_path, log=logged.extend))
    assert logged[0]["epoch"] == 12
    assert model.history_ == history
    np.testing.assert_array_equal(model.embedding_, embedding)


def test_a_loss_that_is_not_finite_is_one_clear_error(demo):
    with pytest.raises(ps.TrainingError, match=r"The loss turned (NaN|infinite) at epoch \d+\. Lower the learning"):
        ps.PointSpectrum(4, lr=1e30, epochs=30).fit(demo.graph)


def test_slurm_tasks_do_not_make_a_fit_distributed(demo, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert ps.PointSpectrum(4, epochs=2).fit(demo.graph).history_["epoch"] == [1, 2]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu(demo):
    with pytest.raises(ps.InputError, match="no CUDA device"):
        ps.PointSpectrum(4, device="cuda").fit(demo.graph)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("method", [ps.PointSpectrum, ps.AutoPointSpectrum])
def test_a_gpu_finds_the_planted_clusters_and_its_model_runs_on_the_cpu(demo, method):
    from pointspectrum.metrics import agreement

    model = method(4, device="cuda", random_state=0).fit(demo.graph)
    assert agreement(demo.labels, model.labels_)["acc"] > 0.9
    np.testing.assert_allclose(model.transform(demo.graph), model.embedding_, atol=1e-3)
