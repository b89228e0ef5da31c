"""Which curve each row of a long table belongs to."""

import numpy as np

from fdagui.plugin import Array, Indices, Mask
from fdagui_builtin.readers.table.layout import Long
from fdagui_builtin.readers.table.sheet import Sheet, ranks


def curve_of(sheet: Sheet, layout: Long, rows: Indices, x: Array) -> Indices:
    """For each row, counting from 0 in order of first appearance."""
    curve = combined(len(rows), [filled_down(sheet.levels(rows, column)) for column in layout.ids])
    if layout.restarts:
        channel = [] if layout.channel is None else [sheet.levels(rows, layout.channel)]
        curve = combined(len(rows), [curve, _passes(x, combined(len(rows), [curve, *channel]))])
    return np.argsort(np.argsort(first_rows(curve)))[curve]


def _passes(x: Array, series: Indices) -> Indices:
    """How often x has jumped back to its start, within each series."""
    order = np.argsort(series, kind="stable")
    x, same = np.nan_to_num(x[order], posinf=0, neginf=0), np.diff(series[order]) == 0
    steps = np.diff(x) * same
    way = np.sign(np.sign(steps).sum())
    jumps = np.r_[0, np.cumsum(steps * way < -0.5 * np.ptp(x))]
    passes: Indices = np.empty_like(jumps)
    passes[order] = jumps - np.maximum.accumulate(jumps * np.r_[True, ~same])
    return passes


def first_rows(levels: Indices) -> Indices:
    """Where each level, from 0 up, first occurs."""
    first = np.zeros(levels.max() + 1, np.intp)
    first[levels[::-1]] = np.arange(len(levels))[::-1]
    return first


def filled_down(levels: Indices) -> Indices:
    """Merged cells hold their text in the first row alone."""
    if levels.min() >= 0:
        return levels
    return levels[np.maximum.accumulate(np.where(levels >= 0, np.arange(len(levels)), 0))] + 1


def combined(count: int, levels: list[Indices]) -> Indices:
    """A number from 0 up for each combination."""
    joint: Indices = np.zeros(count, np.intp)
    for more in levels:
        joint = ranks(joint * (more.max() + 2) + more + 1)
    return joint


def varies(levels: Indices, curve: Indices) -> Mask:
    """For each curve, whether it has several values."""
    low, high = np.full(curve.max() + 1, len(levels)), np.full(curve.max() + 1, -1)
    np.minimum.at(low, curve, np.where(levels < 0, len(levels), levels))
    np.maximum.at(high, curve, levels)
    return low < high
