"""How one fold's time grows with the curves and with the points: tuning, the fit and the test.

python benchmarks/scaling.py [RECIPE...]
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
from harness import best_time, clock, print_table
from one_run import generated

import fdagui
from fdagui.recipes.text import AUTO, Recipe

SIZES = (1_000, 500), (10_000, 500), (100, 20_000)
RECIPES = (
    "plsda", "pls", "pcr", "robust", "lda", "logistic", "centroid", "ridge", "rkc",
    "ridge(kernel=gaussian)", "gp", "fpca | lda", "fpls | lda", "kpca | lda", "maxima | lda",
    "mrmr | lda", "fpca | bayes", "fpca | knn", "fpca | kda", "fpca | svm", "fpca | forest",
    "convolution | ridge", "patterns | ridge", AUTO,
)  # fmt: skip


@cache
def with_split(curves, points):
    data = generated(curves, points)
    split = np.where(np.arange(curves) % 5, "train", "test")
    return replace(data, columns={**data.columns, "split": split})


def row(recipe):
    classes = recipe == AUTO or "classification" in Recipe.parse(recipe).goals

    def seconds(size):
        given = with_split(*size), "class" if classes else "y", recipe
        return best_time(lambda: fdagui.evaluate(*given, test="split=test"), 1, clock)[0]

    seconds((40, 40))  # Loads the compiled code.
    few, many, long = map(seconds, SIZES)
    return f"`{recipe}`", few, many, f"{many / few:.0f}×", long


if __name__ == "__main__":
    few, many, long = (f"{curves:,} × {points:,} (s)" for curves, points in SIZES)
    print_table(("recipe", few, many, "growth", long), map(row, sys.argv[1:] or RECIPES))
