"""What hovering says. Places are as drawn, so those on a log axis are exponents."""

import numpy as np

from fdagui.data import Array
from fdagui.data.curves import x_text
from fdagui.gui.views.layers import on_scale
from fdagui.plugin import Band, Bars, Line, Plot, Points
from fdagui.plugin.views import Strip

REACH = 8
"""Pixels within which the pointer is on a curve or a point."""


def readout(plot: Plot, name: str, x: float, y: float) -> str:
    x, y = 10**x if plot.log_x else x, 10**y if plot.log_y else y
    return f"{name}\n{plot.x_label}: {x_text(x)}\n{plot.y_label}: {y:.5g}".strip()


def line_readout(plot: Plot, x: float, y: float, pixel: tuple[float, float]) -> str:
    """Of the nearest line, bar or point that stands for no one curve; '' if none is near."""
    nearest, text = float(REACH), ""
    for layer in (on_scale(layer, plot) for layer in plot.layers):
        if not isinstance(layer, Line | Points | Bars) or not len(layer.x):
            continue
        xs, ys = np.asarray(layer.x, dtype=float), _heights(layer)
        gaps = np.nan_to_num(np.hypot((xs - x) / pixel[0], (ys - y) / pixel[1]), nan=np.inf)
        point = int(gaps.argmin())
        gap = gaps[point]
        if isinstance(layer, Line) and (np.diff(xs) >= 0).all() and xs[0] <= x <= xs[-1]:
            gap = np.fmin(gap, abs(np.interp(x, xs, ys) - y) / pixel[1])
        if gap <= nearest:
            nearest, text = gap, readout(plot, layer.label, xs[point], ys[point])
    return text


def strip_readout(plot: Plot, strip: Strip, x: float) -> str:
    x = 10**x if plot.log_x else x
    lines = [f"{plot.x_label}: {x_text(x)}"]
    for layer in strip.layers:
        if isinstance(layer, Line | Band) and len(layer.x):
            known = np.isfinite(layer.x)
            xs, ys = layer.x[known], _heights(layer)[known]
            value = np.interp(x, xs, ys, left=np.nan, right=np.nan) if len(xs) else np.nan
            name = layer.label or strip.label
            if np.isfinite(value):
                # A band of one height marks a region, and its height means nothing.
                lines.append(f"{name}: {value:.2g}" if np.nanmin(ys) < np.nanmax(ys) else name)
    return "\n".join(lines)


def _heights(layer: Line | Points | Bars | Band) -> Array:
    match layer:
        case Bars():
            heights = layer.heights
        case Band():
            heights = layer.high
        case _:
            heights = layer.y
    return np.asarray(heights, dtype=float)
