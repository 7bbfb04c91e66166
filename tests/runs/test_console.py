import time

from pointspectrum.runs import console


def test_a_log_gets_the_stage_now_and_then_even_without_steps_and_nothing_afterwards(monkeypatch, capsys):
    monkeypatch.setattr(console, "LINE_SECONDS", 0.01)
    with console.progress_bar("Job 3") as report:
        report("[bold]reading", 0, 1)
        while "[bold]reading 0/1" not in (lines := capsys.readouterr().err):
            time.sleep(0.01)
    assert lines.startswith("Job 3 0:00:")
    time.sleep(0.05)
    capsys.readouterr()
    time.sleep(0.05)
    assert capsys.readouterr().err == ""
