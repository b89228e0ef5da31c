"""Time and peak memory of whole 5-fold analyses as the data grow. Each runs in its own process.

python benchmarks/scaling.py [RECIPE...]
"""

import subprocess
import sys

from harness import SIZES, print_table, size_names
from one_run import measured

from fdagui.recipes.text import AUTO, Recipe

PATIENCE = 120
RECIPES = (
    AUTO, "plsda", "pls", "pcr", "robust", "lda", "logistic", "centroid", "ridge", "rkc",
    "fpca | lda", "fpls | lda", "kpca | lda", "maxima | lda", "mrmr | lda", "fpca | bayes",
    "fpca | knn", "fpca | kda", "fpca | svm", "fpca | forest", "convolution | ridge",
)  # fmt: skip


def cell(size, recipe):
    classes = recipe == AUTO or "classification" in Recipe.parse(recipe).goals
    try:
        _, seconds, peak = measured(*size, "class" if classes else "y", recipe, PATIENCE)
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE} s"
    return f"{seconds:.2g} s, {peak:.1f} GB" if seconds < 10 else f"{seconds:.0f} s, {peak:.1f} GB"


if __name__ == "__main__":
    print_table(
        ("recipe", *size_names()),
        (
            (f"`{recipe}`", *(cell(size, recipe) for size in SIZES))
            for recipe in sys.argv[1:] or RECIPES
        ),
    )
