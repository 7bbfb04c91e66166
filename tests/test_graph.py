import numpy as np
import pytest
import scipy.sparse as sp
import torch

from pointspectrum import Graph, InputError
from pointspectrum.nodes import NodeIndex

ONE_WAY = np.array([[5, 1, 0], [3, 0, 2], [0, 0, 0]], float)


@pytest.mark.parametrize(
    "convert",
    [np.asarray, np.ndarray.tolist, sp.coo_array, sp.csc_matrix, torch.tensor, lambda a: torch.tensor(a).to_sparse()],
)
def test_any_array_gives_the_same_undirected_graph(convert):
    graph = Graph(convert(ONE_WAY), convert(ONE_WAY))
    assert graph.adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 2], [0, 2, 0]]
    assert sp.csr_matrix(graph.features).toarray().tolist() == ONE_WAY.tolist()
    assert graph.edges().tolist() == [[0, 1], [1, 2]]
    assert graph.ids.tolist() == [0, 1, 2]


def test_the_callers_matrix_is_left_alone():
    matrix = sp.csr_matrix(([1.0, 0.0, 2.0], [1, 0, 0], [0, 2, 3]), dtype=np.float32)
    Graph(matrix, matrix)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([1, 0, 2], [1, 0, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.ones((2, 3))], "square"),
        ([np.ones((0, 0))], "at least one node"),
        ([-ONE_WAY], "not negative"),
        ([ONE_WAY * np.nan], "finite"),
        ([[["a"]]], "array of numbers"),
        ([ONE_WAY, np.ones((2, 2))], "one row for each"),
        ([ONE_WAY, [1, np.inf, 2]], "infinity"),
        ([ONE_WAY, None, ["a", "b", "a"]], "'a' is used twice"),
        ([ONE_WAY, None, ["a"]], "1 ids for 3"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph(*arguments)


def test_without_edges_keeps_the_other_weights_and_changes_the_digest():
    graph = Graph(ONE_WAY)
    rest = graph.without_edges(np.array([[2, 1]]))
    assert rest.adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 0], [0, 0, 0]]
    assert (graph.n_edges, rest.n_edges) == (2, 1)
    assert graph.sha256() == Graph(ONE_WAY.T).sha256() != rest.sha256()


def test_a_number_finds_the_same_id_as_text_but_not_a_padded_one():
    assert NodeIndex(np.array(["007", "7", "a"], object)).positions(NodeIndex(np.array([7, 8]))).tolist() == [1, -1]


def test_from_pyg():
    from torch_geometric.data import Data

    data = Data(x=torch.eye(3), edge_index=torch.tensor([[0, 1, 1], [1, 0, 2]]), edge_weight=torch.tensor([2, 2, 4.0]))
    graph = Graph.from_pyg(data)
    assert graph.adjacency.toarray().tolist() == [[0, 2, 0], [2, 0, 4], [0, 4, 0]]
    assert graph.n_features == 3


def test_a_large_graph_is_made_undirected_in_blocks(enlarge):
    directed = sp.random(300, 300, 0.02, "csr", np.float32, random_state=0)
    plain = Graph(directed).sha256()
    enlarge()
    assert Graph(directed).sha256() == plain
