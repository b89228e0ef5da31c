"""Differences and groups, against spm1d, simulation and k-means.

    python benchmarks/questions.py [spm1d] [alarms] [clouds] [groups]

It reads ../shared/data/benchmark. spm1d is under the GPL, so it is not among the project's extras.
"""

import csv
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import fdagui
from fdagui.resources import one_blas_thread

BENCHMARK = Path(__file__).parents[2] / "shared" / "data" / "benchmark"


def seconds(work, repeats=1):
    """The least CPU time."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def against_spm1d():
    from spm1d.stats import nonparam

    ground = fdagui.read(BENCHMARK / "test_grf_speed.csv.gz")
    knee = fdagui.read(BENCHMARK / "test_knee_flexion.csv.gz")

    def two_groups(by):
        levels = knee.target(by).values
        return nonparam.ttest2(knee.values[levels == 1], knee.values[levels == 0])

    tests = [
        (ground, "condition", nonparam.anova1(ground.values, ground.columns["condition"])),
        (ground, "speed", nonparam.regress(ground.values, ground.columns["speed"])),
        (knee, "factor_a", two_groups("factor_a")),
        (knee, "factor_b", two_groups("factor_b")),
    ]
    print("test        statistic differs by   threshold (spm1d)   regions (spm1d)")
    for data, by, peer in tests:
        tails = {} if by == "condition" else {"two_tailed": True}
        theirs = peer.inference(0.05, iterations=10_000, **tails)
        ours = fdagui.analyse("differ", data, by=by)
        error = np.nanmax(np.abs(ours.statistic[0] - peer.z) / np.abs(peer.z).max())
        regions = [(each["start"], each["stop"]) for each in ours.summary["regions"]]
        found = sorted(
            tuple((data.x[0] + np.round(c.endpoints, 1)).tolist()) for c in theirs.clusters
        )
        limit = np.max(theirs.zstar)
        print(f"{by:10}  {error:20.1e}   {ours.threshold:9.3f} ({limit:.3f})   {regions} ({found})")
    theirs = seconds(lambda: tests[0][2].inference(0.05, iterations=10_000), 3)
    analyse = partial(fdagui.analyse, "differ", ground, by="condition")
    for name, work in (
        ("10,000 permutations", analyse),
        ("with every view", lambda: analyse().complete()),
    ):
        ours = seconds(work, 7)
        print(f"{name}: {ours:.3f} s against {theirs:.2f} s, {theirs / ours:.0f}×")


def wiggles(rng, count, channels=1):
    """Smooth random curves of 50 points, with noise."""
    shapes = np.sin(np.outer(np.arange(1, 7), np.linspace(0, np.pi, 50))) / np.arange(1, 7)[:, None]
    smooth = rng.normal(size=(count, channels, 6)) @ shapes
    return (smooth + 0.1 * rng.normal(size=smooth.shape)).swapaxes(1, 2)


def null_experiment(design, rng):
    """Data with no effect of 'by'."""
    subject = np.arange(12).repeat(5)
    if design in ("two groups", "three groups, three channels"):
        groups = 2 if design == "two groups" else 3
        values, columns = wiggles(rng, 24, 2 * groups - 3), {"by": np.arange(24) % groups}
    elif design == "a number":
        values, columns = wiggles(rng, 24), {"by": rng.normal(size=24)}
    elif design == "a small group with twice the spread":
        by = np.arange(40) < 10
        values, columns = wiggles(rng, 40) * (1 + by)[:, None, None], {"by": by.astype(int)}
    elif design.startswith("replicates"):
        values = wiggles(rng, 12)[subject] + 0.3 * wiggles(rng, 60)
        columns = {"by": subject % 2} | ({} if "unmarked" in design else {"who": subject})
    else:
        conditions = 2 if design == "paired, with trials" else 3
        cells = np.arange(12 * conditions).repeat(3)
        subject = cells // conditions
        values = wiggles(rng, 12)[subject] + 0.5 * wiggles(rng, cells.max() + 1)[cells]
        values += 0.3 * wiggles(rng, len(cells))
        columns = {"by": cells % conditions, "who": subject}
    return fdagui.Dataset.from_arrays(values, columns=columns)


def false_alarms(runs=2000):
    test = partial(fdagui.analyse, "differ", by="by", permutations=999)
    for design in (
        "two groups", "three groups, three channels", "a number",
        "a small group with twice the spread", "replicates", "replicates, unmarked",
        "paired, with trials", "three conditions, with trials",
    ):  # fmt: skip
        rng = np.random.default_rng(0)
        alarms = [
            test(null_experiment(design, rng), seed=k).summary["p_value"] <= 0.05
            for k in range(runs)
        ]
        print(f"{design:36} {np.mean(alarms):.1%} of {runs:,}", flush=True)


def clouds(runs=200):
    for count, copies in ((12, 1), (30, 1), (100, 1), (20, 3)):
        rng, none = np.random.default_rng(0), 0
        for seed in range(runs):
            values = wiggles(rng, count).repeat(copies, axis=0)
            values += 0.1 * wiggles(rng, len(values)) * (copies > 1)
            result = fdagui.analyse("cluster", fdagui.Dataset.from_arrays(values), seed=seed)
            none += result.summary["clusters"] == 1
        print(f"{count} samples × {copies}: no groups in {none / runs:.1%} of {runs}", flush=True)


def k_means_with_silhouette(values):
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    cuts = [KMeans(k, n_init=10, random_state=0).fit_predict(values) for k in range(2, 11)]
    return max(cuts, key=lambda labels: silhouette_score(values, labels))


def groups(most=1000):
    from sklearn.metrics import adjusted_rand_score

    found = {}
    with (BENCHMARK / "catalog.csv").open(encoding="utf-8") as file:
        sets = [row for row in csv.DictReader(file) if row["kind"] in ("spectra", "signal")]
    for row in sets:
        data = fdagui.read(BENCHMARK / f"{row['name']}.csv.gz")
        target = data.target(row["targets"].split()[0], "classification")
        rows = np.flatnonzero(target.known & np.isfinite(data.values).all(axis=1))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:most])
        hidden, truth = fdagui.Dataset.from_arrays(data.values[rows], data.x), target.values[rows]
        started = time.process_time()
        ours = fdagui.analyse("cluster", hidden).labels
        between = time.process_time()
        theirs = k_means_with_silhouette(hidden.values)
        figures = [adjusted_rand_score(truth, labels) for labels in (ours, theirs)]
        figures += [between - started, time.process_time() - between]
        found.setdefault((row["half"], row["kind"]), []).append(figures)
        print(f"{row['name']:34}", *(f"{each:6.2f}" for each in figures), flush=True)
    print("adjusted Rand index and seconds: fdagui, k-means, fdagui, k-means")
    for key, rows in (*sorted(found.items()), (("all",), sum(found.values(), []))):  # noqa: RUF017
        print(
            f"{' '.join(key):16} {len(rows):2} sets", *(f"{x:6.3f}" for x in np.mean(rows, axis=0))
        )


if __name__ == "__main__":
    parts = {"spm1d": against_spm1d, "alarms": false_alarms, "clouds": clouds, "groups": groups}
    with one_blas_thread:
        for name in sys.argv[1:] or parts:
            parts[name]()
