"""GCN, ChebNet, the Laplacian-regularised perceptron and label propagation."""

import numpy as np
import pytest
import torch

import pointspectrum as ps
from pointspectrum.methods.laplacian_mlp import DirichletPenalty
from pointspectrum.nn.convolutions import RULES
from pointspectrum.tasks.classify import classify

DEMO = ps.load_dataset("demo")


def first_labels(count):
    return np.where(np.arange(len(DEMO.labels)) < count, DEMO.labels, -1)


def accuracy(model, y):
    return (model.fit(DEMO.graph, y).labels_ == DEMO.labels)[y < 0].mean()


@pytest.fixture(scope="module")
def perceptron():
    return accuracy(ps.GCN(propagation="mlp", random_state=0), first_labels(40))


@pytest.mark.parametrize(
    "model", [*(ps.GCN(propagation=rule) for rule in RULES if rule != "mlp"), ps.ChebNet(), ps.LaplacianMLP()], ids=repr
)
def test_using_the_edges_beats_the_perceptron(model, perceptron):
    assert accuracy(model.set_params(random_state=0), first_labels(40)) > perceptron + 0.1


@pytest.mark.parametrize("seed", range(3))
def test_one_label_a_class_is_enough_without_validation(seed):
    club, y = ps.load_dataset("karate"), np.full(34, -1)
    y[[0, 33]] = club.labels[[0, 33]]
    model = ps.GCN(random_state=seed).fit(club.graph, y)
    assert len(model.history_["loss"]) == 200
    assert (model.labels_ == club.labels).mean() > 0.85


def test_early_stopping_ends_on_the_lowest_validation_loss():
    held = np.arange(40, 140)
    y = first_labels(140)
    y[held[::2]] = (y[held[::2]] + 1) % 4  # wrong labels make the loss turn up soon
    model = ps.GCN(patience=5, random_state=0).fit(DEMO.graph, y, validation=held)
    losses = model.history_["validation"]
    assert len(losses) == np.argmin(losses) + 6 < 200
    assert -np.log(model.predict_proba(DEMO.graph)[held, y[held]]).mean() == pytest.approx(min(losses), abs=1e-5)


def test_columns_on_wild_scales_do_no_harm():
    rng = np.random.default_rng(0)
    table = np.eye(4)[DEMO.labels] + rng.standard_normal((600, 4))
    plain, wild = (
        ps.GCN(epochs=50, random_state=0).fit(DEMO.graph.with_features(columns), first_labels(40)).labels_
        for columns in (table, table * [1e6, 1, 1e-3, 10] + [0, 0, 0, 2000])
    )
    assert (plain == wild).mean() > 0.99


def test_the_penalty_is_the_mean_squared_difference_across_edges():
    graph = ps.Graph([[0, 1, 0], [0, 0, 3], [0, 0, 0]])
    logits = torch.tensor([[0.9, 0.1], [0.5, 0.5], [0.4, 0.6]])
    energy, offset = (1 * 0.32 + 3 * 0.02) / 4, 0.6**2 + 0.4**2
    assert DirichletPenalty(graph, 2.0)(logits).item() == pytest.approx(2 * energy + offset)


def test_label_propagation_by_hand():
    # A path 0-1-2-3 with weights 2, 1, 1, an edge 4-5 that no label reaches, and an isolated node.
    graph = ps.Graph(np.diag([2, 1, 1, 0, 1, 0], 1))
    shares = ps.LabelPropagation().fit(graph, [7, -1, -1, 9, -1, -1, -1]).predict_proba(graph)
    balanced = np.array([[0.8, 0.2], [0.4, 0.6]]) / [1.2, 0.8]  # the harmonic solution over each class's mass
    np.testing.assert_allclose(shares[1:3], balanced / balanced.sum(1, keepdims=True), atol=1e-6)
    assert shares[[0, 3, 4, 5, 6], 0].tolist() == [1, 0, 0.5, 0.5, 0.5]


@pytest.mark.parametrize(("name", "published"), [("cora", 0.815), ("citeseer", 0.703), ("pubmed", 0.79)])
def test_gcn_reaches_its_published_accuracy(shared, name, published):
    dataset = ps.load_dataset(name)
    scores = [classify(ps.GCN(random_state=seed), dataset, ps.Runtime()).metrics["accuracy"] for seed in range(2)]
    assert np.mean(scores) == pytest.approx(published, abs=0.015)
