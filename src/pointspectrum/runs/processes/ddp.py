"""`trainer=ddp`: the processes of one job. Rank zero does all that a job does; the others only help it to fit.

Lightning would start them by running the command again, which in a sweep runs the whole sweep again. So rank zero
starts them itself, unless srun or torchrun already has, and sends them the job's settings.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
import torch.distributed as dist
from hydra.core.utils import env_override
from pytorch_lightning.plugins.environments import SLURMEnvironment

from pointspectrum.arrays.team import PATIENCE
from pointspectrum.errors import InputError, TrainingError
from pointspectrum.runs.execution import load_data, perform
from pointspectrum.runs.mistakes import explain
from pointspectrum.runs.processes.launched import Peers, started_peers
from pointspectrum.runs.processes.lifelines import Lifelines
from pointspectrum.runs.settings import Call, Settings
from pointspectrum.training.devices import resolve_device
from pointspectrum.training.runtime import Runtime

MEETING = timedelta(minutes=5)


@contextmanager
def leading(settings: Settings, processes: int | None, checkpoints: Path) -> Iterator[dict[str, Any]]:
    """Gather the processes round rank zero, and yield the fields of a `Runtime` that fits across them."""
    on_gpu = resolve_device(settings.device).type == "cuda"
    with ExitStack() as stack:
        if peers := started_peers():
            store = _meeting_place(peers)
        else:
            peers = Peers(0, processes or (torch.cuda.device_count() if on_gpu else 2), 0)
            if on_gpu and peers.size > torch.cuda.device_count():
                raise InputError(f"trainer.devices is {peers.size}, but torch finds {torch.cuda.device_count()} GPUs.")
            store = stack.enter_context(_local_followers(peers.size))
        store.set("job", json.dumps({"settings": asdict(settings), "checkpoints": str(checkpoints.absolute())}))
        stack.enter_context(_group(store, peers, on_gpu))
        yield {"distributed": True, "disband": stack.close}


def dismiss() -> None:
    """Tell the processes that srun or torchrun started that rank zero has nothing to train."""
    if peers := started_peers():
        _meeting_place(peers).set("job", "null")


def follow(peers: Peers, store: dist.Store | None = None) -> None:
    """Work beside rank zero until its fit ends, and write nothing. It reports an error that happens here.

    Raises `RankLost` if another process is lost.
    """
    try:
        store = store or _meeting_place(peers)
        store.wait(["job"], PATIENCE)
        job = json.loads(store.get("job"))
    except dist.DistError as error:
        raise RankLost("Rank 0 cannot be reached.") from error
    if not job:
        return
    fields = job["settings"]
    settings = Settings(**fields | {name: Call(**fields[name]) for name in ("dataset", "method", "task")})
    runtime = Runtime(
        callbacks=[_OutlastSigterm()], checkpoints=Path(job["checkpoints"]), distributed=True, disband=_disband
    )
    try:
        with _group(store, peers, resolve_device(settings.device).type == "cuda"), suppress(_Disbanded):
            perform(settings, load_data(settings, announce=lambda text: None, distributed=True), runtime)
    except RankLost:
        raise
    except Exception:
        return


class RankLost(TrainingError):
    """Another process of the job died or failed."""


class _Disbanded(BaseException):
    """Ends a follower's job after the fit, since rank zero does the rest alone."""


def _disband() -> None:
    raise _Disbanded


class _OutlastSigterm(pl.Callback):
    """SLURM signals every task. A follower carries on until rank zero has saved its checkpoint and gone."""

    def on_train_start(self, *_: Any) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


