import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from pointspectrum.clustering import kmeans
from pointspectrum.methods.auto.selftraining import Ballot, cast_votes, size_prior
from pointspectrum.methods.auto.starts import agreement, best_start


@pytest.mark.parametrize(("ballot", "votes"), [(Ballot(length=1), [1, 0]), (Ballot(True, 0.5), [0.3, -0.4])])
def test_votes_against_a_cluster_count_only_if_the_ballot_says_so(ballot, votes):
    embedding, x = torch.ones(1, 3), torch.tensor([[4.0, -3.0]])
    cast_votes(embedding, x.__getitem__, torch.ones(2), torch.eye(2), lambda rows: rows, ballot)
    assert embedding[0].tolist() == pytest.approx([1, *votes])


@pytest.mark.parametrize(("within", "gap", "prior"), [(1.0, 10.0, 0.3), (2.0, 1.0, 0.075), (0.0, 1.0, 0.3)])
def test_sizes_count_for_less_as_clusters_overlap(within, gap, prior):
    assert size_prior(torch.tensor(within), torch.tensor(gap)) == pytest.approx(prior)


def test_the_larger_of_two_overlapping_clusters_does_not_take_all():
    points = torch.randn(4000, 64, generator=torch.Generator().manual_seed(0))
    points[:1000, 0] += 2.5
    start = kmeans.means(points, (torch.arange(4000) < 1000).long())[0]

    def smaller(prior):
        return int(kmeans.nearest(points, *kmeans.mixture(points, start, 30, prior)).sum())

    assert smaller(lambda *_: 0.3) < 100 < 800 < smaller(size_prior) < 1300


def two_views():
    """Three kinds of node. The edges split the first in two, and hardly part the other two."""
    generator = torch.Generator().manual_seed(0)
    community = torch.arange(4).repeat_interleave(200)
    kind = (community - 1).clamp(min=0)
    places = torch.tensor([[1.0, 0, 0, 0], [0.5, 0.85, 0, 0], [0, 0, 1, 0], [0, 0, 0.6, 0.8]])
    points = F.normalize(places[community] + 0.05 * torch.randn(800, 4, generator=generator))
    x = F.one_hot(kind, 8) + 0.2 * torch.randn(800, 8, generator=generator)
    return points, x - x.mean(0), community, kind


def test_a_wrong_merge_gives_way_to_the_clusters_that_the_features_bear_out():
    points, x, community, kind = two_views()
    assert adjusted_rand_score(kind, best_start(points, x, community.clamp(max=2), 3, 0)) == 1


def test_right_clusters_stay_as_they_are():
    points, x, _, kind = two_views()
    assert adjusted_rand_score(kind, best_start(points, x, kind, 3, 0)) == 1


def test_agreement_is_scikit_learns_nmi():
    one, other = torch.randint(4, (2, 50), generator=torch.Generator().manual_seed(0))
    assert agreement(one, other, 5) == pytest.approx(normalized_mutual_info_score(one, other))
