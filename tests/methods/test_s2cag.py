import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.preprocessing import normalize
from torch.testing import assert_close

import pointspectrum as ps
from pointspectrum.methods.s2cag import Smoothed, rounded
from pointspectrum.metrics import agreement

CLUB = ps.load_dataset("karate").graph.adjacency
X = np.random.default_rng(0).random((34, 9), np.float32) * (np.random.default_rng(1).random((34, 9)) < 0.4)


def plain_sum(x, hops, alpha):
    looped = CLUB.toarray() + np.eye(34)
    walk = normalize(looped / np.sqrt(np.outer(looped.sum(1), looped.sum(1))) + np.eye(34), "l1")
    weights = alpha ** np.arange(hops + 1.0)
    return sum(weight * np.linalg.matrix_power(walk, t) @ x for t, weight in enumerate(weights / weights.sum()))


def test_the_filter_on_one_edge_by_hand():
    # Â is all halves, so P = [[3/4, 1/4], [1/4, 3/4]]. Hops 0, 1 and 2 give (1, 0), (3/4, 1/4) and (5/8, 3/8).
    z = Smoothed(sp.csr_matrix([[0, 1], [1, 0]], dtype=np.float32), sp.csr_matrix([[1], [0]]), hops=2, alpha=2)
    assert_close(z.times(torch.ones(1, 1)), torch.tensor([[1 + 1.5 + 2.5], [0.5 + 1.5]]) / 7)


@pytest.mark.parametrize(("hops", "alpha"), [(0, 0.9), (10, 0.9), (12, 1.0), (175, 1.8)])
@pytest.mark.parametrize("formed", [False, True])
def test_the_short_series_equals_the_sum_of_all_hops(hops, alpha, formed):
    z, wanted = Smoothed(CLUB, sp.csr_matrix(X), hops, alpha), plain_sum(X, hops, alpha)
    if formed:
        z.form(4)
        z.operator = None  # no further hop is taken
    assert len(z.series) < 50
    np.testing.assert_allclose(z.times(torch.eye(9)), wanted, atol=2e-5)
    np.testing.assert_allclose(z.transposed_times(torch.eye(34)), wanted.T, atol=2e-5)


@pytest.mark.parametrize(("variant", "gamma"), [("modularity", 1.0), ("modularity", 0.9), ("conductance", 1.0)])
def test_the_embedding_holds_the_dense_matrixs_eigenvectors(variant, gamma):
    x = normalize(X)
    z = plain_sum(x / np.sqrt(x @ x.sum(0)).clip(1e-9)[:, None], 3, 0.9)
    affinity, d = z @ z.T, z @ z.sum(0)
    if variant == "modularity":
        wanted = np.linalg.eigh(affinity - gamma * np.outer(d, d) / d.sum())[1][:, :-4:-1]
    else:
        wanted = np.linalg.eigh(affinity)[1][:, -2:-5:-1]
    found = ps.S2CAG(3, variant=variant, k=3, gamma=gamma, random_state=0).fit(ps.Graph(CLUB, X)).embedding_
    np.testing.assert_allclose(found / 34**0.5, np.linalg.qr(wanted).Q, atol=1e-3)


def test_the_rounding_moves_a_doubtful_row_to_the_larger_cluster():
    # The last row starts in cluster 1, where it scores (4 × 4 + 5 × 9) / √2 = 43, against 4 × 30 / √3 = 69.
    centres, gains = rounded(torch.tensor([[10.0, 0], [10, 0], [10, 0], [0, 4], [4, 5]]))
    assert_close(centres, torch.tensor([[8.5, 1.25], [0, 4]]))
    assert_close(gains, torch.tensor([4 / 2.5, 1 / 2.5]).sqrt())


def test_measurements_of_either_sign_give_their_groups():
    groups = np.arange(90) % 3
    x = 6 * np.eye(3)[groups] + np.random.default_rng(0).standard_normal((90, 3)) - 50
    model = ps.S2CAG(3, random_state=0).fit(ps.Graph(sp.eye(90, k=3), x))
    assert agreement(groups, model.labels_)["acc"] == 1


def test_more_clusters_than_features_still_give_a_column_each():
    model = ps.S2CAG(12, random_state=0).fit(ps.Graph(CLUB, X))
    assert model.predict_proba(ps.Graph(CLUB, X)).shape == (34, 12)
