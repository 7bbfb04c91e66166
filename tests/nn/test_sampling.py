import numpy as np
import pytest
import torch

from pointspectrum import Graph
from pointspectrum.nn.sampling import PairSampler


@pytest.mark.parametrize("density", [0.02, 0.3, 1])
def test_bisection_finds_exactly_the_edges(random_graph, density):
    adjacency = random_graph(33, density).adjacency
    first, second = torch.cartesian_prod(torch.arange(33), torch.arange(33)).T
    np.testing.assert_array_equal(PairSampler(adjacency, 1).linked(first, second), adjacency.toarray().ravel() > 0)


def test_edges_come_by_their_weights_and_non_edges_evenly():
    torch.manual_seed(0)
    adjacency = Graph([[0, 0, 0, 0], [0, 0, 1, 3], [0] * 4, [0] * 4]).adjacency
    nodes, shares = PairSampler(adjacency, 40_000)()
    found = [torch.zeros(4, 4).index_put_(tuple(nodes[:, kind]), shares[kind], accumulate=True) for kind in (0, 1)]
    np.testing.assert_allclose(found[0], adjacency.toarray() / 8, atol=0.01)
    np.testing.assert_allclose(found[1], ((adjacency.toarray() + np.eye(4)) == 0) / 8, atol=0.01)
