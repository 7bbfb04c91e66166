"""The processes of a distributed fit, which share out the work on arrays with a row for each node.

Every process runs the same code, and sees every array whole. But no process holds one: it lies in a nameless file,
of which each host has one copy that all its processes map. A process computes only its own blocks of rows, and
`torch.distributed` carries them to the other hosts. So hosts need no common file system, and never write to one file.

Code that runs under `teamwork` keeps two rules:

- It writes to such an array only through `fill`, on which `stacked` and `changed_` in `arrays.rows` build. A bare
  `array.mul_(2)` would be applied once by every process on the host.
- All processes make the same calls in the same order. What they work out separately, and could round differently on
  another processor, goes through `agreed` if it decides a branch, a sign or an order.
"""

import copyreg
import io
import os
import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import torch
import torch.distributed as dist
from torch import Tensor

from pointspectrum.arrays.blocks import CACHE_LINE, allocate, is_large, mapping, preferring_files, scratch_file, spans
from pointspectrum.errors import InputError

T = TypeVar("T")

# One process may read a large graph long after another has. A process that dies is noticed by other means.
PATIENCE = timedelta(hours=2)
SMALL_BYTES = 1 << 20  # an array below this size is sent to each process, rather than mapped


class Alone:
    """A team of one process, which does everything itself."""

    def shares(self, n_rows: int) -> bool:
        """Whether the processes map a new array of so many rows, and fill it together."""
        return False

    def holds(self, array: Tensor) -> bool:
        """Whether this is such an array, or a part of one."""
        return False

    def allocate(self, size: int) -> np.ndarray:
        """Uninitialised bytes."""
        return allocate((size,), np.uint8)

    def own(self, tasks: Sequence[T]) -> Sequence[T]:
        """This process's share of the tasks."""
        return tasks

    def fill(self, array: Tensor, write: Callable[[slice], Any]) -> Tensor:
        """The array, after one process has called `write` for each of its blocks. In that call it is alone."""
        for span in spans(len(array)):
            write(span)
        return array

    def total(self, part: Tensor) -> Tensor:
        """The sum over the processes."""
        return part

    def agreed(self, value: T) -> T:
        """Rank zero's value."""
        return value

    def once_per_host(self, compute: Callable[[], T]) -> T:
        """What `compute` returns in the host's first process, with its large arrays mapped by all, only to be read.

        `compute` must not draw from torch's random state, which has to stay the same in every process.
        """
        return compute()


