"""The plots of a data set, as it was read or after a recipe's first steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Curves, Dataset, Indices, InputError, Target
from fdagui.data.edits import included
from fdagui.plugin import Bundle, Layer, Plot, Task, Transformer
from fdagui.plugin.registry import registry
from fdagui.plugin.view_helpers import in_channel
from fdagui.plugin.views import Section
from fdagui.predict.explain.sections import WHAT_MATTERS
from fdagui.recipes.chain import FittedStep, as_input, width
from fdagui.recipes.defaults import completed, usable_curves
from fdagui.recipes.text import Recipe, RecipeStep
from fdagui.resources import one_blas_thread
from fdagui.running.summaries import SUMMARIES, Scene

CURVES = "Curves"
PICTURES = (CURVES, *SUMMARIES)
MOST_PANELS = 12
_PREVIEW_VALUES = 2_000_000


def explore(
    data: Dataset,
    picture: str = CURVES,
    colour: Target | None = None,
    *,
    channel: int | None = None,
    after: Recipe | None = None,
    target: Target | None = None,
    task: Task | None = None,
) -> list[Plot]:
    """One of PICTURES for the included curves, with a plot for each channel.

    `after` first applies the steps of a recipe that give curves; those that learn see `target`.
    """
    rows, task = included(data), task or Task()
    steps = curve_steps(after) if after else ()
    if target is not None and any(getattr(step.method, "uses_target", False) for step in steps):
        rows = rows[target.known[rows]]
    if not len(rows):
        raise InputError("There are no curves to draw: all are excluded, or have no target value.")
    remark, most = "", max(100, _PREVIEW_VALUES // max(width(data.curves), 1))
    if steps and len(rows) > most:
        remark = f" The preview is of {most:,} of the {len(rows):,} curves."
        rows = np.sort(task.rng().choice(rows, most, replace=False))
    if picture == CURVES and not steps:
        curves = data.curves if len(rows) == len(data) else data.curves[rows]
    else:
        known = target[rows] if target is not None else Target("", np.zeros(len(rows)))
        curves = _through(steps, usable_curves(data, rows), known, task)
        if picture != CURVES and not isinstance(curves, Curves):
            curves = _through(
                Recipe.parse(registry().defaults().gridding).steps, curves, known, task
            )
    plots = []
    for k in range(min(curves.channels, MOST_PANELS)) if channel is None else [channel]:
        task.check()
        for plot in _plots(picture, curves, k, rows, colour[rows] if colour else None):
            title = in_channel(plot.title + ", processed" * bool(steps), curves.axes, k)
            plots.append(replace(plot, title=title, caption=(plot.caption + remark).strip()))
    return plots


def overlays(sections: Sequence[Section]) -> dict[int, tuple[Layer, ...]]:
    """For each channel, what a result draws over the curves: importance and chosen places."""
    found: dict[int, tuple[Layer, ...]] = {}
    for section in (each for each in sections if each.title in (WHAT_MATTERS, CURVES)):
        for layers in (view.layers for view in section.views if isinstance(view, Plot)):
            if len(layers) > 1 and isinstance(layers[0], Bundle):
                found.setdefault(layers[0].channel, layers[1:])
    return found


def curve_steps(recipe: Recipe) -> tuple[RecipeStep, ...]:
    """The leading steps whose output is still curves."""
    steps = []
    for step in recipe.steps:
        transforms = issubclass(step.method, Transformer)
        if not transforms or any(each.gives("curves") == "features" for each in step.settings()):
            break
        steps.append(step)
    return tuple(steps)


def _through(
    steps: Sequence[RecipeStep], curves: AnyCurves, target: Target, task: Task
) -> AnyCurves:
    for step in completed(Recipe(tuple(steps)), curves).steps:
        task.check()
        # Tuning needs a predictor, so a middle setting stands in for the one it would choose.
        settings = step.settings()
        usual = {
            name: p.default
            for name, p in step.method.parameters().items()
            if name not in step.given
        }
        setting = settings[len(settings) // 2].model_copy(update=usual)
        output = FittedStep(
            setting, setting.fit(as_input(setting, curves), target, task)
        ).transform(curves)
        if isinstance(output, np.ndarray):
            break
        curves = output
    return curves


def _plots(
    picture: str, curves: AnyCurves, channel: int, rows: Indices, colour: Target | None
) -> list[Plot]:
    if picture == CURVES:
        bundle = Bundle(curves, channel, colour=colour or 0, rows=rows)
        return [Plot(CURVES, curves.axes.x_label, curves.axes.y_label, (bundle,))]
    assert isinstance(curves, Curves)
    with one_blas_thread:
        return SUMMARIES[picture](Scene(curves, channel, rows, colour))
