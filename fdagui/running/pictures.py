"""A Picture of a data set, as it was read or after some steps."""

from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.data import Dataset, InputError, Target, unknown
from fdagui.data.edits import included
from fdagui.plugin import Picture, Plot, Scene, Task
from fdagui.plugin.styling import styled
from fdagui.plugin.task import Monitor
from fdagui.plugin.view_helpers import in_channel
from fdagui.recipes.applying import on_a_grid, parse_steps, process
from fdagui.recipes.chain import width
from fdagui.recipes.defaults import usable_curves
from fdagui.recipes.text import parse_method
from fdagui.resources import one_blas_thread

MOST_PANELS = 12
_PREVIEW_VALUES = 2_000_000


def draw(
    picture: str | Picture,
    data: Dataset,
    *,
    colour: str | Target | None = None,
    channel: str | int | None = None,
    steps: str = "",
    target: Target | None = None,
    monitor: Monitor | None = None,
) -> list[Plot]:
    """The plots of a picture, such as 'boxplot', for each channel of the included curves.

    `colour` is a column. `steps` are applied first; those that learn see `target`.
    """
    method = parse_method(picture, Picture, "picture") if isinstance(picture, str) else picture
    colour = data.target(colour) if isinstance(colour, str) else colour
    rows, task, first = included(data), Task(monitor=monitor or Monitor()), parse_steps(steps)
    learns = any(getattr(step.method, "uses_target", False) for step in first)
    if target is not None and learns:
        rows = rows[target.known[rows]]
    if not len(rows):
        raise InputError("There are no curves to draw: all are excluded, or have no target value.")
    remark, most = "", max(100, _PREVIEW_VALUES // max(width(data.curves), 1))
    if first and len(rows) > most:
        remark = f" The preview is of {most:,} of the {len(rows):,} curves."
        rows = np.sort(task.rng().choice(rows, most, replace=False))
    curves: Any
    if method.as_measured and not first:
        curves = data.curves if len(rows) == len(data) else data.curves[rows]
    else:
        known = target[rows] if target is not None and learns else None
        processed = process(first, usable_curves(data, rows), known, task)
        curves = (processed if method.as_measured else on_a_grid(processed, task)).curves
    plots = []
    for k in _channels(curves.axes.channels, channel):
        task.check()
        with one_blas_thread:
            drawn = method.draw(Scene(curves, k, rows, colour[rows] if colour else None, task))
        for plot in drawn:
            title = in_channel(plot.title + ", processed" * bool(first), curves.axes, k)
            key = "processed" if first else plot.key or method.id
            plots.append(
                replace(plot, title=title, caption=(plot.caption + remark).strip(), key=key)
            )
    return [styled(plot, data) for plot in plots]


def _channels(names: tuple[str, ...], wanted: str | int | None) -> list[int]:
    if isinstance(wanted, str):
        if wanted not in names:
            raise unknown("channel", wanted, filter(None, names))
        return [names.index(wanted)]
    return list(range(min(len(names), MOST_PANELS))) if wanted is None else [wanted]
