import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from pointspectrum import Graph
from pointspectrum.clustering.pieces import components


@pytest.mark.parametrize("degree", [0, 0.5, 2, 12])
def test_the_components_of_a_large_graph_are_those_of_scipy(enlarge, degree):
    parts = [sp.random(200, 200, degree / 400, random_state=seed) for seed in range(3)]
    adjacency = Graph(sp.block_diag(parts)).adjacency
    enlarge()
    np.testing.assert_array_equal(components(adjacency), connected_components(adjacency, directed=False)[1])
