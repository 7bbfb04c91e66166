import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from pointspectrum.nn.attention import GraphAttention, Neighbourhoods

PROXIMITY = sp.csr_matrix(sp.random(12, 12, 0.2, random_state=0) + sp.eye(12))
X = torch.randn(12, 4, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("scale", [1, 1000])
def test_matches_the_dense_formula_with_its_gradients(scale):
    torch.manual_seed(0)
    layer, m, x = GraphAttention(4, 3), torch.tensor(PROXIMITY.toarray()).float(), X * scale
    h = x @ layer.weight
    own, other = (h @ layer.attention).T
    plain = F.leaky_relu(m * (own[:, None] + other), 0.2).masked_fill(m == 0, -torch.inf).softmax(1) @ h
    fast = layer(x, Neighbourhoods(PROXIMITY))
    assert_close(fast / scale, plain / scale)
    if scale == 1:
        assert_close(*(torch.autograd.grad(out.square().sum(), layer.parameters()) for out in (fast, plain)))


def test_blocks_of_rows_give_the_same_result_and_gradients(monkeypatch):
    proximity, layer = sp.random(300, 300, 0.9, "csr", random_state=0), GraphAttention(4, 3)
    x, whole = X.repeat(25, 1), Neighbourhoods(proximity)
    monkeypatch.setattr("pointspectrum.nn.attention.PAIRS", 1)
    split = Neighbourhoods(proximity)
    assert (len(whole.blocks), len(split.blocks)) == (1, 3)
    outputs = layer(x, whole), layer(x, split)
    assert_close(*outputs)
    assert_close(*(torch.autograd.grad(out.square().mean(), layer.parameters()) for out in outputs))


def test_matches_pygs_gatconv_when_every_proximity_is_one():
    peer = pytest.importorskip("torch_geometric").nn.GATConv(4, 3, add_self_loops=False, bias=False)
    layer = GraphAttention(4, 3)
    layer.weight.data = peer.lin.weight.data.T
    layer.attention.data = torch.stack([peer.att_dst.data.ravel(), peer.att_src.data.ravel()], 1)
    edges = torch.tensor(PROXIMITY.T.toarray()).nonzero().T
    assert_close(layer(X, Neighbourhoods(PROXIMITY.sign())), peer(X, edges))
