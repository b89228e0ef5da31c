"""How long `fdagui predict` and a PDF report take from a cold start, and how large reports get."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import best_time, data_file, print_table

import fdagui
from fdagui.report import report_formats

CASES = (
    ("tecator", "class", "bspline | fpca | svm"),
    ("tecator", "fat", "auto"),
    ("gunpoint", "class", "convolution | ridge"),
    ("basicmotions", "class", "fpca | svm"),
)


def seconds(*arguments: object) -> float:
    """Of a whole new Python process."""
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def start_up_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    model, project = folder / "m.fdamodel", folder / "p.fdaproject"
    for name, target, recipe in CASES:
        result = fdagui.evaluate(fdagui.read(data_file(name)), target, recipe)
        result.model.save(model)
        fdagui.save_project(fdagui.Project(result.data, (fdagui.Run(result),)), project)
        peer = seconds("-c", "import sklearn.svm")
        for job, arguments, most in (
            ("predict", ("predict", model, data_file(name)), 1.5),
            ("PDF report", ("report", project, "--out", folder / "r.pdf"), 4.0),
        ):
            ours = seconds("-m", "fdagui", *arguments)
            yield job, f"{name}, `{recipe}`", ours, peer, ours / peer, most


def first_run_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    """Each way of installing starts with an empty cache of compiled code."""

    def cpu_seconds(cache: Path, *arguments: object) -> float:
        command, before = [sys.executable, "-m", *map(str, arguments)], os.times()
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache)}
        subprocess.run(command, check=True, capture_output=True, env=environment)
        return sum(os.times()[2:4]) - sum(before[2:4])

    cpu_seconds(folder / "warm", "fdagui.running.warm_up")
    for name, target in (("gunpoint", "class"), ("tecator", "fat")):
        run = "fdagui", "run", data_file(name), "--target", target
        first, later = (cpu_seconds(folder / "warm", *run) for _ in range(2))
        yield name, later, first / later, cpu_seconds(folder / name, *run) / later


def size_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    data = fdagui.simulate("brownian", curves=10_000, points=1_000)
    result = fdagui.evaluate(data, "class", "snv | fpca(components=10) | lda")
    for suffix, name in report_formats().items():
        path = folder / f"large{suffix}"
        fdagui.write_report(result, path)
        yield name, path.stat().st_size / 1e6, 10


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        header = "job", "model", "seconds", "`import sklearn.svm`", "ratio", "at most"
        print_table(header, start_up_rows(Path(scratch)))
        header = "Auto on", "a later run (CPU s)", "the first, after warming up", "without that"
        print_table(header, first_run_rows(Path(scratch)))
        print_table(("report on 10,000 × 1,000", "MB", "at most"), size_rows(Path(scratch)))
