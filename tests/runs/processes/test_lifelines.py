"""A process that is stuck, as in a collective under NCCL, must end when another is lost."""

import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from pointspectrum.runs.processes.lifelines import Lifelines

STUCK = """
import sys, time
from pointspectrum.runs.processes import lifelines
lifelines.GRACE_SECONDS = 0.1
lifelines.Lifelines.connect(("127.0.0.1", int(sys.argv[1])), int(sys.argv[2]))
time.sleep(600)
"""


@pytest.fixture
def job(monkeypatch):
    """Rank zero's lifelines, and two followers that are stuck."""
    monkeypatch.setattr("pointspectrum.runs.processes.lifelines.GRACE_SECONDS", 600)
    with ExitStack() as stack, socket.create_server(("127.0.0.1", 0)) as server:
        words = [sys.executable, "-c", STUCK, str(server.getsockname()[1])]
        followers = [stack.enter_context(subprocess.Popen([*words, rank], stderr=subprocess.PIPE)) for rank in "12"]
        for follower in followers:
            stack.callback(follower.kill)
        server.settimeout(60)
        yield stack.enter_context(closing(Lifelines.accept(server, 2))), followers


def test_rank_zero_passes_a_loss_on(job):
    lifelines, (first, second) = job
    second.kill()
    assert first.communicate(timeout=30)[1].startswith(b"Error: Rank 2 was lost")
    assert first.returncode == 1 and lifelines.loss.startswith("Rank 2 was lost")


@pytest.mark.parametrize(("farewell", "code"), [(True, 0), (False, 1)])
def test_followers_end_with_rank_zero_and_fail_if_it_left_without_a_word(job, farewell, code):
    lifelines, followers = job
    if farewell:
        lifelines.say()
    lifelines.close()
    assert [follower.wait(30) for follower in followers] == [code, code]
