"""Whether verdicts hold on real spectra, and what measuring the design costs.

python benchmarks/design.py hidden [RECIPE]    error with the groups hidden, over that with them
python benchmarks/design.py others [RECIPE]    evidence on the sets with no known groups
python benchmarks/design.py cost               the measurement, beside a whole PLS run
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

from harness import best_time, print_table
from one_run import generated

import fdagui
from fdagui.predict.design.measure import design_of
from fdagui.predict.design.wording import description

SETS = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmark"
SEEDS = range(3)


def spectra(grouped):
    """Each set's name, data, and the arguments that predict its first target."""
    with (SETS / "catalog.csv").open(encoding="utf-8") as catalog:
        listed = [
            row for row in csv.DictReader(catalog) if row["kind"] in ("spectra", "calibration")
        ]
    for row in listed:
        data = fdagui.read(SETS / f"{row['name']}.csv.gz")
        if ("group" in data.columns) == grouped:
            task = "classification" if row["kind"] == "spectra" else "regression"
            yield row["name"], data, row["targets"].split()[0], task


def run(data, target, task, recipe, **options):
    recipe = recipe or ("pls" if task == "regression" else "plsda")
    return fdagui.evaluate(data, target, recipe, task=task, **options)


def error(result):
    return result.metrics.get("rmse") or 1 - result.metrics["accuracy"]


def hidden(recipe=None):
    for name, data, target, task in spectra(grouped=True):
        columns = {key: column for key, column in data.columns.items() if key != "group"}
        blind = replace(data, columns=columns, ids=tuple(map(str, range(len(data)))))
        told, found, naive = (
            [run(each, target, task, recipe, seed=seed, group=group) for seed in SEEDS]
            for each, group in ((data, "group"), (blind, None), (blind, "none"))
        )
        ratios = [error(a) / max(error(b), 1e-9) for a, b in zip(found, told, strict=True)]
        random = sum(map(error, naive)) / max(sum(map(error, told)), 1e-9)
        yield name, min(ratios), max(ratios), random, description(found[0].design)


def others(recipe=None):
    for name, data, target, task in spectra(grouped=False):
        found, naive = (run(data, target, task, recipe, group=group) for group in (None, "none"))
        ratio = error(found) / max(error(naive), 1e-9)
        asked = found.question.key if found.evidence == "doubtful" else ""
        yield name, f"{found.evidence} {asked}", naive.evidence, ratio, description(found.design)


def cost():
    for curves, points in ((100, 200), (1_000, 500), (10_000, 500)):
        data = generated(curves, points)
        design = best_time(lambda data=data: design_of(data, data.target("y")), runs=3)[0]
        whole = best_time(lambda data=data: fdagui.evaluate(data, "y", "pls"), runs=2)[0]
        yield f"{curves:,} × {points}", design, whole, f"{design / whole:.0%}"


HEADERS = {
    "hidden": ("set", "lowest ratio", "highest", "with random folds", "design found"),
    "others": ("set", "evidence", "with random folds", "ratio of errors", "design found"),
    "cost": ("curves", "design (s)", "whole run (s)", "share"),
}

if __name__ == "__main__":
    print_table(HEADERS[sys.argv[1]], globals()[sys.argv[1]](*sys.argv[2:]))
