"""PointSpectrum (Poiitis, Sermpezis and Vakali, 2021): a filter, an equivariant encoder, a decoder and ClusterNet."""

from functools import partial
from typing import ClassVar

import numpy as np
import torch

from pointspectrum.arrays.blocks import is_large
from pointspectrum.arrays.sparse import as_tensor
from pointspectrum.errors import InputError
from pointspectrum.graph import Graph
from pointspectrum.methods.base.hierarchical import HierarchicalClusterer
from pointspectrum.methods.base.method import restored, weights_of
from pointspectrum.methods.base.rules import NOT_NEGATIVE, Rule, one_of, whole
from pointspectrum.methods.pointspectrum.batches import BatchedPointSpectrum
from pointspectrum.methods.pointspectrum.datamodule import PointSpectrumData, Preprocessing
from pointspectrum.methods.pointspectrum.module import PointSpectrumModule
from pointspectrum.methods.pointspectrum.snapshots import Snapshots
from pointspectrum.nn.blockwise import Blockwise
from pointspectrum.nn.clusternet import HEADS
from pointspectrum.nn.decoder import PairwiseDecoder
from pointspectrum.nn.encoders import build_encoder
from pointspectrum.training.ranks import Ranks
from pointspectrum.training.runtime import Runtime
from pointspectrum.training.schedules import SCHEDULES, WeightSchedule
from pointspectrum.training.trainer import train

# With batch_size="auto", a graph of many nodes or of more than MOST_EDGES edges trains on BATCH edges at a time.
BATCH, MOST_EDGES = 4096, 1_000_000
# The parameters that go to the LightningModule as they are.
MODULE_SETTINGS = (
    *("n_clusters", "encoder", "dim", "depth", "dropout", "lr", "weight_decay"),
    *("clusternet", "warmup", "start_hops", "update_interval", "permute"),
)


