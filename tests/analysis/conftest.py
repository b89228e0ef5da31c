import numpy as np
import pytest

import fdagui


@pytest.fixture(scope="session")
def tecator(samples):
    return fdagui.read(samples / "tecator.csv")


@pytest.fixture(scope="session")
def bumps():
    """Random walks with a bump at x = 30, whose height is `y` and decides `class`."""

    def make(curves=60, points=40, seed=0, height=3.0, **columns):
        rng = np.random.default_rng(seed)
        x, labels = np.linspace(0, 100, points), np.arange(curves) % 2
        y = labels + 0.2 * rng.normal(size=curves)
        values = 0.3 * rng.normal(size=(curves, points)).cumsum(axis=1)
        values += height * np.outer(y, np.exp(-(((x - 30) / 5) ** 2)))
        columns = {"class": np.array(["a", "b"])[labels], "y": y, **columns}
        return fdagui.Dataset.from_arrays(values, x, columns)

    return make
