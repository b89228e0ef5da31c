"""`transfer` beside plain bias correction, with ten standards, on the public transfer sets.

python benchmarks/transfer.py [RECIPE]

Each instrument's model is moved to each other instrument, for every target. A third of the samples
are the test set, and the errors of five draws of standards from the rest are pooled.
"""

import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from harness import print_table

import fdagui

FOLDER = Path(__file__).parent.parent.parent / "shared" / "data" / "benchmark"
SETS = {
    "corn": ("design", "moisture oil protein starch"),
    "tablets_idrc2002": ("design", "assay"),
    "sugarcane": ("unseen", "CP TS ADF IVOMD"),
    "wheat_idrc2016": ("unseen", "protein"),
}
STANDARDS, DRAWS = 10, 5


def instruments(name):
    data = fdagui.read(FOLDER / f"transfer_{name}.csv.gz")
    data = replace(data, ids=tuple(map(str, data.columns["group"])))
    parts = (data.where(f"instrument={each}") for each in np.unique(data.columns["instrument"]))
    return [part.take(np.argsort(part.columns["group"])) for part in parts]


def ratios(name, targets, recipe):
    """For each case: the RMSE over bias correction's, and over the RMSE that was foretold."""
    parts, rng = instruments(name), np.random.default_rng(1)
    order = rng.permutation(len(parts[0]))
    test, train = order[: len(order) // 3], order[len(order) // 3 :]
    for target in targets.split():
        models = [fdagui.fit(part.take(train), target, recipe, group="none") for part in parts]
        truth = parts[0].columns[target][test]
        for source, destination in permutations(range(len(parts)), 2):
            model, old, new = models[source], parts[source], parts[destination]
            squares = []
            for _ in range(DRAWS):
                rows = rng.choice(train, STANDARDS, replace=False)
                result = fdagui.analyse("transfer", new.take(rows), model=model, old=old.take(rows))
                bias = np.mean(model.predict(old.take(rows)) - model.predict(new.take(rows)))
                ours, plain = result.model.predict(new.take(test)), model.predict(new.take(test))
                errors = np.array([ours - truth, plain + bias - truth])
                squares.append(
                    [*np.nanmean(errors**2, axis=1), result.summary["expected_rmse"] ** 2]
                )
            ours, plain, foretold = np.sqrt(np.mean(squares, axis=0))
            yield ours / plain, ours / foretold


def row(name, use, found):
    gains, honesty = np.array(found).T
    means = (f"{np.exp(np.log(each).mean()):.2f}" for each in (gains, honesty))
    return name, use, len(gains), next(means), f"{gains.max():.2f}", next(means)


if __name__ == "__main__":
    recipe = sys.argv[1] if len(sys.argv) > 1 else "pls"
    found = {name: list(ratios(name, targets, recipe)) for name, (_, targets) in SETS.items()}
    rows = [row(name, SETS[name][0], each) for name, each in found.items()]
    rows.append(row("all", "", [case for each in found.values() for case in each]))
    header = "set", "use", "cases", "RMSE over bias correction's", "worst", "over the expected RMSE"
    print_table(header, rows)
