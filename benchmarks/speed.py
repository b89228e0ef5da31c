"""Whole analyses through `fdagui.evaluate`, beside peer libraries on the same splits and grids.

python benchmarks/speed.py [WORD]    only the jobs whose recipe or peer holds WORD
"""

import sys

import numpy as np
import peers
from comparison import folds_of, peer_time
from harness import best_time, clock, data_file, print_table
from one_run import generated

import fdagui

LARGE, FOLDS = (1000, 500), "kfold:5"
SKFDA, GRID = "scikit-fda", "scikit-fda, GridSearchCV"
SVM = "fpca(components=[1..10]) | svm(kernel=gaussian, c=[0.1,1,10,100])"
PLS = "pls(components=[1..20])"
LOGISTIC = "logistic(penalty=0.01)"
JOBS = (
    ("rkvs(points=[1..10]) | lda", (200, 200), "class", FOLDS, GRID, peers.rkvs_lda, 30),
    ("maxima(points=5, window=3) | lda", LARGE, "class", FOLDS, SKFDA, peers.maxima_lda, 20),
    ("mrmr(points=10) | lda", LARGE, "class", FOLDS, "scikit-fda, dcor", peers.mrmr_lda, 20),
    (SVM, (200, 200), "class", FOLDS, GRID, peers.fpca_svm, 5),
    ("fpca(components=6) | lda", (534, 30), "class", "loo", SKFDA, peers.fpca_lda, 10),
    (PLS, LARGE, "y", FOLDS, "scikit-learn, GridSearchCV", peers.sklearn_pls, 20),
    (PLS, LARGE, "y", FOLDS, "ikpls", peers.ikpls_pls, 2),
    (LOGISTIC, (2000, 200), "kind", FOLDS, "scikit-learn", peers.sklearn_logistic, 1),
    ("robust", "tecator", "fat", FOLDS, "Clarabel", peers.clarabel_robust, 20),
    ("convolution | ridge", LARGE, "class", FOLDS, "aeon MiniRocket", peers.minirocket, 1),
)  # fmt: skip


def many_classes(curves, points, classes=200):
    rng, kind = np.random.default_rng(0), np.arange(curves) % classes
    steps = rng.normal(size=(classes, points))[kind] + 2 * rng.normal(size=(curves, points))
    values = steps.cumsum(axis=1) + rng.normal(size=(curves, points))
    return fdagui.Dataset.from_arrays(values, columns={"kind": [f"k{each}" for each in kind]})


def agreement(result, predictions):
    held_out, truth = result.held_out, result.held_out.truth.values
    if result.task == "regression":
        return (
            f"RMSE {result.metrics['rmse']:.3f}, {np.sqrt(np.mean((predictions - truth) ** 2)):.3f}"
        )
    same = np.mean(held_out.predicted == predictions)
    theirs = np.mean(predictions == truth)
    return f"accuracy {result.metrics['accuracy']:.3f}, {theirs:.3f}; {same:.0%} alike"


def measure(recipe, source, target, cv, peer_name, peer, floor):
    make = many_classes if target == "kind" else generated
    data = fdagui.read(data_file(source)) if isinstance(source, str) else make(*source)
    ours, result = best_time(lambda: fdagui.evaluate(data, target, recipe, cv=cv), 5, clock)
    theirs, predictions = peer_time(peer, folds_of(result))
    job = f"`{recipe}`, {cv}, {len(data):,} × {len(data.x)}"
    verdict = f"{floor}×" if theirs / ours >= floor else f"{floor}×, missed"
    return (
        job,
        peer_name,
        ours,
        theirs,
        f"{theirs / ours:.1f}×",
        verdict,
        agreement(result, predictions),
    )


if __name__ == "__main__":
    word = sys.argv[1] if len(sys.argv) > 1 else ""
    header = "job", "peer", "ours (s)", "peer (s)", "ratio", "floor", "answers (ours, peer)"
    print_table(header, (measure(*job) for job in JOBS if word in job[0] + job[4]))
