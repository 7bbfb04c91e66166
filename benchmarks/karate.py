"""Draw Kipf and Welling's karate-club demonstration: a three-layer tanh GCN, untrained and then with one label a class.

python benchmarks/karate.py [docs/images/karate.png] [--seed 0] [--seeds 20]

The classes are the club's four communities of highest modularity, and each one's best-connected member is labelled.
The nodes have no features (X = I), and the last layer's two outputs are the coordinates.
"""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np
import torch
import torch.nn.functional as F
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from spread import spread
from torch import nn

import pointspectrum as ps
from pointspectrum.filters import degrees
from pointspectrum.nn.convolutions import RULES, GraphConvolution, Propagation

SHOWN = (0, 50, 300)
COLOURS = np.array(["#0072b2", "#e69f00", "#009e73", "#cc79a7"])


def train(graph: ps.Graph, classes: np.ndarray, labelled: np.ndarray, seed: int) -> dict[int, tuple[np.ndarray, float]]:
    """The embedding, and the accuracy on the unlabelled members, after each number of epochs in SHOWN."""
    torch.manual_seed(seed)
    propagation = Propagation(RULES["renormalised"](graph.adjacency))
    layers = nn.ModuleList(GraphConvolution(*shape) for shape in ((graph.n_nodes, 4), (4, 4), (4, 2)))
    head = nn.Linear(2, len(labelled))
    optimiser = torch.optim.Adam([*layers.parameters(), *head.parameters()], 0.01)
    stages = {}
    for epoch in range(SHOWN[-1] + 1):
        z = torch.eye(graph.n_nodes)
        for layer in layers:
            z = layer(z, propagation).tanh()
        logits = head(z)
        if epoch in SHOWN:
            stages[epoch] = z.detach().numpy(), np.delete(logits.argmax(1).numpy() == classes, labelled).mean()
        optimiser.zero_grad()
        F.cross_entropy(logits[labelled], torch.from_numpy(classes[labelled])).backward()
        optimiser.step()
    return stages


def draw(graph: ps.Graph, classes: np.ndarray, labelled: np.ndarray, panels: dict[str, np.ndarray]) -> Figure:
    figure = Figure((3.2 * len(panels), 3.5), layout="constrained")
    for axes, (title, points) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.add_collection(LineCollection(points[graph.edges()], colors="0.8", linewidths=0.6, zorder=1))
        axes.scatter(*points.T, c=COLOURS[classes], s=45, edgecolors="white", linewidths=0.5)
        axes.scatter(*points[labelled].T, c=COLOURS[classes[labelled]], s=110, edgecolors="black", linewidths=1.5)
        axes.set(title=title, xticks=[], yticks=[])
    figure.supxlabel("Colours are the four communities. Only the four ringed members are labelled.", fontsize=10)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", nargs="?", type=Path, default=Path("docs/images/karate.png"))
    parser.add_argument("--seed", type=int, default=0, help="of the run that is drawn")
    parser.add_argument("--seeds", type=int, default=20, help="for the printed accuracy")
    args = parser.parse_args()
    graph = ps.load_dataset("karate").graph
    classes = ps.Leiden(random_state=0).fit(graph).labels_
    labelled = np.array([np.argmax(degrees(graph.adjacency) * (classes == group)) for group in np.unique(classes)])
    layout = nx.spring_layout(nx.from_scipy_sparse_array(graph.adjacency), seed=0)
    panels = {"The club": np.array([layout[node] for node in range(graph.n_nodes)])}
    for epoch, (points, accuracy) in train(graph, classes, labelled, args.seed).items():
        panels[f"{epoch} epochs: {accuracy:.0%} right" if epoch else "Untrained GCN"] = points
    draw(graph, classes, labelled, panels).savefig(args.figure, dpi=100)
    final = [100 * train(graph, classes, labelled, seed)[SHOWN[-1]][1] for seed in range(args.seeds)]
    print(f"Accuracy over {args.seeds} seeds: {spread(final)}")


if __name__ == "__main__":
    main()
