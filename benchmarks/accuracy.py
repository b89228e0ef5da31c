"""Auto's test error on the public sets in ../shared/data/benchmark, beside their baselines.

python benchmarks/accuracy.py [--half develop|confirm] [--keep FOLDER] [--each]

With --keep, each set's result is stored in FOLDER as it ends, and a later run goes on from there.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ROOT, print_table

import fdagui

FOLDER = ROOT.parent / "shared" / "data" / "benchmark"
BASELINES = {
    "signal": {"auto_0_1": "version 0.1", "minirocket": "MiniRocket", "hc2": "HIVE-COTE 2"},
    "spectra": {"auto_0_1": "version 0.1", "pls": "PLS-DA", "expert_pls": "searched PLS-DA"},
    "calibration": {"auto_0_1": "version 0.1", "expert_pls": "searched PLS"},
}
TITLES = {
    "signal": "signals, mean error",
    "spectra": "spectra, mean error",
    "calibration": "calibrations, RMSE over tuned PLS's (geometric mean)",
}


def score(entry):
    """On the set's own split, for its first target."""
    data = fdagui.read(FOLDER / f"{entry.name}.csv.gz")
    numbers, start = entry.kind == "calibration", time.process_time()
    result = fdagui.evaluate(
        data,
        entry.targets.split()[0],
        task="regression" if numbers else "classification",
        test="split=test",
        group="group" if "group" in data.columns else None,
        balance="off",
    )
    error = result.metrics["rmse"] if numbers else 1 - result.metrics["accuracy"]
    return {"auto": error, "seconds": time.process_time() - start}


def kept_or_scored(entry, folder):
    path = folder and folder / f"{entry.name}.json"
    if path and path.exists():
        return json.loads(path.read_text())
    found = score(entry)
    print(entry.name, f"{found['auto']:.4g} in {found['seconds']:.1f} s", file=sys.stderr)
    if path:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found))
    return found


def summary(sets, kind):
    columns = ["auto", *BASELINES[kind]]
    halves = list(sets.groupby("half", sort=False))
    for half, part in sorted(halves, reverse=True) + [("both", sets)] * (len(halves) > 1):
        if kind == "calibration":
            means = np.exp(np.log(part[columns].div(part["pls"], axis=0)).mean())
        else:
            means = part[columns].mean()
        yield half, len(part), *(f"{mean:.3f}" for mean in means), f"{part.seconds.median():.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("develop", "confirm"))
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--each", action="store_true", help="also print a row for each set")
    asked = parser.parse_args()
    if not FOLDER.is_dir():
        sys.exit("This benchmark needs ../shared/data/benchmark.")
    sets = pd.read_csv(FOLDER / "catalog.csv").query("kind in @BASELINES")
    sets = sets[sets.half == asked.half] if asked.half else sets
    found = [kept_or_scored(entry, asked.keep) for entry in sets.itertuples()]
    sets = sets.join(pd.DataFrame(found, index=sets.index))
    for kind, baselines in BASELINES.items():
        part, names = sets[sets.kind == kind], ("Auto", *baselines.values())
        print_table((TITLES[kind], "sets", *names, "median CPU s"), summary(part, kind))
        if asked.each:
            print_table(("set", *names), part[["name", "auto", *baselines]].to_numpy())


if __name__ == "__main__":
    main()
