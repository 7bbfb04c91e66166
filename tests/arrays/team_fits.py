"""Fits that one process and a team must agree on. `python team_fits.py FOLDER RANK HOSTS` makes them as one rank.

HOSTS has a letter for each rank, and ranks with the same letter share a host.
"""

import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
import torch.distributed as dist

from pointspectrum import AutoPointSpectrum, Graph, PointSpectrum, Runtime
from pointspectrum.arrays import blocks, team
from pointspectrum.arrays.rows import column_means, stacked
from pointspectrum.data.generated import demo, planted

LARGE = ROWS = 256  # so that 600 nodes are a large graph of three blocks
PAPER = {"epochs": 8, "warmup": 3, "update_interval": 2, "dim": 16, "k": 2, "batch_size": 64}


def cases():
    dense, words = planted(600, 3, 40, degree=30).graph, demo().graph
    weights = sp.triu(dense.adjacency, format="csr")
    weights.data = np.random.default_rng(0).lognormal(size=weights.nnz)
    scraps = sp.block_diag([weights, np.ones((3, 3)), np.zeros((2, 2))])
    has_words = np.arange(600) % 5 > 0
    typed = Graph(words.adjacency, words.features.multiply(has_words[:, None]), types=np.where(has_words, "a", "b"))
    return {
        "auto, dense": (AutoPointSpectrum(3, epochs=5), dense),
        "auto, words": (AutoPointSpectrum(epochs=5), words),
        "auto, weights and scraps without features": (AutoPointSpectrum(3, epochs=5), Graph(scraps)),
        "auto, scraps with features": (
            AutoPointSpectrum(epochs=5),
            Graph(scraps, np.pad(dense.features, ((0, 5), (0, 0)))),
        ),
        "auto, types": (AutoPointSpectrum(4, epochs=5), typed),
        "paper, dense": (PointSpectrum(3, **PAPER), dense),
        "paper, deep": (PointSpectrum(4, depth=2, **PAPER), words),
        "paper, whole graph": (PointSpectrum(3, **PAPER | {"batch_size": "full"}), dense),
    }


def fitted(runtime):
    for name, (model, graph) in cases().items():
        yield name, model.set_params(random_state=0, device="cpu").fit(graph, runtime=runtime)


def check_the_sharing(rank, hosts):
    members, written = team.team(), []

    def ranks_rows(span):
        written.append(span.start)
        return torch.full((span.stop - span.start, 2), float(rank))

    rows = stacked(ranks_rows, len(hosts) * ROWS)
    assert written == [rank * ROWS] and members.holds(rows)
    assert rows[::ROWS, 0].tolist() == list(range(len(hosts)))
    assert column_means(rows).tolist() == [(len(hosts) - 1) / 2] * 2
    assert members.agreed(rank) == 0
    read = members.once_per_host(lambda: np.full(1000, rank))
    assert read[0] == hosts.index(hosts[rank]) and members.holds(torch.from_numpy(read))


if __name__ == "__main__":
    folder, rank, hosts = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    blocks.LARGE, blocks.ROWS, team.SMALL_BYTES, team._host = LARGE, ROWS, 1000, lambda: hosts[rank]
    dist.init_process_group("gloo", store=dist.FileStore(str(folder / "store")), rank=rank, world_size=len(hosts))
    for name, model in fitted(Runtime(distributed=True)):
        model.save(folder / str(rank) / name)
    dist.destroy_process_group()
    # Like NCCL, this default group takes no tensor on the host.
    dist.init_process_group("cuda:gloo", store=dist.FileStore(str(folder / "other")), rank=rank, world_size=len(hosts))
    with team.teamwork(True):
        check_the_sharing(rank, hosts)
    dist.destroy_process_group()
