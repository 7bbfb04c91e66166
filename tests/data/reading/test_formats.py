"""Workbooks, Parquet, whole-graph files, matrices and Python objects."""

import gzip
import io
import subprocess
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from pointspectrum.data.reading import encode, limits, read_dataset, read_graph
from pointspectrum.errors import InputError
from pointspectrum.graph import Graph

pytestmark = pytest.mark.filterwarnings("error")

EDGES = pd.DataFrame({"source": ["007", "7", "NA"], "target": ["7", "NA", "Åsa"], "weight": [1.234, 2, 3]})
NODES = pd.DataFrame({"id": ["Åsa", "NA", "7", "007", "alone"], "age": [31, 45, 27, 52, 60], "side": list("lrlrl")})
EXPECTED = {"007-7": 1.234, "7-NA": 2, "NA-Åsa": 3}
MATRIX = "%%MatrixMarket matrix coordinate real general\n"


def network():
    graph = nx.Graph()
    graph.add_nodes_from(NODES.set_index("id").to_dict("index").items())
    graph.add_weighted_edges_from(EDGES.itertuples(index=False))
    return graph


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [list(rows), *rows.to_numpy().tolist()] if isinstance(rows, pd.DataFrame) else rows:
            sheet.append(row)
    book.save(path)
    return path


def from_parquet(folder):
    EDGES.astype({"source": "category"}).to_parquet(folder / "edges.gzip")
    NODES.set_index("id").to_parquet(folder / "nodes.gzip")
    return read_graph(folder / "edges.gzip", folder / "nodes.gzip")


def written_by(write):
    def from_file(folder):
        write(network(), folder / "graph.gz")
        return read_graph(folder / "graph.gz")

    return from_file


