"""`trainer=ddp` on two hosts, against one process. `make test-hosts` runs it.

The hosts are two network namespaces with one cable between them and no other connection. Each has its own scratch
folder. The graph is large enough for its rows to be shared out.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pointspectrum.metrics import agreement
from pointspectrum.results.record import read_result

RUN = Path(__file__).resolve().parents[2] / "run.py"
JOB = [RUN, "dataset=large", "dataset.nodes=70000", "dataset.groups=10", "logger=none", "hydra.run.dir=out"]
DDP = ["trainer=ddp", "trainer.device=cpu"]
ADDRESSES = ("192.0.2.1", "192.0.2.2")


class Host:
    """A network namespace, which lasts as long as the `stack`."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        folder.mkdir()
        keeper = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.pid = stack.enter_context(keeper).pid
        keeper.stdin.write(b"?")
        assert keeper.stdout.read(1) == b"?"  # only now is it in its namespace
        self.enter = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]

    def ip(self, words):
        return subprocess.check_output([*self.enter, "ip", *words.split()])

    def python(self, *words, **variables):
        variables |= {"GLOO_SOCKET_IFNAME": "cable", "POINTSPECTRUM_CACHE": str(self.folder / "scratch")}
        options = {"cwd": self.folder, "env": os.environ | variables, "stderr": subprocess.PIPE, "text": True}
        process = self.stack.enter_context(subprocess.Popen([*self.enter, sys.executable, *words], **options))
        self.stack.callback(process.terminate if "torch.distributed.run" in words else process.kill)
        return process

    def bytes_sent(self):
        return json.loads(self.ip("-json -statistics link show cable"))[0]["stats64"]["tx"]["bytes"]


@pytest.fixture
def hosts(tmp_path):
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs Linux with util-linux and iproute2")
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make network namespaces, which root has")
    with ExitStack() as stack:
        pair = Host(tmp_path / "first", stack), Host(tmp_path / "second", stack)
        pair[0].ip(f"link add cable type veth peer name cable netns {pair[1].pid}")
        for host, address in zip(pair, ADDRESSES, strict=True):
            for words in (f"address add {address}/24 dev cable", "link set cable up", "link set lo up"):
                host.ip(words)
        yield pair


# `auto` filters in bfloat16, which has steps of 0.004 below 1. Among millions of values, some are two steps apart.
@pytest.mark.parametrize(("method", "rounding"), [("auto", 1e-2), ("pointspectrum", 1e-3)])
def test_two_hosts_under_torchrun_give_the_result_of_one_process(hosts, tmp_path, method, rounding):
    job = [*JOB, f"method={method}", "epochs=40"]
    subprocess.run([sys.executable, *job, "trainer=cpu"], cwd=tmp_path, check=True)
    torchrun = ["-m", "torch.distributed.run", "--nnodes=2", f"--master-addr={ADDRESSES[0]}"]
    for process in [host.python(*torchrun, f"--node-rank={rank}", *job, *DDP) for rank, host in enumerate(hosts)]:
        errors = process.communicate(timeout=300)[1]
        assert process.returncode == 0, errors

    folders = hosts[0].folder / "out", tmp_path / "out"
    together, alone = (np.stack(pd.read_parquet(folder / "embeddings.parquet").embedding) for folder in folders)
    # The groups are of one size, so rounding decides their numbers, and the order of `auto`'s columns of votes.
    same = agreement(*(pd.read_csv(folder / "clusters.csv").cluster.to_numpy() for folder in folders))["acc"]
    apart = abs(together - alone)[:, : read_result(folders[1])["params"].get("label_free_dim")].max()
    print(f"{method}: {apart:.0e} apart, {same:.3%} in the same cluster, {hosts[1].bytes_sent():,} bytes sent")
    assert apart < rounding and same > 0.999
    assert hosts[1].bytes_sent() > alone.nbytes, "the second host has not filtered its share"
    assert not [path for path in hosts[1].folder.rglob("*") if path.is_file()]


def as_under_srun(hosts, *job):
    """A rank on each host. torchrun would itself end the others when one fails."""
    step = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_LOCALID": "0", "MASTER_ADDR": ADDRESSES[0], "MASTER_PORT": "29500"}
    return [host.python(*job, *DDP, **step, SLURM_PROCID=str(rank)) for rank, host in enumerate(hosts)]


def test_a_stale_copy_of_the_graph_on_one_host_is_refused(hosts):
    for host, last in zip(hosts, "ab", strict=True):
        (host.folder / "edges.csv").write_text(f"source,target\na,b\nb,c\nc,d\nd,{last}\n")
    first, _ = as_under_srun(hosts, RUN, "dataset=files", "dataset.edges=edges.csv", "logger=none", "hydra.run.dir=out")
    assert "Rank 1 failed: Its host has read another graph" in first.communicate(timeout=300)[1]
    assert first.returncode == 1


@pytest.mark.parametrize(("mishap", "lost"), [("killed", 1), ("killed", 0), ("silent", 1)])
def test_the_others_end_within_a_minute_of_losing_a_rank(hosts, mishap, lost):
    ranks = as_under_srun(hosts, *JOB, "epochs=100000")
    while hosts[1].bytes_sent() < 10**7:  # until they are filtering
        assert [rank.poll() for rank in ranks] == [None, None]
        time.sleep(0.1)
    if mishap == "killed":
        ranks[lost].kill()
    else:
        # No packet tells of this, so the collective just waits, as it does under NCCL after any loss.
        hosts[lost].ip("link set cable down")
    began = time.monotonic()
    for rank in (0, 1) if mishap == "silent" else (1 - lost,):
        errors = ranks[rank].communicate(timeout=60)[1]
        assert ranks[rank].returncode == 1
        assert f"Rank {1 - rank} was lost" in errors.splitlines()[-1] and "Traceback" not in errors, errors
    print(f"{mishap}: the others ended after {time.monotonic() - began:.0f} s")
    assert time.monotonic() - began < 60
