import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

import pointspectrum as ps
from pointspectrum.data.generated import planted
from pointspectrum.metrics import agreement
from pointspectrum.tasks.link import link

LABELS = np.arange(300) % 3
SAME = LABELS[:, None] == LABELS


def draw(seed):
    return np.random.default_rng(seed)


def edges(inside, across):
    return np.triu(draw(0).random(SAME.shape) < np.where(SAME, inside, across), 1)


def blobs(width, distance):
    return distance * draw(1).normal(size=(3, width))[LABELS] + draw(2).normal(size=(300, width))


GOOD, RANDOM, MISLEADING = edges(0.08, 0.005), edges(0.03, 0.03), edges(0, 0.04)
WORDS = draw(3).poisson(np.where(np.arange(120) % 3 == LABELS[:, None], 0.35, 0.05))
CASES = {
    "sparse counts": (GOOD, sp.csr_matrix(WORDS), "features and edges"),
    "signed features in wild units": (GOOD, blobs(32, 0.8) * np.logspace(-3, 5, 32) + 100, "features and edges"),
    "a single noisy feature": (GOOD, LABELS + draw(4).normal(size=300), "features and edges"),
    "features that are noise": (GOOD, blobs(100, 0), "edges alone"),
    "a constant feature": (GOOD, np.ones(300), "edges alone"),
    "no features": (GOOD, None, "edges alone"),
    "only the weights tell": (edges(0.1, 0.1) * np.where(SAME, 2000, 100), None, "edges alone"),
    "components and isolated nodes": (edges(0.008, 0), WORDS, "features and edges"),
    "no edges": (edges(0, 0), WORDS, "features alone"),
    "random edges": (RANDOM, WORDS, "features alone"),
    "edges that mislead": (MISLEADING, blobs(32, 1), "features alone"),
    "a single feature and random edges": (RANDOM, 8 * LABELS + draw(5).normal(size=300), "features alone"),
}


def fitted(graph, n_clusters=3, **settings):
    return ps.AutoPointSpectrum(n_clusters, random_state=0, **settings).fit(graph)


@pytest.mark.parametrize("case", CASES)
def test_one_configuration_finds_the_groups_in_every_kind_of_graph(case):
    adjacency, features, sources = CASES[case]
    graph = ps.Graph(adjacency, features)
    model = fitted(graph, "auto")
    assert (model.settings_["sources"], len(model.centres_)) == (sources, 3)
    assert agreement(LABELS, model.labels_)["acc"] > 0.93
    np.testing.assert_allclose(model.transform(graph), model.embedding_, atol=1e-4)


@pytest.mark.parametrize("features", [None, np.eye(12), np.arange(12.0)])
def test_a_dozen_nodes(features):
    adjacency = np.kron(np.eye(2), np.ones((6, 6))) + np.eye(12, k=1)
    assert agreement(np.arange(12) // 6, fitted(ps.Graph(adjacency > 0, features), "auto").labels_)["acc"] == 1


def test_features_too_faint_to_show_a_direction_still_go_with_the_edges():
    dataset = planted(8000)
    model = fitted(dataset.graph, 40)
    assert model.settings_["sources"] == "features and edges"
    assert agreement(dataset.labels, model.labels_)["nmi"] > 0.85


def test_the_filter_drops_a_nodes_own_features_when_they_are_mostly_noise():
    dataset = planted(6000, 10, 100)
    model = fitted(
        dataset.graph.with_features(dataset.graph.features + 0.2 * draw(0).normal(size=(10, 100))[dataset.labels]), 10
    )
    assert model.settings_["hop_weights"][0] < 0.1
    assert agreement(dataset.labels, model.labels_)["nmi"] > 0.9


@pytest.mark.parametrize("k", [0, 1, 3])
def test_a_node_hears_from_no_further_than_k_hops(k):
    model = fitted(ps.Graph(GOOD, WORDS), k=k, epochs=5)
    changed = WORDS[:10].copy()
    changed[0] = WORDS[20]
    before, after = (model.transform(ps.Graph(np.eye(10, k=1), words)) for words in (WORDS[:10], changed))
    assert np.flatnonzero(np.abs(before - after).max(1) > 1e-6).max() == k == model.settings_["k"]


def test_the_unit_of_the_weights_does_not_matter():
    one, other = (fitted(ps.Graph(GOOD * unit, WORDS)).embedding_ for unit in (1, 1024))
    np.testing.assert_allclose(one, other, atol=1e-5)


@pytest.mark.parametrize("features", [WORDS, None])
def test_new_nodes_fall_in_the_right_clusters(features):
    model = fitted(ps.Graph(GOOD[:240, :240], None if features is None else features[:240]))
    clusters = model.predict(ps.Graph(GOOD, features))
    assert agreement(LABELS, clusters)["acc"] > 0.95
    assert (clusters[:240] == model.labels_).mean() > 0.95


def test_a_model_with_few_features_clusters_a_graph_that_shares_no_id():
    features = blobs(6, 1.5)
    model = fitted(ps.Graph(GOOD[:150, :150], features[:150]))
    clusters = model.predict(ps.Graph(GOOD[150:, 150:], features[150:], range(150, 300)))
    assert model.settings_["sources"] == "features and edges"
    assert agreement(LABELS, np.r_[model.labels_, clusters])["acc"] > 0.95


def test_a_loaded_model_scores_pairs_as_the_original_does_and_either_way_round(tmp_path):
    graph = ps.Graph(GOOD[:90, :90], WORDS[:90])
    model, pairs = fitted(graph), np.argwhere(np.triu(~GOOD[:90, :90], 1))
    model.save(tmp_path / "before")
    scores = model.score_edges(pairs)
    model.save(tmp_path / "after")
    for folder in ("before", "after"):
        np.testing.assert_array_equal(ps.load(tmp_path / folder).score_edges(pairs[:, ::-1]), scores)
    assert roc_auc_score(SAME[tuple(pairs.T)], scores) > 0.8


def test_cora_clusters_confidence_and_links(shared):
    cora = ps.load_dataset("cora")
    model = fitted(cora.graph, 7)
    sure = model.confidence_ > np.median(model.confidence_)
    scores = [agreement(cora.labels[nodes], model.labels_[nodes])["acc"] for nodes in (sure, ~sure, slice(None))]
    assert scores[0] > scores[1] + 0.1 and scores[2] > 0.72
    assert model.confidence_.mean() == pytest.approx(scores[2], abs=0.1)
    assert link(model, cora, ps.Runtime()).metrics["auc"] > 0.955


@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_faint_features_do_not_collapse_into_one_cluster(n_clusters):
    labels = np.arange(1500) % 3
    features = draw(0).normal(size=(1500, 100)) + 0.2 * draw(1).normal(size=(3, 100))[labels]
    model = ps.AutoPointSpectrum(n_clusters, random_state=0).fit(ps.Graph(sp.csr_matrix((1500, 1500)), features))
    assert model.n_clusters_ == 3
    assert agreement(labels, model.labels_)["acc"] > 0.8
