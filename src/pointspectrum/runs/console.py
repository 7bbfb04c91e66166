"""What the command line prints. The user's text is never read as markup."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from pointspectrum.runs.manifest import Job, varying

LINE_SECONDS = 5.0


def say(text: str) -> None:
    print(text, flush=True)


def complain(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def describe(values: Mapping[str, Any], between: str = " ") -> str:
    """Settings as they would be typed."""
    return between.join(f"{key}={_cell(value)}" for key, value in values.items())


def short(path: Path) -> Path:
    """The path from the working folder, where it lies below it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@contextmanager
def progress_bar(title: str = "") -> Iterator[Callable[[str, int, int], None]]:
    """Yield a `Runtime.progress` that draws a bar on a terminal, and elsewhere writes `progress_lines`."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield progress_lines(title)
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=5)
    # A task stops its clock once it is complete, so each stage's total is given a hair more.
    task = bar.add_task(title, total=None, visible=False)
    with bar:
        yield lambda stage, done, total: bar.update(
            task, description=f"{title} {stage}".strip(), completed=done, total=total + 1e-6, visible=True
        )


def progress_lines(title: str = "") -> Callable[[str, int, int], None]:
    """A `Runtime.progress` for a log file: a line every few seconds, so a quick job writes none."""
    began = shown = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if (now := time.monotonic()) - shown >= LINE_SECONDS:
            complain(f"{title} {timedelta(seconds=round(now - began))} {stage} {done}/{total}".strip())
            shown = now

    return report


def show_result(result: Mapping[str, Any], folder: Path) -> None:
    """The table that ends a single run."""
    heading = {"method": result["method"], "dataset": result["dataset"]["name"], "task": result["task"]}
    _show([{**heading, **_scores(result)}])
    say(f"Results are in {short(folder)}")


def show_sweep(jobs: Sequence[Job], folder: Path) -> None:
    """The table that ends a sweep, then each job that did not finish, with the reason."""
    axes = varying(jobs)
    points = [{key: job.overrides.get(key, "") for key in axes} for job in jobs]
    rows, reasons = [], defaultdict(list)
    for job, point in zip(jobs, points, strict=True):
        scores = _scores(job.result) if job.result and job.status == "ok" else {}
        rows.append({"job": job.folder.name, **point, "status": job.status, **scores})
        if job.status != "ok":
            reason = job.result["error"] if job.result else "It ended without a result."
            reasons[reason].append(f"{job.folder.name} ({describe(point or job.overrides)})")
    _show(rows)
    say(f"Results are in {short(folder)}")
    for reason, names in reasons.items():
        complain(f"Job{'s' * (len(names) > 1)} {', '.join(names)}: {reason}")


def _scores(result: Mapping[str, Any]) -> dict[str, str]:
    scores = {name: "" if value is None else f"{value:.3f}" for name, value in result["metrics"].items()}
    return {**scores, "seconds": f"{result['seconds']['fit']:.1f}"}


def _cell(value: Any) -> str:
    return "null" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _show(rows: Sequence[Mapping[str, Any]]) -> None:
    names = sorted(dict.fromkeys(name for row in rows for name in row), key=lambda name: name == "seconds")
    table = Table(*names, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(_cell(row.get(name, "")) for name in names))
    # Wider than any table: a narrow terminal should wrap lines, not cut digits.
    Console(width=10_000, markup=False, emoji=False, highlight=False).print(table)
