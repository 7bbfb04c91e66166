import numpy as np
import pytest
import scipy.sparse as sp
import torch

from pointspectrum import Graph
from pointspectrum.features.scaled import ScaledFeatures
from pointspectrum.filters import smoothing_filter
from pointspectrum.filters.polynomial import Filter
from pointspectrum.methods.auto.smoothing import Smoother, flatten_, flattening, hop_weights, mild_weights


@pytest.mark.parametrize(("shared_by_group", "own_weight"), [(False, 1), (True, 0)])
def test_the_fitted_filter_averages_over_exactly_the_nodes_that_share_a_signal(shared_by_group, own_weight):
    torch.manual_seed(0)
    cliques = Filter(Graph(sp.kron(sp.identity(200), np.ones((10, 10)))).adjacency)
    signal = torch.randn(200, 4).repeat_interleave(10, 0) if shared_by_group else torch.randn(2000, 4)
    weights, share, _ = hop_weights(cliques, signal.repeat(1, 2) + torch.randn(2000, 8), 1, [1.0])
    assert weights[0] == pytest.approx(own_weight, abs=0.1)
    # One node explains 1/2 of a unit signal under unit noise, and ten explain 10/11.
    assert share == pytest.approx(0.55 if shared_by_group else 1, abs=0.05)


def test_the_mild_filter_is_the_mean_of_the_first_powers_of_h(random_graph):
    adjacency = random_graph().adjacency
    h = smoothing_filter(adjacency, 1.5).toarray()
    found = Filter(adjacency).apply(torch.eye(30), mild_weights(4))
    np.testing.assert_allclose(found, np.mean([np.linalg.matrix_power(h, k) for k in range(5)], 0), atol=1e-6)


@pytest.mark.parametrize(("wavelength", "most", "depths"), [(200, 32, [32]), (200, 12, [12]), (8, 32, range(1, 9))])
def test_the_filter_goes_deeper_only_for_a_signal_that_changes_slowly(wavelength, most, depths):
    torch.manual_seed(0)
    ring = Filter(Graph(sp.eye(4000, k=1) + sp.eye(4000, k=-3999)).adjacency)
    x = torch.sin(torch.arange(4000) * 2 * torch.pi / wavelength)[:, None] * 0.2 + torch.randn(4000, 32)
    smoother = Smoother.mild(ring, 6, 1.0)
    smoother.fit(x.clone(), most, ScaledFeatures(x.numpy()), torch.eye(32))
    assert len(smoother.state["fitted"]) - 1 in depths


def test_flattening_shrinks_a_direction_by_its_share_of_the_variance():
    # The variances are 2 and 1/2, so 1.6 and 0.4 times their mean.
    z = torch.tensor([[2.0, 0], [-2, 0], [0, 1], [0, -1]])
    by = flattening(z)
    torch.testing.assert_close(by, torch.tensor([2.6, 1.4]).pow(-0.175).diag())
    torch.testing.assert_close(flatten_(torch.ones(1, 2), by)[0], by.diag() / by.norm())