WAYS = {
    "two workbooks": lambda folder: read_graph(
        workbook(folder / "e.xlsx", a=EDGES), workbook(folder / "n.xlsx", a=NODES)
    ),
    "one workbook": lambda folder: read_graph(workbook(folder / "g.xlsx", Notes=[["hi"]], Nodes=NODES, Edges=EDGES)),
    "parquet": from_parquet,
    "graphml": written_by(nx.write_graphml),
    "gexf": written_by(nx.write_gexf),
    "gml": written_by(nx.write_gml),
    "frames": lambda _: Graph.from_frames(EDGES, NODES),
    "frames, named index": lambda _: Graph.from_frames(EDGES, NODES.set_index("id")),
    "frames, bare index": lambda _: Graph.from_frames(EDGES, NODES.set_index("id").rename_axis(None)),
    "dicts": lambda _: Graph.from_frames(EDGES.to_dict("list"), NODES.to_dict("list")),
    "networkx": lambda _: Graph.from_networkx(network()),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_format_gives_what_csv_gives(tmp_path, read, links, way):
    graph, plain = WAYS[way](tmp_path), read(EDGES.to_csv(index=False), NODES.to_csv(index=False)).graph
    assert links(graph) == EXPECTED
    assert list(graph.ids) == list(NODES["id"])
    assert graph.feature_names == ["age", "side = l", "side = r"]
    assert graph.sha256() == plain.sha256()


def test_a_sheet_with_a_title_margins_and_typed_numbers(tmp_path, links):
    rows = [[], [None, "Letters"], [], [None, "From", "To", "Weight"], [None, 1, 2.0, "0,5"], [], [None, 2, "3", 1.234]]
    assert links(read_graph(workbook(tmp_path / "e.xlsx", a=rows))) == {"1-2": 0.5, "2-3": 1.234}
    with pytest.raises(InputError, match=r"e\.xlsx, row 8: the weight is -2"):
        read_graph(workbook(tmp_path / "e.xlsx", a=[*rows, [None, 3, 4, -2]]))


def test_sheets_that_could_each_be_the_table_need_the_key(tmp_path):
    path = workbook(tmp_path / "e.xlsx", May=EDGES, June=EDGES[:1])
    with pytest.raises(InputError, match=r"May, June.*dataset\.sheet=May"):
        read_graph(path)
    assert read_graph(path, sheet="june").n_edges == read_graph(path, sheet=-1).n_edges == 1


def test_graphml_defaults_mixed_directions_and_undeclared_ends(save, links):
    text = """<graphml><key id="w" for="edge" attr.name="weight"><default>2</default></key><graph>
        <node id="a"/><node id="b"/><edge source="a" target="b" directed="true"/><edge source="a" target="b"/>
        <edge source="b" target="c"><data key="w">0.5</data></edge></graph></graphml>"""
    assert links(read_graph(save("g.graphml", text))) == {"a-b": 4, "b-c": 0.5}


def test_gml_with_a_repeated_edge_and_a_shared_label(save, links):
    text = """Creator "x"\ngraph\n[\n directed 0\n node [ id 1 label "Åsa" graphics [ x 1 ] ] node [ id 2 label "{}" ]
        edge [ source 1 target 2 value 5 ] edge [ source 1 target 2 ] ]"""
    assert links(read_graph(save("g.gml", text.format("Bo")))) == {"Bo-Åsa": 6}
    assert links(read_graph(save("g.gml", text.format("Åsa")))) == {"1-2": 6}


@pytest.mark.parametrize(
    "edges",
    ["*Arcs\n1 2 1 c Blue\n*Edges\n2 3\n", "*Edgeslist\n2 1 3\n", "*Matrix\n0 1 0\n0 0 1\n0 0 0\n"],
)
def test_pajek(save, links, edges):
    text = (
        '% note\n*Network n\n*Vertices 3\n1 "Ann Lee" 0.1 0.2\n2 Bo\n3 "{}"\n'
        + edges
        + "*Partition p\n*Vertices 3\n9\n"
    )
    assert links(read_graph(save("g.net", text.format("Cy")))) == {"Ann Lee-Bo": 1, "Bo-Cy": 1}
    assert links(read_graph(save("g.net", text.format("Bo")))) == {"1-2": 1, "2-3": 1}


def test_a_node_table_joins_a_whole_graph_by_id_or_by_label(tmp_path, save, links):
    graph = nx.convert_node_labels_to_integers(network(), label_attribute="label")
    nx.write_gexf(graph, tmp_path / "g.gexf")
    assert links(read_graph(tmp_path / "g.gexf", id="label")) == EXPECTED
    dataset = read_dataset(tmp_path / "g.gexf", save("n.csv", "id,team\nNA,x\n007,y\n"), label=-1)
    assert links(dataset) == EXPECTED
    assert list(dataset.labels) == [0, 1, -1, -1, -1]
    assert list(dataset.graph.attributes["age"]) == ["45", "52", "31", "27", "60"]


def test_matrices_as_graphs(tmp_path, save, links):
    assert links(read_graph(save("g.mtx", MATRIX + "4 4 3\n1 2 1.5\n2 1 4\n2 3 0,5"))) == {"1-2": 4, "2-3": 0.5}
    assert (
        read_graph(save("g.mtx", "%MatrixMarket matrix coordinate pattern symmetric \r\n4 4 1\r\n2 1\r\n")).n_nodes == 4
    )
    np.save(tmp_path / "pairs.npy", [[0, 1, 2], [1, 2, 3]])
    sp.save_npz(tmp_path / "sparse.npz", sp.eye(4, k=1, format="csr"))
    for name in ("pairs.npy", "sparse.npz"):
        assert links(read_graph(tmp_path / name)).keys() == {"0-1", "1-2", "2-3"}
    np.savetxt(tmp_path / "dense.txt", np.eye(6, k=1))
    assert links(read_graph(tmp_path / "dense.txt")).keys() == {"0-1", "1-2", "2-3", "3-4", "4-5"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<graphml><graph><node id='a'>", "g cannot be read as GraphML or GEXF: no element found: line 1"),
        ("<html></html>", "not GraphML or GEXF"),
        ("<!DOCTYPE g [<!ENTITY a 'b'>]><graphml>&a;</graphml>", "entities"),
        ("<gexf><node id='a'/><node id='a'/><edge source='a' target='a'/></gexf>", "node 2: the id a is repeated"),
        ("<gexf><node id='a'/><edge source='a' target='a' weight='-1'/></gexf>", "edge 1: the weight is -1"),
        ("graph [ node [ id 1 ", "cannot be read as GML"),
        ("*Vertices 2\n*Edges\n1 3\n", r"line 3 \(1 3\), is not Pajek"),
        ("*Vertices 2\n*Edges\n1 2 -1\n", "line 3: the weight is -1"),
        ("*Vertices 99999999999\n", "too large"),
        (MATRIX + "2 2 1\n1 2 -1\n", "entry 1: the weight is -1"),
        (MATRIX + "2 2 2\n1 2 1\n", "cannot be read as a matrix"),
        (MATRIX + "2 2 99999999999\n", "cut short"),
        (MATRIX + "99999999999 99999999999 1\n1 2 1\n", "too large"),
        (b"PAR1\x15 broken", "cannot be read as Parquet"),
        (b"\xd0\xcf\x11\xe0 broken", "cannot be read as a workbook"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_damaged_files(save, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(save("g", text))


FEATURES = np.array([[1, 0], [0, -2.5], [3, 0], [0, 4]])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("x.npy", np.save),
        ("x.npz", np.savez),
        ("x.npz", lambda path, x: np.savez_compressed(path, x=x, y=np.arange(4))),
        ("x.npz", lambda path, x: sp.save_npz(path, sp.csc_matrix(x))),
        ("x.mtx", lambda path, x: scipy.io.mmwrite(path, sp.coo_matrix(x))),
    ],
)
def test_rows_of_a_features_file_find_their_nodes(tmp_path, read, links, name, write):
    write(path := tmp_path / name, FEATURES)
    for edges, nodes, ids in [
        ("2 0\n", None, "0123"),
        ("4 1\n", None, "1234"),
        ("e,b\nb,a\n", "id\nd\nc\nb\na\n", "dcbae"),
    ]:
        graph = read(edges, nodes, features=path).graph
        assert list(graph.ids) == list(ids)
        assert links(graph) == links(read(edges))
        np.testing.assert_array_equal(sp.csr_matrix(graph.features).toarray(), [*FEATURES, [0, 0]][: len(ids)])
    both = read("a,b\nb,c\n", "id,age\nd,31\nc,45\nb,27\na,52\n", features=path).graph
    assert both.feature_names == ["age", "features[0]", "features[1]"]
    assert abs(encode(both.attributes, both.encoding) - both.features).max() == 0


@pytest.mark.parametrize(
    ("array", "nodes", "message"),
    [
        (FEATURES, "id\na\nb\n", "4 rows for the 2 nodes"),
        (FEATURES, None, "not row numbers"),
        (np.array([[1, 2], [np.inf, 3]]), "id\na\nb\n", r"x\.npy, row 1, column 0 .* is infinite"),
        (np.array([{"a": 1}, {}]), None, "pickled Python objects"),
        (np.array(["a", "b"]), None, "matrix of real numbers"),
    ],
)
def test_bad_features_files(tmp_path, read, array, nodes, message):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(InputError, match=message):
        read("a,b\nb,a\n", nodes, features=tmp_path / "x.npy")


def test_integer_ids_stay_integers_in_python_but_not_from_files(tmp_path, links):
    edges = pd.DataFrame({"u": [2, 0], "v": [1.0, 2.0]})
    nodes = pd.DataFrame({"age": [30, 41, 20], "floor": [2, 0, 1]})
    before = nodes.copy()
    graph = Graph.from_frames(edges, nodes)
    assert graph.ids.tolist() == [0, 1, 2] and graph.feature_names == ["age", "floor"]
    pd.testing.assert_frame_equal(nodes, before)
    assert Graph.from_networkx(nx.karate_club_graph(), label="club").ids.tolist() == list(range(34))
    assert links(Graph.from_networkx(nx.grid_2d_graph(1, 2))) == {"(0, 0)-(0, 1)": 1}
    edges.to_parquet(tmp_path / "e.parquet")
    assert read_graph(tmp_path / "e.parquet").ids.tolist() == ["0", "1", "2"]
    with pytest.raises(InputError, match="too long to be exact"):
        Graph.from_frames(edges * 1e19)


def test_sizes_beyond_the_limits_are_refused(tmp_path, save, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ900000"] = "far"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="cells in the used range"):
        read_graph(tmp_path / "far.xlsx")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with pytest.raises(InputError, match="cut short"):
        read_graph(save("x.npy", header.getvalue()))
    monkeypatch.setattr(limits, "ROWS", 2)
    EDGES.to_parquet(tmp_path / "e.parquet")
    for path in (tmp_path / "e.parquet", save("e.csv", EDGES.to_csv())):
        with pytest.raises(InputError, match="the limit is 2 rows"):
            read_graph(path)
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for path in (save("e.gz", gzip.compress(b"a,b\n" * 1000)), save("e.csv", "a,b\n" * 1000)):
        with pytest.raises(InputError, match="the limit is 1,000 bytes"):
            read_graph(path)


def test_reading_does_not_import_torch():
    code = "import sys, pointspectrum.data.reading; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_pandas_categories_are_categories():
    nodes = pd.DataFrame({"floor": pd.Categorical([5, 5, 9]), "age": pd.cut([20, 30, 70], [0, 50, 99])})
    graph = Graph.from_frames([(0, 1), (1, 2)], nodes)
    assert graph.feature_names == ["floor = 5", "floor = 9", "age = (0, 50]", "age = (50, 99]"]


def test_mapped_npy_files_have_no_limit_on_nodes_or_rows(tmp_path, monkeypatch):
    for name in ("NODES", "ROWS"):
        monkeypatch.setattr(limits, name, 50)
    edges, features = tmp_path / "edges.npy", tmp_path / "x.npy"
    np.save(edges, np.c_[0:99, 1:100])
    np.save(features, np.ones((100, 3), np.float32))
    with pytest.raises(InputError, match="too large"):
        read_dataset(edges, features=features)
    monkeypatch.setattr("pointspectrum.data.reading.formats.contents._MAPPED_BYTES", 1000)
    assert repr(read_dataset(edges, features=features).graph) == "Graph(100 nodes, 99 edges, 3 features)"


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_large_npy_file_is_mapped_whatever_the_limit_on_files(tmp_path, monkeypatch, enlarge, dtype):
    enlarge()
    monkeypatch.setattr("pointspectrum.data.reading.formats.contents._MAPPED_BYTES", 1000)
    monkeypatch.setattr("pointspectrum.data.reading.limits.FILE_BYTES", 1000)
    edges, file, matrix = tmp_path / "e.csv", tmp_path / "x.npy", np.arange(900).reshape(300, 3).astype(dtype)
    edges.write_text("0,1\n1,299\n")
    np.save(file, matrix)
    np.testing.assert_array_equal(read_dataset(edges, features=file).graph.features, matrix)
    matrix[200, 1] = np.nan
    np.save(file, matrix)
    with pytest.raises(InputError, match="row 200, column 1"):
        read_dataset(edges, features=file)
    np.save(file, matrix.astype(object))
    with pytest.raises(InputError, match="Python objects"):
        read_dataset(edges, features=file)
