import numpy as np
import pytest
from scipy.spatial import KDTree

from pointspectrum.report.layout import place_nodes, signatures

NO_EDGES = np.empty((0, 2), int)


def test_overlapping_groups_end_in_one_piece_each_and_no_dot_hides_another():
    rng = np.random.default_rng(0)
    groups = np.arange(800) % 5
    plane, radius = place_nodes(np.eye(16)[groups] + 0.5 * rng.standard_normal((800, 16)), groups, NO_EDGES)
    distances, others = KDTree(plane).query(plane, [2])
    assert (groups[others[:, 0]] == groups).mean() > 0.95
    assert distances.min() > radius


@pytest.mark.parametrize(("nodes", "width"), [(2, 1), (3, 4), (40, 1), (400, 3)])
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_identical_vectors_get_places_of_their_own(nodes, width, value):
    plane, _ = place_nodes(np.full((nodes, width), value, np.float32), np.zeros(nodes, int), NO_EDGES)
    assert plane.min() > -1e-6
    assert plane.max() < 1 + 1e-6
    assert len(np.unique(plane.round(4), axis=0)) == nodes


def test_signatures_agree_within_a_triangle_and_not_across_two():
    vectors = signatures(np.array([[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5]]), 7)
    cosines = vectors @ vectors[0]
    assert cosines[:3] == pytest.approx(1)
    assert abs(cosines[3:]).max() < 0.6
