"""Curves and points as shapes in a plot: their extent, their density and what a gesture hits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fdagui.data import AnyCurves, Array, Curves, Indices, Mask
from fdagui.data.grid import fill_gaps, interpolate
from fdagui.plugin import Bundle, Points, view_helpers
from fdagui.plugin.task import Monitor

_BLOCK_VALUES = 250_000


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


def blocks(rows: Indices, width: int) -> Iterator[Indices]:
    """A few rows at a time, so that large data are never copied whole."""
    size = max(1, _BLOCK_VALUES // max(width, 1))
    return (rows[first : first + size] for first in range(0, len(rows), size))


def extent(curves: AnyCurves, channel: int) -> Box:
    """Never empty, so that a flat line or a single point can be drawn."""
    values = curves.values[..., channel, :]
    bottom, top = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    return Box(*_widened(*curves.span), *_widened(float(bottom), float(top), 0.01))


def _widened(low: float, high: float, share: float = 0) -> tuple[float, float]:
    if np.isnan(low):
        return 0.0, 1.0
    room = share * (high - low) if high > low else abs(low) / 2 or 0.5
    return low - room, high + room


def values_at(curves: AnyCurves, channel: int, rows: Indices, x: Array) -> Array:
    """(rows, len(x)), joining each curve's points by lines; NaN beyond its own ends."""
    if isinstance(curves, Curves):
        first = max(int(np.searchsorted(curves.x, x.min(), "right")) - 1, 0)
        part = slice(first, int(np.searchsorted(curves.x, x.max())) + 1)
        values = interpolate(curves.x[part], curves.values[rows, channel, part], x)
        values[:, (x < curves.x[0]) | (x > curves.x[-1])] = np.nan
        return values
    return view_helpers.within_own_ends(curves, channel, rows, x)


def polyline(curves: AnyCurves, channel: int, rows: Indices) -> tuple[Array, Array, Mask]:
    """The curves end to end without their gaps, and whether each point joins the next."""
    if isinstance(curves, Curves):
        x, y = np.tile(curves.x, len(rows)), curves.values[rows, channel].ravel()
        stretch = np.zeros((len(rows), len(curves.x)), dtype=np.intp)
        stretch[:, [0, *curves.breaks]] = 1
        owner = stretch.cumsum()
    else:
        some = curves[rows]
        x, y = some.x, some.values[channel]
        owner = np.repeat(np.arange(len(rows)), np.diff(some.offsets))
    seen = ~np.isnan(y)
    return x[seen], y[seen], np.diff(owner[seen], append=-1) == 0


