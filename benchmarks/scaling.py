"""Time and peak memory of whole 5-fold analyses as the data grow. Each runs in its own process.

python benchmarks/scaling.py [RECIPE...]
"""

import sys

from harness import print_table
from one_run import measured

SIZES = (60, 400), (1_000, 1_000), (10_000, 1_000), (100, 20_000)
RECIPES = (
    "plsda", "fpca | lda", "rkvs | lda", "mrmr | lda", "snv | savgol(derivative=1) | ridge",
    "convolution | ridge", "auto",
)  # fmt: skip


def cell(size, recipe):
    _, seconds, peak = measured(*size, "class", recipe)
    return f"{seconds:.2g} s, {peak:.1f} GB" if seconds < 10 else f"{seconds:.0f} s, {peak:.1f} GB"


if __name__ == "__main__":
    print_table(
        ("recipe", *(f"{curves:,} × {points:,}" for curves, points in SIZES)),
        (
            (f"`{recipe}`", *(cell(size, recipe) for size in SIZES))
            for recipe in sys.argv[1:] or RECIPES
        ),
    )
