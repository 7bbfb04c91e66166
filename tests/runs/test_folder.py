import threading
from concurrent.futures import ThreadPoolExecutor

from filelock import FileLock

import pointspectrum as ps

QUICK = ("dataset=karate", "epochs=3")


def test_a_finished_run_is_neither_repeated_nor_overwritten(command, contents, monkeypatch):
    first = command(*QUICK)
    before = contents(first.folder)
    monkeypatch.delattr(ps.PointSpectrum, "_fit")

    again, other, sweep = command(*QUICK), command(*QUICK, "k=1"), command("-m", *QUICK, "k=1,2")
    assert (again.code, other.code, sweep.code) == (0, 1, 1)
    assert "already finished" in again.out
    assert "other settings" in other.err
    assert contents(first.folder) == before


def test_files_of_unknown_origin_are_left_alone(command, tmp_path):
    (tmp_path / "clusters.csv").write_text("mine")
    assert command(*QUICK, folder=".").code == 1
    assert (tmp_path / "clusters.csv").read_text() == "mine"


def test_a_corrected_command_may_replace_a_failure(command):
    assert command(*QUICK, "n_clusters=99").code == 1
    assert command(*QUICK, "n_clusters=3").result["status"] == "ok"


def test_a_second_process_waits_for_the_folder(command, tmp_path, monkeypatch):
    lock = FileLock(tmp_path / "out" / ".lock", thread_local=False)
    with ThreadPoolExecutor() as elsewhere:
        elsewhere.submit(lock.acquire)
    monkeypatch.setattr("pointspectrum.runs.folder.say", lambda _: threading.Timer(0.1, lock.release).start())
    assert command(*QUICK).code == 0
    assert not lock.is_locked
