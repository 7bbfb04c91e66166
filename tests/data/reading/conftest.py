import pytest

from pointspectrum.data.reading import read_dataset


@pytest.fixture
def save(tmp_path):
    def save(name, contents):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Read a data set from the text of its files."""

    def read(edges, nodes=None, **options):
        return read_dataset(save("edges.csv", edges), nodes and save("nodes.csv", nodes), **options)

    return read


@pytest.fixture(scope="session")
def links():
    """A graph's edges as {"a-b": weight}, whatever the order of its nodes."""

    def links(graph):
        graph = getattr(graph, "graph", graph)
        return {
            "-".join(sorted(map(str, graph.ids[pair]))): round(float(graph.adjacency[pair[0], pair[1]]), 4)
            for pair in graph.edges()
        }

    return links
