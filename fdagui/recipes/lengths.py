"""Trials of unequal length, for analyses that compare curves point by point."""

import numpy as np

from fdagui.data import AnyCurves, Curves, within
from fdagui.plugin import Task
from fdagui.plugin.registry import registry
from fdagui.recipes.applying import parse_steps, process
from fdagui.recipes.defaults import cropping, shared_range, steadily_sampled
from fdagui.recipes.text import RecipeStep

_SAMPLE = 200
# Curves whose ends differ by less than this share have one length, give or take a point.
_RAGGED = 0.03


def with_equal_lengths(
    steps: tuple[RecipeStep, ...], curves: AnyCurves, task: Task
) -> tuple[RecipeStep, ...]:
    """The steps, after stretching or cropping to the shared range, whichever aligns the curves."""
    if isinstance(curves, Curves) or not steadily_sampled(curves):
        return steps
    defaults, shared = registry().defaults(), shared_range(curves)
    stretching = parse_steps(defaults.stretching)
    if any(step.method is stretching[0].method for step in steps):
        return steps
    starts, stops = curves.x[curves.offsets[:-1]], curves.x[curves.offsets[1:] - 1]
    ragged = np.ptp(starts) + np.ptp(stops) > _RAGGED * np.ptp(curves.span)
    # A step that names x values means those of the data.
    wanted = [step.settings()[0].reads() for step in steps]
    if ragged and not np.isfinite(wanted).any():
        sample = curves[:: max(1, len(curves) // _SAMPLE)]
        if not shared or _unlike(sample, task) < 0.9 * _unlike(within(sample, *shared), task):
            lengths = curves.axes.between((stops - starts).min(), (stops - starts).max())
            task.note(
                f"The curves last from {lengths}. Each was stretched to 0–100% of its own length, "
                "so differences in length are not seen.",
                "stretched",
            )
            return *stretching, *steps
    if not shared:
        return steps
    if ragged and not any(shared[0] <= low and high <= shared[1] for low, high in wanted):
        task.note(
            f"The curves differ in length, so only {curves.axes.between(*shared)}, which all "
            f"share, was used. To compare whole trials, add the step {defaults.stretching}.",
            "shared_range",
        )
    return *cropping(*shared), *steps


def _unlike(curves: AnyCurves, task: Task) -> float:
    """Once stretched: the share of the variation that the mean curve leaves, over the channels."""
    even = process(parse_steps(registry().defaults().stretching), curves, None, task).curves
    assert isinstance(even, Curves)
    # Offsets would hide how well the shapes agree.
    shapes = even.values - even.values.mean(axis=2, keepdims=True)
    total = shapes.var(axis=(0, 2))
    return float(np.mean(shapes.var(axis=0).mean(axis=1) / np.where(total > 0, total, 1.0)))
