"""What is particular to each baseline. test_contract.py holds what every method must do."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from pytorch_lightning import Callback
from scipy.spatial.distance import cdist
from torch import nn
from torch.testing import assert_close

import pointspectrum as ps
from pointspectrum.data.splits import split_edges
from pointspectrum.filters import renormalised, smoothing_filter
from pointspectrum.filters.walks import transition_matrix
from pointspectrum.methods import agc, age, daegc, dgi, dngr, gae, gic, tadw, vgae
from pointspectrum.metrics import agreement, cohesion, ranking
from pointspectrum.nn.convolutions import RULES, NodeFeatures, Propagation

DEMO, CLUB = ps.load_dataset("demo"), ps.load_dataset("karate").graph
X = np.random.default_rng(0).standard_normal((34, 5), np.float32)
INPUTS = nn.ModuleList([NodeFeatures(X), Propagation(RULES["renormalised"](CLUB.adjacency))])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("model", "least_acc", "least_auc"),
    [
        (ps.KMeans(), 0.6, 0.52),
        (ps.DeepWalk(dim=16, walks=5, length=20), 0.5, 0.58),
        (ps.DNGR(hidden=32, dim=8), 0.5, 0.58),
        (ps.TADW(dim=8), 0.7, 0.62),
        (ps.GAE(epochs=50), 0.7, 0.62),
        (ps.VGAE(epochs=100), 0.7, 0.62),
        (ps.ARGA(epochs=30), 0.7, 0.62),
        (ps.ARVGA(epochs=30), 0.7, 0.62),
        (ps.DGI(dim=64, epochs=100), 0.7, 0.62),
        (ps.GIC(dim=64, epochs=100, summaries=16), 0.7, 0.62),
        (ps.DAEGC(hidden=32, lr=0.005, warmup=30, epochs=40), 0.7, 0.62),
        (ps.AGC(), 0.7, 0.62),
        (ps.AGE(dim=32, epochs=40), 0.7, 0.62),
        (ps.AGE(dim=32, epochs=40, encoder="pointnetst"), 0.7, 0.62),
        (ps.NS4GC(hidden=32, dim=16, lr=0.005, epochs=50), 0.7, 0.62),
        (ps.MAGI(dim=32, lr=0.005, epochs=50), 0.7, 0.62),
        (ps.DMoN(epochs=200), 0.7, 0.62),
        (ps.S2CAG(), 0.7, 0.62),
        (ps.S2CAG(variant="conductance"), 0.7, 0.62),
    ],
    ids=lambda value: type(value).__name__ if not isinstance(value, float) else "",
)
def test_finds_the_planted_topics_and_the_hidden_edges(model, least_acc, least_auc):
    if isinstance(model, ps.DeepWalk):
        pytest.importorskip("gensim")
    split = split_edges(DEMO.graph, 0, 0.1, seed=0)
    model.set_params(n_clusters=4, random_state=0).fit(split.train)
    assert agreement(DEMO.labels, model.labels_)["acc"] > least_acc
    assert ranking(*map(model.score_positions, split.test))["auc"] > least_auc


@pytest.mark.parametrize(
    "name",
    [
        "DeepWalk",
        "DNGR",
        "TADW",
        "GAE",
        "DGI",
        "GIC",
        "DAEGC",
        "AGC",
        "AGE",
        "Leiden",
        "NS4GC",
        "MAGI",
        "DMoN",
        "S2CAG",
    ],
)
def test_a_graph_that_cannot_fit_is_refused_with_the_memory_it_needs(name, monkeypatch):
    if name == "DeepWalk":
        pytest.importorskip("gensim")
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(ps.InputError, match=rf"{name} would need about [\d.]+ GB for these 600 nodes"):
        getattr(ps, name)().fit(DEMO.graph)


def test_daegc_refuses_a_hub_whose_two_hops_cover_all_pairs():
    star = sp.csr_matrix((np.ones(10**6), np.arange(10**6), np.r_[0, np.full(10**6, 10**6)]))
    with pytest.raises(ps.InputError, match=r"would need about 120,\d\d\d"):
        ps.DAEGC().fit(ps.Graph(star, np.arange(10**6)))


@pytest.mark.parametrize(("name", "library"), [("DeepWalk", "gensim")])
def test_a_missing_library_names_the_install_command(name, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ps.InputError, match=rf'{library}.*pip install "\.\[baselines\]"'):
        getattr(ps, name)().fit(CLUB)


def test_node2vecs_parameters_change_the_embedding():
    pytest.importorskip("gensim")
    plain, again, biased = (ps.DeepWalk(2, dim=8, q=q, random_state=0).fit(CLUB).embedding_ for q in (1, 1, 4))
    assert np.array_equal(plain, again)
    assert not np.allclose(plain, biased, atol=0.01)


def test_ppmi_in_blocks_matches_the_dense_definition(monkeypatch):
    monkeypatch.setattr(dngr, "BLOCK", 10)
    step, here, visits = transition_matrix(CLUB.adjacency).toarray(), np.eye(34), 0
    for _ in range(6):
        here = 0.9 * here @ step + 0.1 * np.eye(34)
        visits = visits + here
    wanted = np.log((visits * visits.sum() / np.outer(visits.sum(1), visits.sum(0))).clip(1)) * (1 - np.eye(34))
    np.testing.assert_allclose(dngr.ppmi(CLUB.adjacency, 6, 0.9).toarray(), wanted, atol=1e-5)
    monkeypatch.setattr(dngr, "CONTEXTS", 3)
    np.testing.assert_allclose(dngr.ppmi(CLUB.adjacency, 6, 0.9).sum(1).A1, np.sort(wanted)[:, -3:].sum(1), atol=1e-4)


def test_a_large_graphs_ppmi_from_walks_approaches_the_exact_one(monkeypatch, enlarge):
    exact = dngr.ppmi(CLUB.adjacency, 6, 0.8).toarray()
    enlarge(16)
    monkeypatch.setattr(dngr, "CONTEXTS", 60_000)
    torch.manual_seed(0)
    np.testing.assert_allclose(dngr.ppmi(CLUB.adjacency, 6, 0.8).toarray(), exact, atol=0.15)


def test_dngrs_loss_is_the_squared_error_over_all_pairs():
    layer = dngr.Denoiser(CLUB.adjacency, 4, 0.0, 0.1)
    rebuilt = layer.encode() @ layer.decoder[:, :4].T + layer.decoder[:, 4]
    assert_close(layer.losses(None)["loss"], (rebuilt - torch.tensor(CLUB.adjacency.toarray())).square().sum() / 34)


def test_tadws_closed_form_is_where_alternating_least_squares_ends():
    step = transition_matrix(CLUB.adjacency).toarray()
    m, text = (step + step @ step) / 2, np.linalg.qr(X).Q
    h, ridge = np.eye(5, 3) + 0.1, 0.1 * np.eye(3)
    for _ in range(1000):
        w = m @ text @ h @ np.linalg.inv(h.T @ h + ridge)
        h = text.T @ m.T @ w @ np.linalg.inv(w.T @ w + ridge)
    to_structure, to_content = tadw.factorise(m @ text, 3, regularisation=0.2)
    np.testing.assert_allclose(m @ text @ to_structure @ to_content.T, w @ h.T, atol=1e-4)


def test_vgae_samples_in_training_and_reports_the_gaussians_divergence():
    encoder = vgae.VariationalEncoder(5, 8, 2)
    mean, log_deviation = INPUTS[1](encoder.first(*INPUTS).relu() @ encoder.heads).chunk(2, 1)
    noise = (torch.stack([encoder(*INPUTS) for _ in range(50)]) - mean) / log_deviation.exp()
    assert noise.std().item() == pytest.approx(1, abs=0.05)
    normal = torch.distributions.Normal
    wanted = torch.distributions.kl_divergence(normal(mean, log_deviation.exp()), normal(0, 1))
    assert_close(encoder.divergence, wanted.sum(1).mean())
    assert_close(encoder.eval()(*INPUTS), mean)


def test_the_adversary_moves_the_embedding_towards_the_prior():
    weak, strong = (
        ps.ARGA(2, dim=4, steps=1, lr=1e-6, epochs=60, adversary_lr=rate, random_state=0).fit(DEMO.graph).embedding_
        for rate in (1e-6, 0.003)
    )
    assert abs(np.log(strong.std())) < abs(np.log(weak.std())) / 2


@pytest.mark.parametrize("dim", [4, 6])
def test_dgis_loss_and_gradients_match_pygs(dim):
    pyg = pytest.importorskip("torch_geometric")
    encoder, order = dgi.InfomaxEncoder(5, dim), torch.randperm(34)
    encoder.bias.data.normal_()
    learner = dgi.Infomax(encoder, INPUTS, CLUB, 0.1, 1)
    ours = learner.objective(*encoder.real_and_fake(*INPUTS, order))["loss"]

    peer = pyg.nn.DeepGraphInfomax(dim, nn.Identity(), None, None)
    peer.weight.data = learner.bilinear.weight.data[0]
    operator, x = torch.tensor(renormalised(CLUB.adjacency).toarray()), torch.tensor(X)
    real, fake = (F.prelu(operator @ rows @ encoder.weight + encoder.bias, encoder.slope) for rows in (x, x[order]))
    theirs = peer.loss(real, fake, real.mean(0).sigmoid()) / 2
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(loss, encoder.parameters()) for loss in (ours, theirs)))


def test_gics_summary_of_a_node_is_the_mean_of_its_cluster():
    learner = gic.ClusterInfomax(dgi.InfomaxEncoder(5, 2), INPUTS, CLUB, 0.1, 1, alpha=0.5, beta=100, summaries=2)
    learner.centres = torch.eye(2)
    summaries = learner.summarise(torch.tensor([[1, 0], [0.8, 0.6], [0, 1]]))
    assert_close(summaries, torch.tensor([[0.9, 0.3], [0.9, 0.3], [0, 1]]))


def test_daegcs_proximity_by_hand():
    path = ps.Graph(np.eye(3, k=1)).adjacency
    assert daegc.proximity(path, 2).toarray()[0] == pytest.approx([(1 / 2 + 5 / 12) / 2, (1 / 2 + 5 / 12) / 2, 1 / 12])


def test_daegcs_self_training_starts_after_the_warm_up():
    history = ps.DAEGC(2, hidden=8, warmup=3, epochs=5, random_state=0).fit(CLUB).history_
    assert [loss > 0 for loss in history["clustering"]] == [False, False, False, True, True]


def test_daegc_starts_from_plain_k_means_even_where_a_centre_goes_to_one_far_node():
    settings = {"gamma": 1, "lr": 0.1, "weight_decay": 0, "warmup": 1, "update_interval": 1}
    learner = daegc.SelfTraining(nn.Identity(), INPUTS, CLUB, n_clusters=2, dim=1, **settings)
    learner.place_centres(torch.cat([torch.linspace(-1, 1, 400), torch.tensor([100.0])])[:, None])
    assert sorted(learner.head.centres.flatten().tolist()) == pytest.approx([0, 100], abs=1e-3)


def test_daegc_slows_down_after_the_warm_up():
    class Rates(Callback, list):
        def on_train_batch_start(self, trainer, *_):
            self.append(trainer.optimizers[0].param_groups[0]["lr"])

    ps.DAEGC(2, hidden=8, lr=0.5, warmup=2, epochs=4).fit(CLUB, runtime=ps.Runtime(callbacks=[rates := Rates()]))
    assert list(rates) == pytest.approx([0.5, 0.5, 0.01, 0.01])


def test_dgi_ends_on_the_weights_of_its_lowest_loss_and_stops_after_its_patience():
    model = ps.DGI(2, dim=8, lr=0.3, patience=3, random_state=0).fit(CLUB)
    losses, stopped = model.history_["loss"], model.embedding_
    assert len(losses) == np.argmin(losses) + 4
    np.testing.assert_array_equal(model.set_params(epochs=int(np.argmin(losses)) + 1).fit(CLUB).embedding_, stopped)


def test_dgi_shuffles_features_within_each_type(monkeypatch):
    types, orders = np.arange(34) % 3, []
    encoder = dgi.InfomaxEncoder(5, 2)
    monkeypatch.setattr(encoder, "real_and_fake", lambda x, _, order: orders.append(order) or torch.ones(2, 34, 2))
    learner = dgi.Infomax(encoder, INPUTS, ps.Graph(CLUB.adjacency, types=types), 0.1, 1)
    learner.trainer = SimpleNamespace(should_stop=False)
    learner.losses(None)
    assert orders[0].tolist() != sorted(orders[0].tolist()) == list(range(34))
    np.testing.assert_array_equal(types[orders[0]], types)


def test_gaes_loss_has_self_loops_and_vgaes_its_divergence():
    learner = gae.Autoencoder(nn.Identity(), INPUTS, CLUB, 0.1)
    plain = (2 * np.log(2) + 34 * np.log(2) / 156) / 2  # at Z = 0 every pair costs log 2; the club has 78 edges
    assert learner.reconstruction(torch.zeros(34, 2))["loss"].item() == pytest.approx(plain)
    learner.encoder.divergence = torch.tensor(68.0)
    assert learner.reconstruction(torch.zeros(34, 2))["loss"].item() == pytest.approx(plain + 2)


def test_gics_loss_mixes_its_two_contrasts():
    history = ps.GIC(2, dim=8, summaries=3, alpha=0.2, epochs=1, random_state=0).fit(CLUB).history_
    assert history["loss"][0] == pytest.approx(0.2 * history["graph"][0] + 0.8 * history["clusters"][0])


def test_age_keeps_the_encoder_with_the_lowest_davies_bouldin_index(monkeypatch):
    def embedding(epochs, indices):
        monkeypatch.setattr(age, "davies_bouldin_score", lambda *_: indices.pop(0))
        shares = {"similar_start": 0.1, "similar_end": 0.1, "dissimilar_start": 0.5, "dissimilar_end": 0.5}
        return ps.AGE(2, dim=8, epochs=epochs, update_interval=2, random_state=0, **shares).fit(CLUB).embedding_

    np.testing.assert_array_equal(embedding(6, [2.0, 1.0, 3.0]), embedding(4, [2.0, 1.0]))


def test_agc_also_stops_when_modularity_falls_by_a_twentieth(monkeypatch):
    distances, modularities = iter(range(60, 0, -1)), iter([0.3, 0.4, 0.39, 0.37])
    monkeypatch.setattr(agc, "distance_within", lambda *_: next(distances))
    monkeypatch.setattr(agc, "cohesion", lambda *_: {"modularity": next(modularities)})
    assert ps.AGC(2, random_state=0).fit(CLUB.with_features(np.eye(34))).settings_["k"] == 3


@pytest.mark.parametrize("n_features", [20, 80], ids=["multiplied out", "from its factors"])
def test_agcs_embedding_is_the_leading_singular_vectors_of_the_smoothed_features(n_features):
    x = np.random.default_rng(0).binomial(1, 0.2, (34, n_features))
    embedding = ps.AGC(2, k=3, random_state=0).fit(CLUB.with_features(x)).embedding_
    smoother = smoothing_filter(CLUB.adjacency, 2.0).toarray()
    wanted = np.linalg.svd(np.linalg.matrix_power(smoother, 3) @ x)[0][:, :2]
    np.testing.assert_allclose(abs(embedding), abs(wanted), atol=1e-3)


def test_agcs_distance_within_clusters_matches_all_pairs():
    labels = np.arange(34) % 3 * 2
    wanted = np.mean([cdist(X[labels == c], X[labels == c], "sqeuclidean").mean() for c in (0, 2, 4)])
    assert agc.distance_within(torch.tensor(X), torch.tensor(labels)) == pytest.approx(wanted, 1e-5)


def test_agc_stops_at_the_order_before_the_first_rise(monkeypatch):
    distances = iter([5, 4, 3, 3.5, 1])
    monkeypatch.setattr(agc, "distance_within", lambda *_: next(distances))
    model = ps.AGC(2, random_state=0).fit(CLUB.with_features(np.eye(34)))
    assert model.settings_["k"] == 3
    smooth = np.linalg.matrix_power((np.eye(34) + renormalised(CLUB.adjacency).toarray()) / 2, 3)
    np.testing.assert_allclose(abs(model.embedding_), abs(np.linalg.svd(smooth).U[:, :2]), atol=1e-3)


def test_ages_rows_are_min_max_scaled_and_then_of_unit_length():
    scaled = age.MinMax()(torch.tensor([[-1.0, 2, 3], [5, 5, 5]]))
    assert_close(scaled, torch.tensor([[0, 0.6, 0.8], [0, 0, 0]]))


def test_leiden_finds_the_clubs_best_known_modularity():
    model = ps.Leiden(random_state=0).fit(CLUB)
    assert cohesion(CLUB.adjacency, model.labels_)["modularity"] == pytest.approx(0.4198, abs=1e-4)
    assert np.bincount(model.labels_).tolist() == [12, 11, 6, 5]
    assert ps.Leiden(resolution=3, random_state=0).fit(CLUB).n_clusters_ > 4


def test_leiden_follows_the_weights():
    ring = ps.Graph(np.diag([9, 1, 9], 1) + np.diag([1], 3))
    model = ps.Leiden(random_state=0).fit(ring)
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.confidence_ == pytest.approx(0.9)


@pytest.mark.parametrize(
    "model",
    [
        ps.ARVGA(2, steps=1),
        ps.DGI(2, dim=8),
        ps.GIC(2, dim=8, summaries=3),
        ps.DAEGC(2, hidden=8, warmup=2),
        ps.AGE(2, dim=8, update_interval=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_interrupted_fit_resumes_to_the_same_result(model, tmp_path):
    class Interrupt(Callback):
        def on_train_batch_start(self, trainer, learner, *_):
            if trainer.current_epoch == 4:
                raise ConnectionError

    class Count(Callback):
        epochs = 0

        def on_train_batch_start(self, *_):
            self.epochs += 1

    unbroken, count = model.set_params(epochs=8, random_state=0).fit(CLUB).embedding_, Count()
    with pytest.raises(ConnectionError):
        model.fit(CLUB, runtime=ps.Runtime(callbacks=[Interrupt()], checkpoints=tmp_path, checkpoint_seconds=0))
    model.fit(CLUB, runtime=ps.Runtime(callbacks=[count], checkpoints=tmp_path))
    assert count.epochs == 4
    np.testing.assert_array_equal(model.embedding_, unbroken)
