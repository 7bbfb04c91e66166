import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from pointspectrum.training import datamodule
from pointspectrum.training.cache import cached
from pointspectrum.training.datamodule import cheapest_features


def entry(value=1.0):
    return lambda: {"x": np.full(1000, value)}


@pytest.mark.parametrize("width", [4, 400])
def test_a_warm_cache_gives_the_same_features_without_filtering(random_graph, tmp_path, monkeypatch, width):
    graph = random_graph(features=width, density=0.03)
    cold = cheapest_features(graph.adjacency, graph.features, 1, tmp_path)
    monkeypatch.delattr(datamodule, "cheapest_form")
    assert torch.equal(cheapest_features(graph.adjacency, graph.features, 1, tmp_path).dense(), cold.dense())


def test_edges_weights_features_and_order_are_all_in_the_key(random_graph, tmp_path):
    graph = random_graph()
    a, x = graph.adjacency, graph.features
    for case in [(a, x, 1), (a, x, 1), (a, x, 2), (2 * a, x, 1), (a, 2 * x, 1)]:
        cheapest_features(*case, tmp_path)
    cheapest_features(graph.without_edges(graph.edges()[:1]).adjacency, x, 1, tmp_path)
    assert len(list(tmp_path.iterdir())) == 5


def test_the_least_recently_used_entries_go(tmp_path):
    (tmp_path / "mine.npz").write_bytes(bytes(100_000))
    for age, key in enumerate("abcd"):
        cached(tmp_path, key, entry(), limit=36_000)
        os.utime(tmp_path / f"filtered-{key}.npz", (age, age))
    cached(tmp_path, "a", entry(), limit=36_000)
    cached(tmp_path, "e", entry(), limit=36_000)
    assert {path.stem.removeprefix("filtered-") for path in tmp_path.iterdir()} == {"a", "c", "d", "e", "mine"}


def test_a_damaged_entry_or_an_unusable_folder_only_costs_the_computation(tmp_path):
    cached(tmp_path, "a", entry())
    path = tmp_path / "filtered-a.npz"
    path.write_bytes(path.read_bytes()[:500])
    assert cached(tmp_path, "a", entry(2))["x"][0] == 2
    assert cached(path / "below a file", "a", entry(3))["x"][0] == 3


def test_parallel_jobs_read_whole_entries_while_others_are_evicted(tmp_path):
    def job(index):
        return (cached(tmp_path, str(index % 9), entry(index % 9), limit=36_000)["x"] == index % 9).all()

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(job, range(150)))
