import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.manifold import spectral_embedding

from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.methods import age
from pointspectrum.nn.layers import Pointwise


@pytest.fixture
def z():
    torch.manual_seed(0)
    return F.normalize(torch.rand(300, 6) ** 3)


@pytest.mark.parametrize("ranked", [4096, 200])
def test_pairs_come_from_the_two_ends_of_the_ranking(z, ranked, monkeypatch):
    monkeypatch.setattr(age, "RANKED_NODES", ranked)
    similarity = z @ z.T
    close, far = (similarity[*pairs.T] for pairs in age.choose_pairs(z, similar=0.1, dissimilar=0.3))
    assert len(close) == pytest.approx(0.1 * min(ranked, 300) ** 2 / 2, rel=0.1)
    assert (similarity >= close.min()).float().mean().item() == pytest.approx(0.1, abs=0.015)
    assert (similarity <= far.max()).float().mean().item() == pytest.approx(0.3, abs=0.03)


def test_ties_do_not_admit_every_pair():
    assert age.choose_pairs(torch.ones(300, 1), 0.01, 0.5).shape[1] <= 1200


def test_spectral_points_are_scikit_learns_on_the_full_similarity_matrix(z):
    ours = age.spectral_points(z, age.spectral_map(z, 3, seed=0)).numpy()
    theirs = spectral_embedding((z @ z.T).double().numpy(), n_components=3, drop_first=False, random_state=0)
    cosines = (ours * theirs).sum(0) / np.linalg.norm(ours, axis=0) / np.linalg.norm(theirs, axis=0)
    assert abs(cosines) == pytest.approx(1, abs=2e-3)  # scikit-learn leaves the diagonal out


def test_the_paired_nodes_alone_get_the_rows_of_the_whole_embedding(z, monkeypatch):
    monkeypatch.setattr("pointspectrum.nn.precision.has_bfloat16", lambda: False)
    encoder, shares = torch.nn.Sequential(Pointwise(6, 4), age.MinMax()), np.ones(1)
    learner = age.AdaptiveLearner(
        encoder, FilteredFeatures(z), similar=shares, dissimilar=shares, update_interval=1, lr=0.1, n_clusters=2
    )
    learner.set_extra_state(torch.tensor([[[7, 250]], [[7, 31]]]))
    torch.testing.assert_close(learner.embed_paired(), encoder(z)[[7, 31, 250]])
