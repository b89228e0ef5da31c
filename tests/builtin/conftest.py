import json

import numpy as np
import pytest

from fdagui.plugin import Curves, IrregularCurves, Target, Task


@pytest.fixture(scope="session")
def on_grid():
    """Curves from x, and values as (points,), (curves, points) or (curves, channels, points)."""

    def build(x, values, **fields):
        values = np.atleast_2d(np.asarray(values, float))
        shaped = values.reshape(len(values), -1, len(x))
        return Curves(np.asarray(x, float), shaped, **fields)

    return build


@pytest.fixture(scope="session")
def scattered():
    """Irregular curves of one channel from each curve's x and values."""

    def build(xs, ys):
        offsets = np.cumsum([0, *map(len, xs)])
        return IrregularCurves(np.concatenate(xs), np.concatenate(ys)[None], offsets)

    return build


@pytest.fixture(scope="session")
def fit_step():
    def fit(method, curves, target=None):
        blank = Target("", np.zeros(len(curves)))
        return method.fit(curves, blank if target is None else target, Task())

    return fit


@pytest.fixture(scope="session")
def through(fit_step):
    """What a step makes of its own training curves."""
    return lambda method, curves: fit_step(method, curves).transform(curves)


@pytest.fixture(scope="session")
def reference_values(files):
    return json.loads((files / "reference_values.json").read_text())