@contextmanager
def _group(store: dist.Store, peers: Peers, on_gpu: bool) -> Iterator[None]:
    """torch's default process group, with lifelines that end this process if it waits there for one that is gone."""
    with closing(_lifelines(store, peers)) as lifelines:
        try:
            if on_gpu:
                # SLURM may show each task only its own GPU.
                torch.cuda.set_device(peers.local_rank % torch.cuda.device_count())
            backend = "nccl" if on_gpu else "gloo"
            dist.init_process_group(backend, store=store, rank=peers.rank, world_size=peers.size, timeout=PATIENCE)
            yield
            dist.barrier()
        except BaseException as error:
            # gloo's own errors are plain RuntimeErrors. They may come a moment before the news of their cause.
            cut_off = isinstance(error, dist.DistError) or (isinstance(error, RuntimeError) and "gloo" in str(error))
            if cut_off and lifelines.lost.wait(5) and lifelines.loss:
                raise RankLost(lifelines.loss) from error
            if peers.rank:
                lifelines.say(f"Rank {peers.rank} failed: {explain(error)}")
            raise
        finally:
            lifelines.say()
            if dist.is_initialized():
                dist.destroy_process_group()


def _lifelines(store: dist.Store, peers: Peers) -> Lifelines:
    """They go where the store is: to rank zero's host, or over loopback if it started the followers itself."""
    local = not isinstance(store, dist.TCPStore)
    if peers.rank:
        return Lifelines.connect(("127.0.0.1" if local else _first_host(), int(store.get("lifeline"))), peers.rank)
    both = not local and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both else socket.AF_INET
    with socket.create_server(("127.0.0.1" if local else "", 0), family=family, dualstack_ipv6=both) as server:
        server.settimeout(MEETING.total_seconds())
        store.set("lifeline", str(server.getsockname()[1]))
        try:
            return Lifelines.accept(server, peers.size - 1)
        except TimeoutError:
            raise RankLost(f"Not all {peers.size} ranks have joined rank 0.") from None


def _first_host() -> str:
    return os.environ.get("MASTER_ADDR") or SLURMEnvironment.resolve_root_node_address(
        os.environ["SLURM_STEP_NODELIST"]
    )


def _meeting_place(peers: Peers) -> dist.Store:
    """The store of processes that srun or torchrun started. torchrun serves one itself."""
    variables = os.environ
    port = int(variables.get("MASTER_PORT") or 15_000 + int(variables["SLURM_JOB_ID"]) % 10_000)
    return dist.TCPStore(
        _first_host(), port, peers.size, peers.rank == 0 and "TORCHELASTIC_RUN_ID" not in variables, MEETING
    )


@contextmanager
def _local_followers(size: int) -> Iterator[dist.Store]:
    """Start the other ranks on this machine, with a share of its threads each. They talk over loopback alone."""
    threads, loopback = torch.get_num_threads(), socket.if_nameindex()[0][1]
    share = max(1, threads // size)
    with ExitStack() as stack:
        stack.enter_context(env_override({"GLOO_SOCKET_IFNAME": loopback, "NCCL_SOCKET_IFNAME": loopback}))
        path = str(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "store")
        store, followers = dist.FileStore(path), []
        for rank in range(1, size):
            command = [sys.executable, "-P", "-m", __name__, path, str(rank), str(size), str(share)]
            # In a session of its own, a follower misses Ctrl-C. It ends when rank zero closes its input.
            followers.append(
                stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
            )
        for rank, follower in enumerate(followers, 1):
            while not store.check([f"ready {rank}"]):
                with suppress(subprocess.TimeoutExpired):
                    raise TrainingError(f"Rank {rank} ended with code {follower.wait(0.1)} before it could train.")
        torch.set_num_threads(share)
        stack.callback(torch.set_num_threads, threads)
        yield store


def _follow_parent(path: str, rank: int, size: int, threads: int) -> None:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    torch.set_num_threads(threads)
    store = dist.FileStore(path)
    store.set(f"ready {rank}", "")
    with suppress(RankLost):  # rank zero reports it
        follow(Peers(rank, size, rank), store)


if __name__ == "__main__":
    _follow_parent(sys.argv[1], *map(int, sys.argv[2:]))
