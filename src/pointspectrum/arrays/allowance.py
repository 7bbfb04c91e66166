"""How much memory this process may take: the least that its user, its SLURM job and its container allow."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pointspectrum.errors import InputError

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def memory_allowance() -> float:
    """The limit in bytes, or infinity. The tasks that a SLURM job has on one node share that node's limits."""
    shared = [(1 << 20) * _slurm_megabytes(), *_cgroup_limits()]
    limits = [1e9 * _number("POINTSPECTRUM_MEMORY"), *(limit / _tasks_on_this_node() for limit in shared)]
    return min(filter(None, limits), default=math.inf)


def data_limit() -> float:
    """`ulimit -d` in bytes, or infinity. Linux counts all reserved private memory against it, used or not."""
    if sys.platform != "linux":
        return math.inf
    import resource

    limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    return math.inf if limit == resource.RLIM_INFINITY else limit


def _cgroup_limits() -> Iterator[int]:
    """The limits on this process's control group and on those above it, which is how Linux enforces them."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        # Version 2 of cgroups names no controller. Version 1 has a folder for each.
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):
                    yield int((_CGROUPS / controller / folder / name).read_text())


def _slurm_megabytes() -> float:
    """What the job has on this node, however it asked for it. 0 means no limit."""
    cpus = _number("SLURM_CPUS_ON_NODE") or _tasks_on_this_node() * (_number("SLURM_CPUS_PER_TASK") or 1)
    return (
        _number("SLURM_MEM_PER_NODE")
        or _number("SLURM_MEM_PER_CPU") * cpus
        or _number("SLURM_MEM_PER_GPU") * _number("SLURM_GPUS_ON_NODE")
    )


def _tasks_on_this_node() -> int:
    """srun lists the tasks node by node: `4(x2),1` is four on each of two nodes, and one on a third."""
    listed = os.environ.get("SLURM_STEP_TASKS_PER_NODE") or os.environ.get("SLURM_NTASKS_PER_NODE", "")
    runs = re.findall(r"(\d+)(?:\(x(\d+)\))?", listed)
    tasks = [int(count) for count, nodes in runs for _ in range(int(nodes or 1))] or [1]
    return max(1, tasks[min(int(_number("SLURM_NODEID")), len(tasks) - 1)])


def _number(variable: str) -> float:
    """The variable's value, or 0 where it is not set."""
    try:
        return float(os.environ.get(variable) or 0)
    except ValueError:
        raise InputError(f"{variable} is {os.environ[variable]!r}. Give a plain number, such as 8.") from None
