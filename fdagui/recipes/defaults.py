"""What the engine does by itself to curves with gaps, their own x values or several channels."""

import numpy as np

from fdagui.data import AnyCurves, Curves, Dataset, Indices, InputError
from fdagui.data.grid import fill_gaps
from fdagui.plugin import Form, Transformer
from fdagui.plugin.registry import registry
from fdagui.recipes.text import Recipe, RecipeStep

SPARSE_SHARE = 0.4
"""With more than this share missing, curves are treated as sparse, and not filled in."""


def usable_curves(data: Dataset, rows: Indices) -> AnyCurves:
    curves = data.curves if len(rows) == len(data) else data.curves[rows]
    if not isinstance(curves, Curves) or not np.isnan(curves.values.sum()):
        return curves
    missing = np.isnan(curves.values)
    empty = np.asarray(missing.all(axis=2))
    if len(blank := np.flatnonzero(empty.all(axis=1))):
        raise InputError(f"These curves have no values: {data.named(rows[blank])}. Exclude them.")
    if missing.mean() > SPARSE_SHARE or empty.any():
        return curves.as_irregular()
    return curves.with_values(fill_gaps(curves.x, curves.values))


def completed(recipe: Recipe, curves: AnyCurves) -> Recipe:
    """The recipe with the default steps that irregular or multichannel curves need."""
    form: Form = "curves" if isinstance(curves, Curves) else "irregular"
    if form == "curves" and curves.channels == 1:
        return recipe
    defaults = registry().defaults()
    scaling = Recipe.parse(defaults.channel_scaling).steps
    scaled = curves.channels == 1 or any(step.method is scaling[0].method for step in recipe.steps)
    steps: list[RecipeStep] = []
    for step in recipe.steps:
        output = step.gives(form) if issubclass(step.method, Transformer) else "features"
        scale_now = not scaled and output == "features"
        if form == "irregular" and ("irregular" not in step.method.takes or scale_now):
            steps += Recipe.parse(defaults.gridding).steps
            output = "curves" if output == "irregular" else output
        if scale_now:
            steps += scaling
            scaled = True
        steps.append(step)
        form = output
    return Recipe(tuple(steps))
