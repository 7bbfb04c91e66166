"""An encoder on some of the nodes at a time, with the result that it has on the whole graph."""

from functools import partial

import torch
from torch import Tensor, nn

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import stacked, summed
from pointspectrum.errors import InputError
from pointspectrum.filters.factored import FilteredFeatures
from pointspectrum.nn.encoders.cnn import NodeConvolution
from pointspectrum.nn.layers import Features, Transmission

PROBES = 4096  # the nodes that estimate a deep layer's mean

Nodes = slice | Tensor


class Blockwise(nn.Module):
    """Gives each layer of a sequential encoder what it needs of the nodes that were not asked for.

    A convolution gets its neighbours' rows. A transmission layer gets the whole graph's mean. In the first layer that
    is a constant. Deeper down it moves with the weights: there it is the mean of a fixed set of probe nodes,
    which carries the gradient, plus an offset that `refresh` sets so that the sum is exact.
    """

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.layers = nn.ModuleList(encoder if isinstance(encoder, nn.Sequential) else [encoder])
        self.deep = []
        for place, layer in enumerate(self.layers):
            if place and isinstance(layer, Transmission):
                self.deep.append(place)
                self.register_buffer(f"offset{place}", torch.zeros(len(layer.weight)))
        self._probes: Tensor | None = None

    def forward(self, features: FilteredFeatures, nodes: Nodes) -> Tensor:
        return self._output(len(self.layers), features, nodes)

    @torch.no_grad()
    def whole(self, features: FilteredFeatures) -> Tensor:
        """Every node's embedding. It leaves the probes' offsets as they were."""
        kept = {place: self._offset(place).clone() for place in self.deep}
        self.refresh(features)
        z = stacked(lambda span: self(features, span), features.shape[0])
        for place, offset in kept.items():
            self._offset(place).copy_(offset)
        return z

    @torch.no_grad()
    def refresh(self, features: FilteredFeatures) -> None:
        """Make the deep transmission layers' means exact for the weights as they stand."""
        n_nodes = features.shape[0]
        for place in self.deep:
            total = summed(partial(self._sum, place, features), n_nodes)
            self._offset(place).copy_(total / n_nodes - self._probed(place, features))

    @torch.no_grad()
    def check(self, features: FilteredFeatures) -> None:
        """Refuse an encoder that mixes nodes in some other way, which mini-batches would silently change."""
        count, training = min(features.shape[0], 8), self.training
        among_many, among_few = (self.eval()(features, slice(0, stop))[: count // 2] for stop in (count, count // 2))
        self.train(training)
        if not torch.allclose(among_many, among_few, 1e-3, 1e-4, equal_nan=True):
            raise InputError("This encoder mixes the nodes of a batch, so it needs batch_size=full.")

    def _offset(self, place: int) -> Tensor:
        return self.get_buffer(f"offset{place}")

    def _sum(self, place: int, features: FilteredFeatures, nodes: Nodes) -> Tensor:
        return self._output(place, features, nodes).sum(0)

    def _probed(self, place: int, features: FilteredFeatures) -> Tensor:
        if self._probes is None:
            n_nodes = features.shape[0]
            self._probes = torch.arange(n_nodes)[sample(n_nodes, PROBES)].to(features.column_means.device)
        return self._output(place, features, self._probes).mean(0)

    def _output(self, depth: int, features: FilteredFeatures, nodes: Nodes) -> Tensor:
        """What the first `depth` layers make of the nodes."""
        layer, place = self.layers[depth - 1], depth - 1

        def below(nodes: Nodes) -> Features:
            return self._output(place, features, nodes) if place else features.rows(nodes)

        if isinstance(layer, NodeConvolution):
            before, after = layer.neighbours(features.shape[0], features.column_means.device)[:, nodes]
            return layer.combine(*map(below, (nodes, before, after)))  # type: ignore[arg-type]
        if place in self.deep:
            return layer(below(nodes), self._probed(place, features) + self._offset(place))
        return layer(below(nodes))