class Team(Alone):
    """The processes of torch's default group. They talk over gloo groups of their own, since that one may be NCCL."""

    def __init__(self) -> None:
        self.rank, self.size = dist.get_rank(), dist.get_world_size()
        options: dict[str, Any] = {"backend": "gloo", "timeout": PATIENCE}
        self.everyone = dist.new_group(**options)
        hosts: list[Any] = [None] * self.size
        dist.all_gather_object(hosts, _host(), self.everyone)
        self.first_of = [hosts.index(host) for host in hosts]  # for each rank, the first rank on its host
        self.first, firsts = self.first_of[self.rank], sorted(set(self.first_of))
        by_host = [[rank for rank in range(self.size) if self.first_of[rank] == first] for first in firsts]
        self.neighbours = dist.new_subgroups_by_enumeration(by_host, **options)[0]
        self.couriers = dist.new_group(firsts, **options) if len(firsts) > 1 else None
        self._mapped: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()  # by address

    def close(self) -> None:
        for group in (self.couriers, self.neighbours, self.everyone):
            if group is not None:
                dist.destroy_process_group(group)

    def shares(self, n_rows: int) -> bool:
        return is_large(n_rows)

    def holds(self, array: Tensor) -> bool:
        return any(0 <= array.data_ptr() - start < len(mapped) for start, mapped in self._mapped.items())

    def allocate(self, size: int) -> np.ndarray:
        with ExitStack() as stack:
            file: Any = stack.enter_context(scratch_file(size)) if self.rank == self.first else None
            # The file has no name, so it cannot outlive the job. The others reach it through the first one's handle.
            handle = self._from_first(file and f"/proc/{os.getpid()}/fd/{file.fileno()}")
            mapped = mapping(file or stack.enter_context(Path(handle).open("r+b")), (size,), np.uint8)
            dist.barrier(self.neighbours)
        self._mapped[mapped.ctypes.data] = mapped
        return np.asarray(mapped)

    def own(self, tasks: Sequence[T]) -> Sequence[T]:
        # In turns, so that the processes have equal work even if the nodes are sorted by their degree.
        return tasks[self.rank :: self.size]

    def fill(self, array: Tensor, write: Callable[[slice], Any]) -> Tensor:
        if not self.holds(array):
            return super().fill(array, write)
        blocks = spans(len(array))
        dist.barrier(self.neighbours)  # until here, another process may still be reading the old rows
        with teamwork(False):
            for span in self.own(blocks):
                write(span)
        dist.barrier(self.neighbours)
        if self.couriers is not None:
            if self.rank == self.first:
                self._exchange(array, blocks)
            dist.barrier(self.neighbours)
        return array

    def total(self, part: Tensor) -> Tensor:
        dist.all_reduce(total := part.cpu().clone(memory_format=torch.contiguous_format), group=self.everyone)
        return total.to(part.device)

    def agreed(self, value: Any) -> Any:
        on_device = isinstance(value, Tensor)
        dist.broadcast_object_list(held := [value.cpu() if on_device else value], 0, self.everyone)
        return held[0].to(value.device) if on_device else held[0]

    def once_per_host(self, compute: Callable[[], T]) -> T:
        layout = _Layout()
        if self.rank == self.first:
            with teamwork(False), preferring_files():
                layout.add(compute())
        stream, places, size = self._from_first((layout.stream.getvalue(), layout.places, layout.size))
        mapped = self.allocate(size) if size else np.empty(0, np.uint8)
        for place, values in layout.arrays.values():
            mapped[place] = values
        dist.barrier(self.neighbours)
        return pickle.loads(stream, buffers=[mapped[place].data for place in places])

    def _from_first(self, value: Any) -> Any:
        dist.broadcast_object_list(held := [value], self.first, self.neighbours)
        return held[0]

    def _exchange(self, array: Tensor, blocks: list[slice]) -> None:
        """Send the blocks that this host wrote to the other hosts, and take theirs."""
        for number, span in enumerate(blocks):
            block = array[span].contiguous()
            dist.broadcast(block.view(torch.uint8), self.first_of[number % self.size], self.couriers)
            array[span] = block


class _Layout:
    """An object as a pickle `stream` without its large arrays, and the `places` of those in one file of `size`."""

    def __init__(self) -> None:
        self.stream, self.size = io.BytesIO(), 0
        self.places: list[slice] = []
        self.arrays: dict[tuple[int, int], tuple[slice, np.ndarray]] = {}

    def add(self, value: Any) -> None:
        pickler = pickle.Pickler(self.stream, 5, buffer_callback=self._place)
        # pandas would first copy each of its Arrow columns, one of which may hold all the features.
        own = {pd.arrays.ArrowExtensionArray: lambda column: (type(column), (column.__arrow_array__(),))}
        pickler.dispatch_table = copyreg.dispatch_table | own
        pickler.dump(value)

    def _place(self, buffer: pickle.PickleBuffer) -> bool:
        """Give a large buffer a place, the same for two views of one memory. Returns whether it stays in the stream."""
        values = np.frombuffer(buffer.raw(), np.uint8)
        if len(values) < SMALL_BYTES:
            return True
        if (memory := (values.ctypes.data, len(values))) not in self.arrays:
            self.arrays[memory] = slice(self.size, self.size + len(values)), values
            self.size += len(values) + -len(values) % CACHE_LINE
        self.places.append(self.arrays[memory][0])
        return False


_ALONE = Alone()
_current: ContextVar[Alone] = ContextVar("team")


def team() -> Alone:
    """The team of the `teamwork` block that this code runs in. Outside one, the process is alone."""
    return _current.get(_ALONE)


@contextmanager
def teamwork(distributed: bool) -> Iterator[None]:
    """Within the block, `team()` is all the processes of torch's default group, or else this one alone."""
    with ExitStack() as stack:
        members = _ALONE
        if distributed:
            require_process_group()
            stack.callback((members := Team()).close)
        stack.callback(_current.reset, _current.set(members))
        yield


def require_process_group() -> None:
    if not dist.is_initialized():
        raise InputError("A distributed fit needs a process group. Call torch.distributed.init_process_group first.")


def _host() -> str:
    """A name that processes share only if they can open each other's files through /proc, which takes Linux."""
    try:
        spaces = [str(Path("/proc/self/ns", kind).readlink()) for kind in ("pid", "user", "net")]
        return " ".join([Path("/proc/sys/kernel/random/boot_id").read_text(), *spaces])
    except OSError:
        return uuid.uuid4().hex
