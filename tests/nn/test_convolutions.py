import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.testing import assert_close

from pointspectrum import Graph
from pointspectrum.filters import normalised
from pointspectrum.nn.convolutions import (
    RULES,
    GraphConvolution,
    NodeFeatures,
    Propagation,
    chebyshev_support,
    glorot_weight,
    spectral_radius,
)

ADJACENCY = Graph(sp.random(20, 20, 0.08, random_state=0)).adjacency
X = torch.randn(20, 5, generator=torch.Generator().manual_seed(0))


@pytest.fixture
def pyg():
    return pytest.importorskip("torch_geometric")


def assert_same_layer(support, peer, peer_weights, **options):
    from torch_geometric.utils import from_scipy_sparse_matrix

    layer = GraphConvolution(5, 3, support.terms)
    layer.weight.data = torch.cat([weight.data.T for weight in peer_weights], 1)
    ours, theirs = layer(X, Propagation(support)), peer(X, *from_scipy_sparse_matrix(ADJACENCY), **options)
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    (ours.square().sum() + theirs.square().sum()).backward()
    assert_close(layer.weight.grad, torch.cat([weight.grad.T for weight in peer_weights], 1), atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize(("rule", "loops"), [("renormalised", True), ("first_order_only", False)])
def test_matches_pygs_gcnconv(pyg, rule, loops):
    peer = pyg.nn.GCNConv(5, 3, add_self_loops=loops, bias=False)
    assert_same_layer(RULES[rule](ADJACENCY), peer, [peer.lin.weight])


@pytest.mark.parametrize("order", range(5))
def test_matches_pygs_chebconv(pyg, order):
    peer = pyg.nn.ChebConv(5, 3, order + 1, bias=False)
    weights = [linear.weight for linear in peer.lins]
    assert_same_layer(chebyshev_support(ADJACENCY, order, 1.9), peer, weights, lambda_max=1.9)


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("first_order", lambda n, w: X @ w[:, :3] + n @ X @ w[:, 3:]),
        ("single_parameter", lambda n, w: (torch.eye(20) + n) @ X @ w),
        ("mlp", lambda n, w: X @ w),
    ],
)
def test_the_other_rules_match_their_formulas(rule, formula):
    support = RULES[rule](ADJACENCY)
    layer = GraphConvolution(5, 3, support.terms)
    assert_close(layer(X, Propagation(support)), formula(torch.tensor(normalised(ADJACENCY).toarray()), layer.weight))


def test_spectral_radius_of_a_triangle_and_of_an_edge():
    assert spectral_radius(Graph(np.ones((3, 3))).adjacency) == pytest.approx(1.5, 1e-4)
    assert spectral_radius(Graph(np.ones((2, 2))).adjacency) == pytest.approx(2, 1e-4)


def test_glorot_bounds_each_term_alone():
    assert glorot_weight(100, 50, terms=3).abs().max().item() == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize("features", [sp.eye(2000, format="csr"), np.ones((2000, 1), np.float32)])
def test_input_dropout_acts_only_in_training(features):
    torch.manual_seed(0)
    x, ones = NodeFeatures(features, 0.75), torch.ones(features.shape[1], 1)
    dropped = x @ ones
    assert dropped.unique().tolist() == [0, 4]
    assert dropped.mean().item() == pytest.approx(1, abs=0.15)
    assert (x.eval() @ ones).unique().tolist() == [1]