def _column_ranges(
    curves: AnyCurves, channel: int, rows: Indices, edges: Array
) -> tuple[Array, Array]:
    """Each curve's lowest and highest value between each pair of edges."""
    if isinstance(curves, Curves):
        values = curves.values[rows, channel]
        if np.isnan(values.sum()):
            seen = ~np.isnan(values)
            inside = (seen.cumsum(axis=1) > 0) & (seen[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
            values = np.where(inside, fill_gaps(curves.x, values), np.nan)
        some = Curves(curves.x, values[:, None])
        ends = values_at(some, 0, np.arange(len(rows)), edges)
    else:
        ends = values_at(curves, channel, rows, edges)
    low, high = np.fmin(ends[:, :-1], ends[:, 1:]), np.fmax(ends[:, :-1], ends[:, 1:])
    if isinstance(curves, Curves):
        # A spike that falls between two edges must still be drawn.
        starts = np.searchsorted(curves.x, edges)
        if len(filled := np.flatnonzero(np.diff(starts))):
            for bound, extreme in ((low, np.fmin), (high, np.fmax)):
                within = extreme.reduceat(values[:, : starts[-1]], starts[filled], axis=1)
                bound[:, filled] = extreme(bound[:, filled], within)
    return low, high


def density(
    curves: AnyCurves,
    channel: int,
    rows: Indices,
    box: Box,
    size: tuple[int, int],
    monitor: Monitor,
) -> Array:
    """(height, width), bottom row first: how many of the curves pass through each pixel."""
    width, height = size
    # The ends lie a hair inside the box, so that rounding cannot put them beyond the curves.
    edges = box.left + (box.right - box.left) * np.linspace(1e-9, 1 - 1e-9, width + 1)
    scale, columns = height / (box.top - box.bottom), np.arange(width)
    steps = np.zeros((height + 1) * width)
    points = len(curves.x) if isinstance(curves, Curves) else 0
    for block in blocks(rows, max(width, points)):
        monitor.check()
        for bound, sign in zip(_column_ranges(curves, channel, block, edges), (1, -1), strict=True):
            level = (bound - box.bottom) * scale + (sign < 0)
            pixel = np.fmin(np.fmax(level, 0), height).astype(np.intp) * width + columns
            steps += sign * np.bincount(pixel.ravel(), minlength=len(steps))
    return steps.reshape(height + 1, width).cumsum(axis=0)[:-1]


def density_image(
    curves: AnyCurves,
    channel: int,
    groups: Sequence[tuple[Indices, tuple[int, int, int]]],
    box: Box,
    size: tuple[int, int],
    monitor: Monitor,
) -> NDArray[np.uint8]:
    """(height, width, RGBA) from each group's rows and colour. A lone curve stays visible."""
    total = np.zeros(size[::-1], dtype=np.float32)
    weight, paint = np.zeros_like(total), np.zeros((3, *total.shape), dtype=np.float32)
    for rows, colour in groups:
        counts = density(curves, channel, rows, box, size, monitor).astype(np.float32)
        # Squared shares let the likeliest group set the hue, however small that group is.
        share = (counts / len(rows)) ** 2
        total += counts
        weight += share
        paint += np.array(colour, dtype=np.float32)[:, None, None] * share
    crowded = np.quantile(total[total > 0], 0.98) if total.any() else 1
    opacity = np.where(total > 0, 0.25 + 0.75 * np.sqrt(np.minimum(total / crowded, 1)), 0)
    return np.stack([*paint / np.maximum(weight, 1e-30), 255 * opacity], axis=-1).astype(np.uint8)


def crossed(
    curves: AnyCurves, channel: int, start: tuple[float, float], end: tuple[float, float]
) -> Indices:
    """The curves that cross the straight line between two points."""
    (left, first), (right, last) = sorted((start, end))
    rows = np.arange(len(curves))
    if left == right:
        values = values_at(curves, channel, rows, np.array([left]))[:, 0]
        return rows[(values >= first) & (values <= last)]
    inner = np.unique(curves.x[(curves.x > left) & (curves.x < right)])
    x = np.concatenate([[left], inner[:: 1 + len(inner) // 5_000], [right]])
    line, hits = np.interp(x, (left, right), (first, last)), []
    for block in blocks(rows, len(x)):
        above = values_at(curves, channel, block, x) - line
        hits.append(block[(above >= 0).any(axis=1) & (above <= 0).any(axis=1)])
    return np.concatenate(hits)


def enclosed(x: Array, y: Array, outline: Sequence[tuple[float, float]]) -> Mask:
    """Which points lie inside a closed outline, by the even-odd rule."""
    inside = np.zeros(len(x), dtype=bool)
    for (x0, y0), (x1, y1) in zip(outline, [*outline[1:], outline[0]], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def caught(layer: Bundle | Points, trail: Sequence[tuple[float, float]]) -> Indices:
    """The `rows` that a drag selects: points inside its trail, or curves across its ends' line."""
    if layer.rows is None:
        return np.arange(0)
    if isinstance(layer, Points):
        return layer.rows[enclosed(layer.x, layer.y, trail)]
    return layer.rows[crossed(layer.curves, layer.channel, trail[0], trail[-1])]
