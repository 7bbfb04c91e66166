import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Set before torch loads: parallel workers with a thread pool each would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
if (SHARED / "data").is_dir():
    os.environ.setdefault("POINTSPECTRUM_DATA", str(SHARED / "data"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the benchmark graphs and sample files in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["POINTSPECTRUM_CACHE"] = str(tmp_path_factory.mktemp("cache"))
