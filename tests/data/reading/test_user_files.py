"""Graphs as people really exported them."""

import numpy as np
import pytest

from pointspectrum.data.benchmarks import load_dataset
from pointspectrum.data.reading import read_dataset

LINQS = ("linqs_cora", "cora.cites", "cora.content", {"label": -1})
PARQUET = ("parquet_cora", "cora_rels.parquet.gzip", "cora_nodes.parquet.gzip", {"label": "subject"})
QUAKERS = ("gephi_quakers", "quaker-edges.csv", "quaker-nodes.csv", {})
BOOKS = ("gephi_polbooks", "political-books-edges.csv", "political-books-nodes.csv", {"label": "political_ideology"})
AIRPORTS = ("neo4j_airports", "iroutes-edges.csv", "airport-node-list.csv", {"id": "iata"})
EMAIL = ("snap_email_eu_core", "email-Eu-core.txt", "email-Eu-core-department-labels.txt", {"label": 1})


def opened(shared, folder, edges, nodes=None, options=None):
    folder = shared / "user-files" / folder
    return read_dataset(folder / edges, nodes and folder / nodes, **options or {})


@pytest.mark.parametrize(
    ("files", "nodes", "edges", "has_features", "classes"),
    [
        (QUAKERS, 96, 162, True, None),
        (("gephi_quakers", "quakers-network.graphml"), 96, 162, False, None),
        (BOOKS, 105, 441, False, 3),
        (("gephi_polbooks", "political-books-network.graphml"), 105, 441, False, None),
        (AIRPORTS, 3514, 24748, True, None),
        (EMAIL, 1005, 16064, False, 42),
        (
            ("lastfm_asia", "lastfm_asia_edges.csv", "lastfm_asia_target.csv", {"label": "target"}),
            7624,
            27806,
            False,
            18,
        ),
        (("gml_football", "football.gml", None, {"label": "value"}), 115, 613, False, 12),
        (("gexf_lesmis", "LesMiserables.gexf"), 77, 254, False, None),
        (("pajek_usair97", "USAir97.net"), 332, 2126, False, None),
        (("mtx", "karate.mtx"), 34, 78, False, None),
        (("mtx", "netscience.mtx"), 1589, 2742, False, None),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_counts(shared, files, nodes, edges, has_features, classes):
    dataset = opened(shared, *files)
    graph = dataset.graph
    assert (graph.n_nodes, graph.n_edges, graph.n_features > 0, dataset.n_classes) == (
        nodes,
        edges,
        has_features,
        classes,
    )


@pytest.mark.parametrize("files", [LINQS, PARQUET], ids=["linqs", "parquet"])
def test_cora_is_the_benchmark_in_another_order(shared, files):
    def summary(dataset):
        graph = dataset.graph
        class_sizes = np.bincount(dataset.labels)[dataset.labels]
        words = [tuple(row.indices) + tuple(row.data) for row in graph.features]
        return graph.features.shape, sorted(zip(words, class_sizes, np.diff(graph.adjacency.indptr), strict=True))

    assert summary(opened(shared, *files)) == summary(load_dataset("cora"))


def test_airports(shared):
    dataset = opened(shared, *AIRPORTS)
    assert set(dataset.graph.adjacency.data) == {1}
    assert "continent = NA" in dataset.graph.feature_names
    assert "11 edge ends missing" in dataset.notes[2]
    assert "Not features: id, icao, city (only identifies rows)." in dataset.notes
