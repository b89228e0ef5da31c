"""The inner score against each tuned number."""

from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.data import Array, Target
from fdagui.plugin import Line, Marks, Plot, Points, Relative
from fdagui.plugin.picker import Pick, Picker
from fdagui.predict.tuning.folds import RecipeFits
from fdagui.recipes.text import Recipe


def tuning_plots(fits: RecipeFits, target: Target) -> tuple[Plot, ...]:
    """For each value of a parameter, the best that any setting of the others achieved."""
    losses = fits.tuned.losses
    if losses is None:
        return ()
    absolute = getattr(fits.tuned.chain.steps[-1].method, "loss", "") == "absolute"
    measure = "error rate" if target.classes else "mean absolute error" if absolute else "RMSE"
    plots = []
    for axis, level in enumerate(fits.levels):
        best = np.moveaxis(losses, axis, 0).reshape(len(level), -1).min(axis=1)
        for name in level[0]:
            values: list[Any] = [setting[name] for setting in level]
            if len(set(values)) < 3 or not all(isinstance(value, int | float) for value in values):
                continue
            x = np.unique(values).astype(float)
            y = np.array([best[np.equal(values, value)].min() for value in x])
            x, y = x[np.isfinite(y)], y[np.isfinite(y)]
            chosen = Marks(np.array([float(values[fits.tuned.best[axis]])]), ("chosen",))
            step, parameter = name.split()
            relative = " (relative to the data's scale)" if isinstance(values[-1], Relative) else ""
            whole = all(type(value) is int for value in values)
            plots.append(
                Picker(
                    f"Score against {parameter} ({step})",
                    parameter + relative,
                    f"inner {measure}",
                    (Line(x, y), Points(x, y), chosen),
                    "From the tuning of the final model. The lowest point is slightly optimistic.",
                    log_x=bool(x[0] > 0 and x[-1] >= 100 * x[0]),
                    picks=_picks(fits.recipe, step, parameter, x, y) if whole else (),
                    by_x=True,
                )
            )
    return tuple(plots)


def _picks(recipe: str, step: str, parameter: str, x: Array, y: Array) -> tuple[Pick, ...]:
    """For each value, the recipe with it fixed. None for a step that the engine added."""
    steps = list(Recipe.parse(recipe).steps)
    places = [k for k, each in enumerate(steps) if each.method.id == step]
    picks = []
    for value, loss in zip(x.tolist(), y.tolist(), strict=True) if len(places) == 1 else ():
        own = steps[places[0]]
        steps[places[0]] = replace(own, given=own.given | {parameter: (int(value),)})
        settings = {"recipe": str(Recipe(tuple(steps)))}
        picks.append(Pick(value, loss, f"Run again with {parameter} = {int(value)}", settings))
    return tuple(picks)
