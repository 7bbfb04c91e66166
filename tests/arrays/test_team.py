"""Real processes over loopback, against one. tests/hosts has the same across two network namespaces."""

import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np

from pointspectrum import load

FITS = Path(__file__).with_name("team_fits.py")


def test_three_ranks_on_two_hosts_fit_what_one_process_does(tmp_path, monkeypatch):
    variables = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    ranks = [subprocess.Popen([sys.executable, FITS, tmp_path, str(rank), "aba"], env=variables) for rank in range(3)]
    try:
        fits = runpy.run_path(str(FITS))
        for name in ("LARGE", "ROWS"):
            monkeypatch.setattr(f"pointspectrum.arrays.blocks.{name}", fits[name])
        alone = dict(fits["fitted"](None))
        assert [rank.wait(180) for rank in ranks] == [0, 0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    for name, expected in alone.items():
        first, *others = (load(tmp_path / str(rank) / name) for rank in range(3))
        for other in others:
            np.testing.assert_array_equal(other.embedding_, first.embedding_, name)
            np.testing.assert_array_equal(other.hierarchy_, first.hierarchy_, name)
        # `auto` filters in bfloat16, where a gradient's last bit can tip a value to the next 0.4%.
        np.testing.assert_allclose(
            first.embedding_, expected.embedding_, 0, 1e-2 if "auto" in name else 1e-5, True, name
        )
        assert (first.labels_ == expected.labels_).mean() > 0.99, name
