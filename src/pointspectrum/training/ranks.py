"""The processes that train one model under DDP.

All of them see the graph and draw the same batch. Each scores its own part, weighted so that the mean of their
gradients is the gradient of one process alone. So their number changes a result only by rounding.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor

from pointspectrum.arrays.team import require_process_group
from pointspectrum.training.runtime import Runtime


@dataclass(frozen=True)
class Ranks:
    """This process's `rank` among `size`. The default is a process on its own."""

    rank: int = 0
    size: int = 1

    @classmethod
    def of(cls, runtime: Runtime) -> "Ranks":
        if not runtime.distributed:
            return cls()
        require_process_group()
        return cls(dist.get_rank(), dist.get_world_size())

    def part(self, count: int) -> slice:
        """This process's part of `count` things.

        Examples
        --------
        >>> [Ranks(rank, 2).part(5) for rank in (0, 1)]
        [slice(0, 2, None), slice(2, 5, None)]
        """
        return slice(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def total(self, part: Tensor) -> Tensor:
        """The sum over the processes, with its gradient."""
        return part if self.size == 1 else _Total.apply(part)

    def averaged(self, terms: Mapping[str, Tensor | float]) -> Mapping[str, Tensor | float]:
        """The terms, with each tensor as its mean over the processes."""
        if self.size == 1:
            return terms
        tensors = {name: term for name, term in terms.items() if isinstance(term, Tensor)}
        return {**terms, **dict(zip(tensors, self.total(torch.stack([*tensors.values()])) / self.size, strict=True))}

    def placement(self, device: torch.device, find_unused: bool) -> dict[str, Any]:
        """The Trainer's arguments. The environment is named, or Lightning would take any SLURM job for DDP."""
        devices = [torch.cuda.current_device()] if device.type == "cuda" else 1
        if self.size == 1:
            return {"devices": devices, "plugins": [LightningEnvironment()]}
        # The buffers are the graph, which every process has already.
        strategy = _Strategy(
            cluster_environment=_Started(), broadcast_buffers=False, find_unused_parameters=find_unused
        )
        return {"devices": devices, "num_nodes": self.size, "strategy": strategy}


class _Total(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, part: Tensor) -> Tensor:
        dist.all_reduce(total := part.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _Total.apply(grad)


class _Started(LightningEnvironment):
    """A process group that is already up, with each process as a node of one device."""

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return 0

    def node_rank(self) -> int:
        return dist.get_rank()


class _Strategy(DDPStrategy):
    """DDP in which only gradients and the learner's own sums pass between the processes.

    Lightning has no setting for either override, and without them a SIGTERM or a checkpoint can hang the job.
    """

    @property
    def world_size(self) -> int:
        """Above 1, Lightning broadcasts a SIGTERM flag in every step and from inside its signal handler, where the
        broadcast can be mistaken for another message. At 1, rank zero acts on signals alone.
        """
        return 1

    def barrier(self, *args: Any, **kwargs: Any) -> None:
        """Rank zero saves checkpoints by its own clock, so the others cannot wait for it."""