class PointSpectrum(HierarchicalClusterer):
    """The paper's model (https://arxiv.org/abs/2109.02358). The defaults are Table 5's settings for Cora.

    The features are filtered to X̄ = HᵏX and encoded to Z. Training minimises α·L_r + β·L_c, where L_r rebuilds the
    edges from inner products of Z, and L_c sharpens ClusterNet's soft assignments. The result is the last epoch's.

    Parameters
    ----------
    n_clusters : int or "auto"
    k : int
        The filter order.
    encoder : "pointnetst", "mlp" or "cnn"
    dim, depth : int
        The width of every layer, and the number of PointNetST's layers or of the others' hidden layers.
    dropout : float
        The share of the embedding's values dropped in training.
    lr, epochs
        For Adam. An epoch is one step.
    batch_size : "auto", "full" or int
        The edges of a step, which also takes as many non-edges. "auto" is the whole graph up to 65,536 nodes and
        a million edges, and 4,096 beyond.
    weight_decay : float
        The L2 penalty, which follows α and shrinks in proportion beyond 5,000 edges.
    alpha, beta : float
        The largest weights of L_r and L_c. With `beta=0` the clusters come from k-means on the final embedding.
    alpha_schedule, beta_schedule : "const", "lin", "lindec", "exp" or "expdec"
    clusternet : "centres" or "wilder"
        Trainable centres, or the soft k-means layer of Wilder et al.
    warmup : int, optional
        Epochs without L_c, after which k-means places the centres: by default 30 for each of the encoder's layers.
        With 0 they start at random.
    start_hops : int
        That k-means sees the embedding averaged over a random walk of this many steps, which makes the result depend
        less on the seed. With 0 it sees the embedding as it is.
    update_interval : int
        Epochs between updates of the target distribution P.
    permute : None, "rows" or "graph"
        Shuffle the input rows in every epoch, leaving the edges as they are or relabelling them too.
    snapshots : int
        How many evenly spaced copies of the embedding and centres to keep in `snapshots_`.
    device : "auto", "cpu" or "cuda"
    random_state : int, optional

    Examples
    --------
    >>> from pointspectrum import load_dataset
    >>> PointSpectrum(4, epochs=40, random_state=0).fit(load_dataset("demo").graph).embedding_.shape
    (600, 100)
    """

    rules: ClassVar[dict[str, Rule]] = {
        "batch_size": whole(16) | one_of("auto", "full"),
        "alpha": NOT_NEGATIVE,
        "alpha_schedule": one_of(*SCHEDULES),
        "beta": NOT_NEGATIVE,
        "beta_schedule": one_of(*SCHEDULES),
        "clusternet": one_of(*HEADS),
        "warmup": whole(0) | one_of(None),
        "start_hops": whole(0),
        "update_interval": whole(1),
        "permute": one_of(None, "rows", "graph"),
        "snapshots": whole(0),
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        k: int = 5,
        encoder: str = "pointnetst",
        dim: int = 100,
        depth: int = 1,
        dropout: float = 0.2,
        lr: float = 0.01,
        weight_decay: float = 2e-3,
        epochs: int = 500,
        batch_size: int | str = "auto",
        alpha: float = 1.0,
        alpha_schedule: str = "const",
        beta: float = 2.0,
        beta_schedule: str = "const",
        clusternet: str = "centres",
        warmup: int | None = None,
        start_hops: int = 10,
        update_interval: int = 25,
        permute: str | None = None,
        snapshots: int = 0,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.encoder = encoder
        self.dim = dim
        self.depth = depth
        self.dropout = dropout
        self.lr = lr
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.batch_size = batch_size
        self.alpha = alpha
        self.alpha_schedule = alpha_schedule
        self.beta = beta
        self.beta_schedule = beta_schedule
        self.clusternet = clusternet
        self.warmup = warmup
        self.start_hops = start_hops
        self.update_interval = update_interval
        self.permute = permute
        self.snapshots = snapshots
        self.device = device
        self.random_state = random_state

    def _fit(self, graph: Graph, runtime: Runtime) -> np.ndarray:
        runtime.progress("filtering", 0, 1)
        self.settings_["batch_size"] = self._batch_size(graph)
        data = PointSpectrumData(
            graph,
            self.k,
            cache=runtime.cache,
            dense=self._in_batches(),
            balanced=self.features_balanced,
            progress=partial(runtime.progress, "filtering"),
        )
        module = self._module(graph, data.n_features, Ranks.of(runtime))
        module.warmup = self.settings_["warmup"] = min(module.warmup, self.epochs - 1)
        snapshots = Snapshots(self.snapshots, self.epochs)
        callbacks = [
            WeightSchedule("alpha", self.alpha_schedule, self.alpha),
            WeightSchedule("beta", self.beta_schedule, self.beta),
            *([snapshots] if self.snapshots else []),
        ]
        self.history_ = train(module, self.epochs, runtime, device=self.device, data=data, callbacks=callbacks)

        with torch.no_grad():
            self.embedding_ = module(data.features).cpu().numpy()
        if self.snapshots:
            snapshots.take(module, data.features)
            self.snapshots_ = snapshots.arrays()
        data.release()
        assert data.preprocessing is not None
        self.scaling_, self.basis_, self.gain_ = data.preprocessing
        self.weights_: dict[str, np.ndarray] = weights_of(module.encoder)
        return module.head.centres.detach().cpu().numpy()

    def _module(self, graph: Graph, n_features: int, ranks: Ranks) -> PointSpectrumModule:
        settings = {"n_features": n_features, **{name: self.settings_[name] for name in MODULE_SETTINGS}}
        if self._in_batches():
            return BatchedPointSpectrum(graph, batch_size=self.settings_["batch_size"], **settings)
        decoder = PairwiseDecoder(graph, ranks.part(graph.n_edges), ranks.size)
        return PointSpectrumModule(graph, decoder=decoder, **settings)

    def _batch_size(self, graph: Graph) -> int | str:
        if self.batch_size == "auto":
            return BATCH if not self.permute and (is_large(graph.n_nodes) or graph.n_edges > MOST_EDGES) else "full"
        if self.permute and self.batch_size != "full":
            raise InputError("permute shuffles the whole graph, so it needs batch_size=full.")
        return self.batch_size

    def _in_batches(self) -> bool:
        return self.settings_.get("batch_size", "full") != "full"

    def _embed(self, graph: Graph) -> np.ndarray:
        settings, dense = self.settings_, self._in_batches()
        preprocessing = Preprocessing(self.scaling_, self.basis_, self.gain_)
        data = PointSpectrumData(graph, settings["k"], dense=dense, preprocessing=preprocessing)
        data.setup("predict")
        encoder = build_encoder(settings["encoder"], data.n_features, settings["dim"], settings["depth"])
        encoder = restored(encoder, self.weights_)
        return (Blockwise(encoder).whole(data.features) if dense else encoder(data.features)).numpy()

    def _memberships(self, embedding: np.ndarray) -> np.ndarray:
        head = HEADS[self.settings_["clusternet"]](*self.centres_.shape).eval()
        head.start_from(as_tensor(self.centres_))
        with torch.no_grad():
            return head(as_tensor(embedding)).exp().T.numpy()
