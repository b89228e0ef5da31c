"""x that covers the same ground more than once, as in voltammetry or heating and cooling."""

from dataclasses import replace

import numpy as np

from fdagui.data.curves import Axes
from fdagui.data.record import Array
from fdagui.data.remarks import Note

_MOST_SWEEPS = 32
_FEWEST_POINTS = 8
_JUMP = 0.25
"""A step of over this share of the range is a fresh start, or disorder."""
_RETREAT = 0.25
"""Going back by less than this share of the range is noise, or the overlap of two detectors."""

ALONG_PATH = Note(
    "sweeps",
    "x turns back or starts again, so the points were kept in their order, and x is the distance "
    "along that path.",
)


def as_channels(x: Array, values: Array, axes: Axes) -> tuple[Array, Array, Axes] | None:
    """Each sweep as a channel, if every one visits the same x values."""
    grid = np.unique(x)
    if len(grid) < 3 or not 2 * len(grid) - 1 <= len(x) <= _MOST_SWEEPS * len(grid):
        return None
    sweeps, ways, end = [], [], 0
    while end < len(x):
        # Two sweeps may share the point at which they turn.
        for start in (end, end - 1) if end else (0,):
            own = x[start : start + len(grid)]
            if (up := np.array_equal(own, grid)) or np.array_equal(own[::-1], grid):
                break
        else:
            return None
        end = start + len(grid)
        sweeps.append(values[..., start:end][..., :: 1 if up else -1])
        ways.append("up" if up else "down")
    if sorted(ways) != ["down", "up"]:
        ways = [f"{way} {ways[: at + 1].count(way)}" for at, way in enumerate(ways)]
    names = tuple(f"{channel} {way}".strip() for way in ways for channel in axes.channels)
    return grid, np.concatenate(sweeps, axis=-2), replace(axes, channels=names)


def returns(x: Array) -> bool:
    """Whether x, in the order given, is a path that goes over its range again."""
    if len(x) < _FEWEST_POINTS or not (np.abs(x) < 1e150).all():
        return False
    steps, span = np.diff(x), np.ptp(x)
    if (jumps := np.abs(steps) > _JUMP * span).any():
        rest = steps[~jumps]
        one_way = (rest >= 0).all() or (rest <= 0).all()
        return bool(one_way and jumps.mean() < 0.2 and np.abs(rest).sum() > 1.4 * span)
    fall, rise = (np.maximum.accumulate(x) - x).max(), (x - np.minimum.accumulate(x)).max()
    return bool(min(fall, rise) > _RETREAT * span)


def along_path(x: Array) -> Array:
    """The distance travelled. A fresh start or a pause counts as one usual step."""
    steps = np.abs(np.diff(x))
    moving = (steps > 0) & (steps <= _JUMP * np.ptp(x))
    steps[~moving] = np.median(steps[moving]) if moving.any() else 1
    return np.concatenate([[0], np.cumsum(steps)])


def path_axes(axes: Axes) -> Axes:
    return replace(axes, x_name=f"path along {axes.x_name}")
