"""`authenticate` beside DD-SIMCA on the public sets of spectra, with the largest class as genuine.

python benchmarks/authentication.py
"""

import csv
from pathlib import Path

import numpy as np
from harness import print_table
from scipy.signal import savgol_filter
from scipy.stats import chi2
from sklearn.metrics import roc_auc_score

import fdagui

FOLDER = Path(__file__).parent.parent.parent / "shared" / "data" / "benchmark"


def snv(values):
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


VIEWS = {"raw": np.asarray, "SNV": snv, "SNV, slope": lambda v: savgol_filter(snv(v), 11, 2, 1)}


def dd_simca(train, test):
    """The full distance, and its 95% limit, with the components that hold 95% of the variance."""
    mean = train.mean(axis=0)
    _, sizes, modes = np.linalg.svd(train - mean, full_matrices=False)
    count = min(
        int(np.searchsorted(np.cumsum(sizes**2), 0.95 * sum(sizes**2))) + 1, len(train) // 3
    )

    def distances(values):
        scores = (values - mean) @ modes[:count].T
        residuals = values - mean - scores @ modes[:count]
        return np.array([(scores**2 / sizes[:count] ** 2).sum(axis=1), (residuals**2).sum(axis=1)])

    own = distances(train)
    degrees = np.maximum(np.round(2 * own.mean(axis=1) ** 2 / own.var(axis=1, ddof=1)), 1)
    return (degrees / own.mean(axis=1)) @ distances(test), chi2.ppf(0.95, degrees.sum())


def measure(entry):
    """The share of genuine test curves accepted and the AUC, for fdagui and for each DD-SIMCA."""
    data, name = fdagui.read(FOLDER / f"{entry['name']}.csv.gz"), entry["targets"].split()[0]
    target, training = data.target(name, "classification"), data.matching("split=train")
    genuine = target.values == np.bincount(target.values[training & target.known]).argmax()
    train, tested = data.take(np.flatnonzero(training & genuine)), ~training & target.known
    test, group = data.take(np.flatnonzero(tested)), "group" if "group" in data.columns else None
    said = fdagui.analyse("authenticate", train, group=group).model.assess(test).columns
    judged = [(said["distance"], said["limit"])]
    judged += [dd_simca(view(train.values), view(test.values)) for view in VIEWS.values()]
    return [
        ((distances <= limit)[genuine[tested]].mean(), roc_auc_score(~genuine[tested], distances))
        for distances, limit in judged
    ]


if __name__ == "__main__":
    with (FOLDER / "catalog.csv").open(encoding="utf-8") as file:
        sets = [entry for entry in csv.DictReader(file) if entry["kind"] == "spectra"]
    rows = []
    for half in ("develop", "confirm"):
        means = np.mean([measure(entry) for entry in sets if entry["half"] == half], axis=0)
        rows.append((half, *(f"{accepted:.1%}, {auc:.3f}" for accepted, auc in means)))
    print_table(("accepted, AUC", "fdagui", *(f"DD-SIMCA, {name}" for name in VIEWS)), rows)
