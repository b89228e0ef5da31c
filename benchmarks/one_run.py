"""Generated curves for the benchmarks."""

import numpy as np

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
