"""Matching nodes to edges, and reading their labels."""

import pytest

from pointspectrum.errors import InputError

EDGES = "src,dest\nATL,BOS\nBOS,CDG\nCDG,DXB\n"
NODES = "id,iata,height,continent\n1,CDG,119,EU\n2,BOS,6,NA\n3,ATL,313,NA\n4,ZRH,432,\n"


def test_rows_come_first_and_missing_ends_have_no_features(read, links):
    dataset = read(EDGES, NODES, id="IATA")
    assert list(dataset.graph.ids) == ["CDG", "BOS", "ATL", "ZRH", "DXB"]
    assert links(dataset).keys() == {"ATL-BOS", "BOS-CDG", "CDG-DXB"}
    assert dataset.graph.feature_names == ["height", "continent = EU", "continent = NA"]
    assert dataset.graph.features[4].nnz == 0
    assert "1 edge end missing from the node table, kept without features: DXB." in dataset.notes[2]


def test_a_mismatch_names_the_column_that_would_match(read):
    with pytest.raises(InputError, match=r"column id of nodes\.csv has 0 of the 4 .* dataset\.id=iata"):
        read(EDGES, NODES)
    with pytest.raises(InputError, match="differ in letter case"):
        read(EDGES.lower(), NODES, id="iata")
    with pytest.raises(InputError, match="the edges have ids like x, y and the nodes like 1, 2, 3"):
        read("src,dest\nx,y\n", NODES)


def test_a_chance_overlap_of_numbers_is_no_match(read):
    with pytest.raises(InputError, match=r"dataset\.id=badge"):
        read("1 20\n30 40\n", "id,badge\n1,40\n2,30\n3,20\n4,1\n")


def test_without_a_usual_name_the_matching_column_is_the_id(read):
    assert read(EDGES, NODES.replace("id,", "rank,")).graph.ids[0] == "CDG"


def test_a_table_of_a_few_labelled_nodes_is_no_mismatch(read):
    dataset = read("".join(f"{at} {at + 1}\n" for at in range(100)), "id,side\n3,left\n90,right\n", label="side")
    assert list(dataset.labels) == [0, 1] + [-1] * 99


def test_repeated_and_empty_ids_are_named_with_their_lines(read):
    with pytest.raises(InputError, match=r"nodes\.csv, line 6: the id BOS is repeated from line 3"):
        read(EDGES, NODES + "5,BOS,1,EU\n", id="iata")
    with pytest.raises(InputError, match=r"nodes\.csv, line 6: iata is empty"):
        read(EDGES, NODES + "5,,1,EU\n", id="iata")


@pytest.mark.parametrize(
    ("cells", "names", "labels"),
    [
        ("EU,NA,,EU", ("EU", "NA"), [0, 1, -1, 0]),
        ("cat,NA,dog,?", ("cat", "dog"), [0, -1, 1, -1]),
        ("10,9,9.0,NaN", ("9", "10"), [1, 0, 0, -1]),
        ("0,1,2,-1", ("0", "1", "2"), [0, 1, 2, -1]),
        ("1,-1,1,-1", ("-1", "1"), [1, 0, 1, 0]),
        ("mild,none,none,mild", ("mild", "none"), [0, 1, 1, 0]),
    ],
)
def test_labels(read, cells, names, labels):
    rows = "".join(f"{id},{cell}\n" for id, cell in zip(["ATL", "BOS", "CDG", "DXB"], cells.split(","), strict=True))
    dataset = read(EDGES, "id,kind\n" + rows, label=-1)
    assert (dataset.class_names, list(dataset.labels)) == (names, labels)
    assert dataset.graph.features is None and dataset.graph.attributes is None


@pytest.mark.parametrize(
    ("nodes", "options", "message"),
    [
        (None, {"label": "x"}, "dataset.nodes is not given"),
        (None, {"id": "x"}, "dataset.nodes is not given"),
        (NODES, {"id": "iata", "label": "iata"}, "names the id column"),
        (NODES, {"id": "iata", "label": "colour"}, "no such column"),
        (NODES, {"id": "iata", "ignore": ["height", "colour"]}, "dataset.ignore=colour"),
        ("id,x\nATL,\nBOS,\n", {"label": "x"}, "empty for every node"),
    ],
)
def test_a_key_that_cannot_apply_is_an_error(read, nodes, options, message):
    with pytest.raises(InputError, match=message):
        read(EDGES, nodes, **options)
