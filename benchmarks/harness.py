"""Timing, reference data and table printing shared by the benchmarks."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
SIZES = (60, 400), (1_000, 1_000), (10_000, 1_000), (100, 20_000)
Answer = TypeVar("Answer")
ONE_CORE = os.environ.get("FDAGUI_THREADS") == "1"


def clock() -> float:
    """On one core it counts CPU time, which other work on the machine hardly disturbs."""
    return time.process_time() + sum(os.times()[2:4]) if ONE_CORE else time.perf_counter()


def best_time(
    job: Callable[[], Answer], runs: int = 3, timer: Callable[[], float] = time.perf_counter
) -> tuple[float, Answer]:
    """The shortest time of several runs, so that imports and compilation do not count."""
    times = []
    for _ in range(runs):
        start = timer()
        answer = job()
        times.append(timer() - start)
    return min(times), answer


def data_file(name: str) -> Path:
    """A sample, or one of the public reference sets that live beside the checkout."""
    for folder in (ROOT / "sample_data", ROOT.parent / "shared" / "data" / "reference"):
        if (path := folder / f"{name}.csv").is_file():
            return path
    sys.exit(f"This benchmark needs {name}.csv in ../shared/data/reference.")


def size_names() -> list[str]:
    return [f"{curves:,} × {points:,}" for curves, points in SIZES]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, printed as each row arrives."""

    def line(cells: Sequence[object]) -> None:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |", flush=True)

    line(header)
    line(["---"] * len(header))
    for row in rows:
        line(row)
    print()
