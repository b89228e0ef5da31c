"""One analysis of generated curves, alone in its process: seconds to a first result, seconds in
all, and peak gigabytes.

python benchmarks/one_run.py CURVES POINTS TARGET RECIPE
"""

import resource
import subprocess
import sys

import numpy as np
from harness import clock

import fdagui


def generated(curves, points, seed=0):
    """Random walks with two bumps whose height gives the number `y` and, with noise, `class`."""
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, points)
    amount = rng.normal(size=curves)
    values = rng.normal(scale=points**-0.5, size=(curves, points))
    np.cumsum(values, axis=1, out=values)
    values += np.outer(
        0.3 * amount, np.exp(-(((x - 0.3) / 0.03) ** 2)) - np.exp(-(((x - 0.7) / 0.05) ** 2))
    )
    y = amount + 0.3 * rng.normal(size=curves)
    return fdagui.Dataset.from_arrays(values, x, columns={"y": y, "class": (y > 0).astype(int)})


def measured(curves, points, target, recipe, timeout=None):
    command = sys.executable, __file__, str(curves), str(points), target, recipe
    return tuple(map(float, subprocess.check_output(command, timeout=timeout).split()))


if __name__ == "__main__":
    curves, points, target, recipe = sys.argv[1:]
    fdagui.evaluate(generated(40, 40), target, recipe)  # Loads the compiled code.
    data = generated(int(curves), int(points))
    start, updates = clock(), []
    fdagui.evaluate(data, target, recipe, on_update=lambda _: updates.append(clock()))
    end = clock()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(min(updates, default=end) - start, end - start, peak)
