"""Time `auto` beside NS4GC, at the settings for Cora in PyAGC's own benchmark.

pip install --target ../peers pyagc
PYTHONPATH=../peers python benchmarks/against_pyagc.py
"""

import time

import numpy as np
import torch
import torch.nn.functional as F
from pyagc.clusters import KMeansClusterHead
from pyagc.encoders import create_tuned_gnn
from pyagc.models import NS4GC
from pyagc.transforms import GSSLTransform
from torch_geometric.data import Data

import pointspectrum as ps
from pointspectrum.metrics import agreement


def as_data(graph: ps.Graph) -> Data:
    features = graph.features if isinstance(graph.features, np.ndarray) else graph.features.toarray()
    return Data(x=torch.from_numpy(features), edge_index=torch.from_numpy(np.stack(graph.adjacency.nonzero())).long())


def ns4gc(data: Data) -> torch.Tensor:
    encoder = create_tuned_gnn("gcn", in_channels=data.num_features, hidden_channels=64, num_layers=2)
    model = NS4GC(encoder, GSSLTransform(0.2, 0.3), GSSLTransform(0.2, 0.3))
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, weight_decay=1e-5)
    for epoch in range(1, 201):
        model.train_full(data, optimiser, epoch, verbose=False)
    return model.infer_full(data)


def compare(dataset: ps.Dataset, embed) -> None:
    data, count, ours = as_data(dataset.graph), dataset.n_classes, []
    models = [ps.AutoPointSpectrum(count, random_state=seed) for seed in range(3)]
    for model in models:
        began = time.perf_counter()
        model.fit(dataset.graph)
        ours.append(time.perf_counter() - began)
    torch.manual_seed(0)
    began = time.perf_counter()
    clusters = KMeansClusterHead(count, backend="torch", n_init=10, random_state=0).fit_predict(
        F.normalize(embed(data))
    )
    theirs = time.perf_counter() - began
    scores = [100 * agreement(dataset.labels, found)["nmi"] for found in (models[0].labels_, clusters.numpy())]
    print(
        f"{dataset.name}: ours {np.mean(ours):.2f} ± {np.std(ours):.2f} s, NMI {scores[0]:.1f}; "
        f"theirs {theirs:.1f} s, NMI {scores[1]:.1f}; ratio {theirs / np.mean(ours):.1f}",
        flush=True,
    )


if __name__ == "__main__":
    for name in ("cora", "citeseer"):
        compare(ps.load_dataset(name), ns4gc)
