"""Compile the methods' inner loops into numba's cache, so that no analysis waits for that.

python -m fdagui.running.warm_up
"""

from contextlib import suppress

import numpy as np

from fdagui.data import Dataset, InputError
from fdagui.plugin import Predictor, Step
from fdagui.plugin.registry import registry
from fdagui.predict.validate import fit
from fdagui.recipes.text import AUTO


def warm_up() -> None:
    """Fit Auto, and then every step, to a few made-up curves."""
    rng = np.random.default_rng(0)
    columns = {"class": np.arange(24) % 2, "amount": rng.normal(size=24)}
    data = Dataset.from_arrays(9 + rng.normal(size=(24, 32)).cumsum(axis=1), columns=columns)
    last = registry().defaults().early
    recipes = [
        name if issubclass(step, Predictor) else f"{name} | {last}"
        for name, step in registry().of_kind(Step).items()
    ]
    for recipe in (AUTO, *recipes):
        for target in columns:
            # Many steps suit only one kind of target, or need parameters.
            with suppress(InputError):
                fit(data, target, recipe).predict(data)


if __name__ == "__main__":
    warm_up()
