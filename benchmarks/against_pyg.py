"""Time the fits of GCN, GAE and DGI beside the same models in PyTorch Geometric, on dense features and an edge list.

python benchmarks/against_pyg.py [gcn gae dgi] [--datasets cora] [--repeats 3] [--epochs N]

Both sides start from the loaded graph, have the same widths and run the same number of epochs, with early stopping off.
Both GCNs score the validation nodes in every epoch. Our GAE and DGI also run k-means, and PyG's do not.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GAE, DeepGraphInfomax, GCNConv
from torch_geometric.utils import from_scipy_sparse_matrix, to_torch_csr_tensor

import pointspectrum as ps
from pointspectrum.tasks.classify import classify

EPOCHS = {"gcn": 200, "gae": 200, "dgi": 300}


class TwoLayers(nn.Module):
    def __init__(self, n_in: int, hidden: int, n_out: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.first, self.second = GCNConv(n_in, hidden, cached=True), GCNConv(hidden, n_out, cached=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        if x.layout == torch.sparse_csr:
            x = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), self.dropout(x.values()), x.shape)
        else:
            x = self.dropout(x)
        return self.second(self.dropout(self.first(x, edges).relu()), edges)


class OneLayer(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.convolution, self.activation = GCNConv(n_in, n_out, cached=True), nn.PReLU()

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.activation(self.convolution(x, edges))


def tensors(dataset: ps.Dataset) -> tuple[Tensor, Tensor]:
    features = torch.from_numpy(dataset.graph.features.toarray())
    return F.normalize(features, p=1), from_scipy_sparse_matrix(dataset.graph.adjacency)[0]


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def pyg_gcn(dataset: ps.Dataset, x: Tensor, edges: Tensor, epochs: int) -> None:
    model, y = TwoLayers(x.shape[1], 16, dataset.n_classes, 0.5), torch.from_numpy(dataset.labels)
    train, val, _ = map(torch.from_numpy, dataset.split)
    groups = [{"params": model.first.parameters(), "weight_decay": 5e-4}, {"params": model.second.parameters()}]
    optimiser = torch.optim.Adam(groups, 0.01)
    for _ in range(epochs):
        descend(optimiser, F.cross_entropy(model.train()(x, edges)[train], y[train]))
        with torch.no_grad():
            F.cross_entropy(model.eval()(x, edges)[val], y[val]).item()


def pyg_gae(x: Tensor, edges: Tensor, epochs: int) -> None:
    model = GAE(TwoLayers(x.shape[1], 32, 16))
    optimiser, pairs = torch.optim.Adam(model.parameters(), 0.01), edges[:, edges[0] < edges[1]]
    for _ in range(epochs):
        descend(optimiser, model.recon_loss(model.encode(x, edges), pairs))


def pyg_dgi(x: Tensor, edges: Tensor, epochs: int) -> None:
    model = DeepGraphInfomax(
        512,
        OneLayer(x.shape[1], 512),
        summary=lambda z, *_: z.mean(0).sigmoid(),
        corruption=lambda x, edges: (x[torch.randperm(len(x))], edges),
    )
    optimiser = torch.optim.Adam(model.parameters(), 0.001)
    for _ in range(epochs):
        descend(optimiser, model.loss(*model(x, edges)))


def contenders(method: str, dataset: ps.Dataset) -> dict[str, Callable[[int], object]]:
    """Each fit as a function of the epochs, ours first."""
    x, edges = tensors(dataset)
    if method == "gcn":
        sparse = partial(pyg_gcn, dataset, x.to_sparse_csr())
        return {
            "ours": lambda epochs: classify(ps.GCN(epochs=epochs, patience=epochs), dataset, ps.Runtime()),
            "PyG": partial(pyg_gcn, dataset, x, edges),
            "PyG, sparse features": partial(sparse, edges),
            "PyG, sparse features and adjacency": partial(sparse, to_torch_csr_tensor(edges, size=len(x))),
        }
    if method == "gae":
        return {
            "ours": lambda epochs: ps.GAE(dataset.n_classes, epochs=epochs).fit(dataset.graph),
            "PyG": partial(pyg_gae, x, edges),
        }
    return {
        "ours": lambda epochs: ps.DGI(dataset.n_classes, epochs=epochs, patience=epochs).fit(dataset.graph),
        "PyG": partial(pyg_dgi, x, edges),
    }


def seconds(fit: Callable[[int], object], epochs: int) -> float:
    began = time.perf_counter()
    fit(epochs)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", default=list(EPOCHS))
    parser.add_argument("--datasets", nargs="+", default=["cora"], choices=["cora", "citeseer", "pubmed"])
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    parser.add_argument("--epochs", type=int)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", category=UserWarning)  # torch calls CSR tensors "beta"
    for dataset in map(ps.load_dataset, args.datasets):
        for method in args.methods:
            fits, epochs = contenders(method, dataset), args.epochs or EPOCHS[method]
            for fit in fits.values():
                fit(1)  # imports and first calls are not timed
            rounds = [{name: seconds(fit, epochs) for name, fit in fits.items()} for _ in range(args.repeats)]
            best = {name: min(times[name] for times in rounds) for name in fits}
            cells = (f"{name} {spent:.2f} s ({spent / best['ours']:.1f}×)" for name, spent in best.items())
            print(f"{method} on {dataset.name}, {epochs} epochs:", "; ".join(cells), flush=True)


if __name__ == "__main__":
    main()
