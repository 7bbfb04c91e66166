"""Early stopping that ends on the best weights."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters


class EarlyStopping(nn.Module):
    """Remembers a network's weights at the lowest loss so far. All its state is in buffers, so checkpoints hold it."""

    best: Tensor
    lowest: Tensor
    waited: Tensor

    def __init__(self, network: nn.Module, patience: int) -> None:
        super().__init__()
        self.patience = patience
        self.register_buffer("best", parameters_to_vector(network.parameters()).detach())
        self.register_buffer("lowest", torch.tensor(torch.inf))
        self.register_buffer("waited", torch.tensor(0))

    @torch.no_grad()
    def should_stop(self, network: nn.Module, loss: Tensor) -> bool:
        """Note the loss of the network's present weights, and say whether `patience` epochs brought none lower."""
        if loss < self.lowest:
            torch.cat([weight.view(-1) for weight in network.parameters()], out=self.best)
            self.lowest.copy_(loss)
            self.waited.zero_()
            return False
        return int(self.waited.add_(1)) >= self.patience

    def restore(self, network: nn.Module) -> None:
        vector_to_parameters(self.best.clone(), network.parameters())
