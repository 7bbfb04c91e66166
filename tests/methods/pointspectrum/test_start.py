import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.metrics import adjusted_rand_score

import pointspectrum as ps
from pointspectrum.clustering.kmeans import nearest, without_strays
from pointspectrum.methods.pointspectrum.module import PointSpectrumModule
from pointspectrum.methods.pointspectrum.start import steadied

SIDE = np.arange(200) // 100


def two_communities(isolated=0):
    """Two random communities of 100 nodes, and then the isolated nodes."""
    blocks = [sp.random(100, 100, 0.1, random_state=seed).astype(bool) for seed in (0, 1)]
    return ps.Graph(sp.block_diag([*blocks, sp.csr_matrix((isolated, isolated))], "csr", np.float32))


def noisy_points(isolated=0):
    """Column 0 tells the communities apart. Column 1 is a slightly wider noise, which plain k-means splits instead."""
    points = 0.3 * torch.randn(200 + isolated, 600, generator=torch.Generator().manual_seed(0))
    points[:200, 0] += torch.tensor(2 * SIDE - 1)
    points[:, 1] += 1.3 * (-1) ** torch.arange(len(points))
    points[200:, 1] *= 1.3
    return points


@pytest.mark.parametrize("isolated", [0, 150])
def test_the_centres_follow_the_communities_and_not_the_noise(isolated):
    points, adjacency = noisy_points(isolated), two_communities(isolated).adjacency
    plain = without_strays(points, 2, 0)
    assert adjusted_rand_score(SIDE, nearest(points[:200], plain)) < 0.1
    assert adjusted_rand_score(SIDE, nearest(points[:200], steadied(plain, points, adjacency, 10, 0))) > 0.7


@pytest.mark.parametrize(("hops", "to_train", "agreement"), [(10, True, 1), (0, True, 0), (10, False, 0)])
def test_the_module_steadies_only_centres_that_it_will_train(hops, to_train, agreement):
    module, points = PointSpectrumModule(two_communities(), 2, dim=600, n_features=2, start_hops=hops), noisy_points()
    module.place_centres(points, to_train)
    assert adjusted_rand_score(SIDE, nearest(points, module.head.centres)) == pytest.approx(agreement, abs=0.1)


def test_a_cluster_of_isolated_nodes_keeps_its_centre():
    truth = np.arange(300) // 100
    points = 3 * torch.eye(3)[truth] + 0.3 * torch.randn(300, 3, generator=torch.Generator().manual_seed(0))
    centres = steadied(without_strays(points, 3, 0), points, two_communities(100).adjacency, 10, 0)
    assert adjusted_rand_score(truth, nearest(points, centres)) == 1


def test_a_graph_without_edges_keeps_the_plain_centres():
    plain = without_strays(noisy_points(), 2, 0)
    assert steadied(plain, noisy_points(), sp.csr_matrix((200, 200), dtype=np.float32), 10, 0) is plain
