"""Opening a large table and a large folder, beside pandas and numpy."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_time, print_table

import fdagui

CURVES, POINTS, FILES = 5_000, 1_000, 2_000

rng = np.random.default_rng(0)
x = np.arange(POINTS) * 2.0 + 400
values = rng.normal(size=(CURVES, POINTS)).cumsum(axis=1) / 30


def table(folder: Path, digits: int) -> Iterator[tuple[object, ...]]:
    path = folder / f"table{digits}.csv"
    frame = pd.DataFrame(values, columns=x)
    frame.insert(0, "class", rng.choice(["control", "treated"], CURVES))
    frame.to_csv(path, index_label="id", float_format=f"%.{digits}g")
    peer, expected = best_time(lambda: pd.read_csv(path))
    ours, data = best_time(lambda: fdagui.read(path))
    np.testing.assert_allclose(data.values, expected.iloc[:, 2:], rtol=1e-9, atol=1e-12)
    job = f"{CURVES:,} × {POINTS:,} CSV, {digits} digits"
    yield job, f"{ours:.2f} s", f"pandas.read_csv {peer:.2f} s", ours / peer, "≤ 1.5"
    tracemalloc.start()
    fdagui.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    array = f"the array {values.nbytes / 1e6:.0f} MB"
    yield f"{job}: peak memory", f"{peak / 1e6:.0f} MB", array, peak / values.nbytes, "< 5"


def long_table(folder: Path, named: bool) -> Iterator[tuple[object, ...]]:
    path, ids = folder / "long.csv", np.repeat(np.arange(FILES), POINTS)
    frame = pd.DataFrame({"id": ids, "x": np.tile(x, FILES), "value": values[:FILES].ravel()})
    frame["id"] = "s" + frame["id"].astype(str).str.zfill(4) if named else ids
    frame.to_csv(path, index=False, float_format="%.7g")
    peer, expected = best_time(
        lambda: pd.read_csv(path).pivot(index="id", columns="x", values="value")
    )
    ours, data = best_time(lambda: fdagui.read(path))
    np.testing.assert_allclose(data.values, expected, rtol=1e-9, atol=1e-12)
    job = f"{FILES:,} × {POINTS:,} long CSV, {'named' if named else 'numbered'} curves"
    yield job, f"{ours:.2f} s", f"pandas.read_csv and pivot {peer:.2f} s", ours / peer, "≤ 2"


def many_files(folder: Path) -> Iterator[tuple[object, ...]]:
    paths = [folder / ("control", "treated")[row % 2] / f"s{row}.txt" for row in range(FILES)]
    for path, curve in zip(paths, values, strict=False):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, np.c_[x, curve], fmt="%.7g", delimiter="\t")
    peer, expected = best_time(lambda: [np.loadtxt(path) for path in paths], runs=5)
    ours, data = best_time(lambda: fdagui.read(folder), runs=5)
    np.testing.assert_array_equal(data.values[0], expected[0][:, 1])
    job = f"{FILES:,} two-column files of {POINTS:,} points"
    yield job, f"{ours:.2f} s", f"numpy.loadtxt loop {peer:.2f} s", ours / peer, "≤ 2"


def rows() -> Iterator[tuple[object, ...]]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from table(Path(scratch), digits=7)
        yield from table(Path(scratch), digits=17)
        yield from long_table(Path(scratch), named=True)
        yield from long_table(Path(scratch), named=False)
        yield from many_files(Path(scratch, "folder"))


if __name__ == "__main__":
    print_table(("job", "fdagui", "peer", "ratio", "target"), rows())
