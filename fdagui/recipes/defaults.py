"""What the engine does by itself to curves with gaps, their own x values or several channels."""

import numpy as np

from fdagui.data import AnyCurves, Curves, Dataset, Indices, InputError, IrregularCurves, within
from fdagui.data.grid import fill_gaps
from fdagui.plugin import Form, Preprocessor, Transformer
from fdagui.plugin.registry import registry
from fdagui.recipes.text import Recipe, RecipeStep

SPARSE_SHARE = 0.4
"""With more than this share missing, curves are treated as sparse, and not filled in."""
_RAGGED_SHARE = 0.02
"""With more than this share of the points beyond some curve's end, each keeps its own length."""
_DENSE_POINTS = 12


def usable_curves(data: Dataset, rows: Indices) -> AnyCurves:
    """Gaps inside a curve are filled. Nothing is made up beyond its ends."""
    curves = data.curves if len(rows) == len(data) else data.curves[rows]
    if not isinstance(curves, Curves) or not np.isnan(curves.values.sum()):
        return curves
    missing = np.isnan(curves.values)
    empty = np.asarray(missing.all(axis=2))
    if len(blank := np.flatnonzero(empty.all(axis=1))):
        raise InputError(f"These curves have no values: {data.named(rows[blank])}. Exclude them.")
    first, after = missing.argmin(axis=2).max(), missing[..., ::-1].argmin(axis=2).max()
    ragged = first + after > max(1, _RAGGED_SHARE * len(curves.x))
    if missing.mean() > SPARSE_SHARE or empty.any() or ragged:
        return curves.as_irregular()
    filled = curves.with_values(fill_gaps(curves.x, curves.values))
    return within(filled, curves.x[first], curves.x[-1 - after])


def steadily_sampled(curves: IrregularCurves) -> bool:
    """True of trials and scans; false of visits that are few or scattered."""
    if np.median(np.diff(curves.offsets)) < _DENSE_POINTS:
        return False
    steps = np.diff(curves.x)
    inside = (steps[1:] > 0) & (steps[:-1] > 0)
    return bool(np.median(np.abs(np.log(steps[1:][inside] / steps[:-1][inside]))) <= 0.2)


def shared_range(curves: AnyCurves) -> tuple[float, float] | None:
    """The range within every curve, where steadily sampled curves differ in their ranges."""
    if isinstance(curves, Curves) or not steadily_sampled(curves):
        return None
    sizes = np.diff(curves.offsets)
    x, starts = np.where(np.isnan(curves.values), np.nan, curves.x), curves.offsets[:-1][sizes > 0]
    low = float(np.nanmax(np.fmin.reduceat(x, starts, axis=1)))
    high = float(np.nanmin(np.fmax.reduceat(x, starts, axis=1)))
    return (low, high) if low < high and (low, high) != curves.span else None


def cropping(low: float, high: float) -> tuple[RecipeStep, ...]:
    return Recipe.parse(f"{registry().defaults().cropping}(start={low}, stop={high})").steps


def completed(recipe: Recipe, curves: AnyCurves) -> Recipe:
    """The recipe with the default steps that irregular or multichannel curves need."""
    form: Form = "curves" if isinstance(curves, Curves) else "irregular"
    if form == "curves" and curves.channels == 1:
        return recipe
    defaults = registry().defaults()
    scaling = Recipe.parse(defaults.channel_scaling).steps
    scaled = curves.channels == 1 or any(step.method is scaling[0].method for step in recipe.steps)
    steps: list[RecipeStep] = []
    shared, gridding = shared_range(curves), Recipe.parse(defaults.gridding).steps
    for step in recipe.steps:
        output = step.gives(form) if issubclass(step.method, Transformer) else "features"
        if step.method.id == defaults.stretching and form != "irregular" and shared_range(curves):
            raise InputError(
                f"{step.method.id} needs each curve's own length, which an earlier step loses. "
                f"Put {step.method.id} first."
            )
        # Steps such as stretch, and gridding that was asked for, deal with lengths themselves.
        deals = issubclass(step.method, Preprocessor) or step.method is gridding[0].method
        own_way = deals and "irregular" in step.method.takes
        if form == "irregular" and shared and not own_way:
            steps += cropping(*shared)
            shared = None
        scale_now = not scaled and output == "features"
        if form == "irregular" and ("irregular" not in step.method.takes or scale_now):
            steps += gridding
            output = "curves" if output == "irregular" else output
        if scale_now:
            steps += scaling
            scaled = True
        steps.append(step)
        form = output
    return Recipe(tuple(steps))
