import functools
import hashlib
import http.server
import io
import threading

import numpy as np
import pytest

from pointspectrum import InputError, load_dataset
from pointspectrum.data import benchmarks
from pointspectrum.data.downloads import Source
from pointspectrum.data.generated import planted

COUNTS = {
    "cora": (2708, 5278, 1433, 7),
    "citeseer": (3327, 4552, 3703, 6),
    "pubmed": (19717, 44324, 500, 3),
    "wiki": (2405, 11596, 4973, 17),
    "acm": (3025, 13128, 1870, 3),
    "dblp": (4057, 3528, 334, 4),
    "amazon_photo": (7650, 119081, 745, 8),
    "amazon_computers": (13752, 245861, 767, 10),
    "coauthor_cs": (18333, 81894, 6805, 15),
    "blogcatalog": (5196, 171743, 8189, 6),
    "cornell": (183, 277, 1703, 5),
    "chameleon_filtered": (890, 8854, 2325, 5),
    "tolokers": (11758, 519000, 10, 2),
}


@pytest.mark.parametrize("name", COUNTS)
def test_published_counts(shared, name):
    dataset = load_dataset(name)
    assert (dataset.graph.n_nodes, dataset.graph.n_edges, dataset.graph.n_features, dataset.n_classes) == COUNTS[name]
    if name in ("cora", "citeseer", "pubmed"):
        assert list(map(len, dataset.split)) == [20 * dataset.n_classes, 500, 1000]


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A data set called tiny on a loopback server. Yields the served file and the place where it is kept."""
    served, content = tmp_path / "served", io.BytesIO()
    served.mkdir()
    np.savez(content, edges=[[0, 1], [1, 0], [1, 2]], node_features=np.eye(3), node_labels=[4, 4, 9])
    (served / "tiny.npz").write_bytes(content.getvalue())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/tiny.npz"
        source = Source("tiny", "tiny.npz", hashlib.sha256(content.getvalue()).hexdigest(), url)
        monkeypatch.setattr(benchmarks, "sources", lambda: [source])
        monkeypatch.setenv("POINTSPECTRUM_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served / "tiny.npz", tmp_path / "data" / "tiny" / "tiny.npz"
        server.shutdown()


def test_a_file_is_downloaded_once(published):
    assert load_dataset("tiny").labels.tolist() == [0, 0, 1]
    published[0].unlink()
    assert load_dataset("tiny").graph.n_edges == 2


def test_a_damaged_download_is_not_kept(published):
    published[0].write_bytes(b"cut off")
    with pytest.raises(InputError, match=r"download of .* is damaged"):
        load_dataset("tiny")
    assert not published[1].exists()


def test_a_damaged_file_is_neither_opened_nor_replaced(published):
    published[1].parent.mkdir(parents=True)
    published[1].write_bytes(b"something else")
    with pytest.raises(InputError, match=r"tiny\.npz is damaged"):
        load_dataset("tiny")
    assert published[1].read_bytes() == b"something else"


def test_without_a_download_the_message_names_the_files_and_the_folder(published):
    published[0].unlink()
    with pytest.raises(InputError, match=r"(?s)POINTSPECTRUM_DATA.*tiny\.npz  from  http") as caught:
        load_dataset("tiny")
    assert str(published[1].parent) in str(caught.value)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="Choose from demo, karate, cora"):
        load_dataset("corra")


def test_the_planted_graph_has_half_its_edges_inside_equal_groups():
    dataset = planted(4000, 40, 10)
    first, second = dataset.labels[dataset.graph.edges()].T
    assert set(np.bincount(dataset.labels)) == {100}
    assert dataset.graph.n_edges == pytest.approx(40_000, rel=0.05)
    assert (first == second).mean() == pytest.approx(0.5, abs=0.02)
