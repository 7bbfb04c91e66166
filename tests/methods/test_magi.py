import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.preprocessing import normalize
from torch import nn

import pointspectrum as ps
from pointspectrum.methods.magi import CommunityContrast, positive_pairs, visit_counts

CLUB = ps.load_dataset("karate").graph


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def objective(positives, **settings):
    return CommunityContrast(nn.Identity(), nn.ModuleList(), positives, ps.MAGI(**settings).get_params()).objective


def test_the_loss_on_a_path_by_hand():
    # The products are z₀·z₁ = 0.6, z₁·z₂ = 0.8 and z₀·z₂ = 0, and τ = 0.5 doubles them.
    z, e = torch.tensor([[1, 0], [0.6, 0.8], [0, 1]]), np.exp
    first, last = np.log(e(1.2) / (e(1.2) + 1)), np.log(e(1.6) / (e(1.6) + 1))
    middle = (1.2 + 1.6) / 2 - np.log(e(1.2) + e(1.6))
    loss = objective(ps.Graph(sp.eye(3, k=1)).adjacency, temperature=0.5)(z)["loss"]
    assert float(loss) == pytest.approx(-0.5 * (first + middle + last) / 3, abs=1e-6)


def test_the_attraction_has_the_gradient_of_its_plain_form():
    z, positives = torch.rand(34, 5, requires_grad=True), positive_pairs(visit_counts(CLUB.adjacency, 10, 2))
    plain = -(torch.from_numpy(normalize(positives.toarray(), "l1")) * (z @ z.T)).sum(1).mean()
    fast = objective(positives)(z)["attraction"]
    torch.testing.assert_close(*((term, torch.autograd.grad(term, z)) for term in (fast, plain)))


def test_small_groups_estimate_the_softmax_over_all_nodes():
    z = F.normalize(torch.rand(34, 5))
    sampled = objective(CLUB.adjacency, group_size=8)
    wanted = float(objective(CLUB.adjacency)(z)["loss"])
    assert np.mean([sampled(z)["loss"] for _ in range(100)]) == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize("in_blocks", [False, True])
def test_the_visits_approach_the_walks_probabilities(in_blocks, enlarge):
    if in_blocks:
        enlarge(16)
    step = normalize(CLUB.adjacency.toarray() + np.eye(34), "l1")
    wanted = (step + step @ step) * (1 - np.eye(34))
    np.testing.assert_allclose(visit_counts(CLUB.adjacency, 5000, 2).toarray() / 5000, wanted, atol=0.04)


def test_positives_are_visited_at_least_as_often_as_the_mean():
    visits = sp.csr_matrix([[0, 8, 3, 1], [5, 0, 0, 0], [0, 0, 0, 0], [1, 9, 0, 0]], dtype=np.float32)
    assert positive_pairs(visits).toarray().tolist() == [[0, 1, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
